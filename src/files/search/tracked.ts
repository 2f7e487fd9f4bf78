import { statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { attempt } from '../../common/attempt';
import type { GitState } from '../../git/git';
import { DEPENDENCY_NAMES } from './dependencies';

const byState = new WeakMap<GitState, Tracked>();

/** The files that git tracks below a folder, named from there. No ignore rule of git's hides them. */
export class Tracked {
  private folders?: Set<string>;
  private ignoreFiles?: string[];
  private ignored?: { stamp: string; paths: Promise<Set<string>> };

  private constructor(private readonly state: GitState) {}

  static of(state: GitState): Tracked {
    if (!byState.has(state)) byState.set(state, new Tracked(state));
    return byState.get(state)!;
  }

  /** Also true for a folder that holds such a file. */
  has(path: string): boolean {
    const { index } = this.state;
    return index.has(path) || (this.folders ??= collectFolders(index.keys())).has(path);
  }

  /** Those that a rule may match, and their folders. Git is asked again once an ignore file changes. */
  listIgnored(root: string, outerFiles: readonly string[]): Promise<Set<string>> {
    const { index, repository } = this.state;
    this.ignoreFiles ??= [...index.keys()].filter((path) => path.endsWith('/.gitignore'));
    const own = ['.gitignore', ...this.ignoreFiles].map((path) => join(root, path));
    const stamp = [...outerFiles, ...own]
      .map((path) => attempt(() => statSync(path).ctimeMs))
      .join();
    if (this.ignored?.stamp === stamp) return this.ignored.paths;
    const dependencies = DEPENDENCY_NAMES.map((name) => `--exclude=${name}/`);
    const paths = repository
      .list('ls-files', '-z', '--cached', '--ignored', '--exclude-standard', ...dependencies)
      .catch(() => [...index.keys()])
      .then((files) => new Set([...files, ...collectFolders(files)]));
    this.ignored = { stamp, paths };
    return paths;
  }
}

function collectFolders(files: Iterable<string>): Set<string> {
  const folders = new Set<string>();
  for (const file of files) {
    for (let up = posix.dirname(file); up !== '.' && !folders.has(up); up = posix.dirname(up))
      folders.add(up);
  }
  return folders;
}
