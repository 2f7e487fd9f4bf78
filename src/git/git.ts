import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { attempt } from '../common/attempt';
import { readGitFolder } from './git-folder';
import { Repository } from './repository';

/** Where a repository stands, as seen from one folder in it. */
export interface GitState {
  repository: Repository;
  /** The commit, or the empty tree before the first. */
  head: string;
  branch: string;
  /** The mode and id of each tracked file's staged content, by its path from the folder. */
  index: ReadonlyMap<string, string>;
}

const INDEX_ENTRY = /^(\d+ \w+) \d\t(.*)$/s;

/** Reads repositories for one project. It runs git only when their files have changed. */
export class Git {
  private readonly known = new Map<
    string,
    { stamp: string; state: Promise<GitState | undefined> }
  >();
  private readonly excludes = new Map<string, { stamp: string; path: Promise<string> }>();

  constructor(
    private readonly env: NodeJS.ProcessEnv,
    private readonly mayRun: () => boolean = () => true,
  ) {}

  /** Undefined outside a repository, and where git is missing, may not run, or fails. */
  read(folder: string): Promise<GitState | undefined> {
    const found = this.mayRun() ? readGitFolder(folder) : undefined;
    if (!found) return Promise.resolve(undefined);
    const known = this.known.get(folder);
    if (known?.stamp === found.stamp) return known.state;
    const state = this.load(folder, found.branch, known?.state).catch(() => undefined);
    this.known.set(folder, { stamp: found.stamp, state });
    return state;
  }

  /** The user's own ignore file, which need not exist. Undefined where `read` is. */
  async findExcludesFile(folder: string): Promise<string | undefined> {
    const [found, state] = [readGitFolder(folder), await this.read(folder)];
    if (!found || !state) return undefined;
    const home = this.env.HOME ?? this.env.USERPROFILE ?? '';
    const own = join(this.env.XDG_CONFIG_HOME || join(home, '.config'), 'git');
    const settings = [join(home, '.gitconfig'), join(own, 'config'), join(found.common, 'config')];
    const times = settings.map((path) => attempt(() => statSync(path).ctimeMs));
    const stamp = [found.stamp, ...times].join();
    const known = this.excludes.get(folder);
    if (known?.stamp === stamp) return known.path;
    const path = state.repository.run('config', '--path', 'core.excludesFile').then(
      (value) => resolve(found.top, value.trim()),
      () => join(own, 'ignore'),
    );
    this.excludes.set(folder, { stamp, path });
    return path;
  }

  private async load(folder: string, branch: string, last?: Promise<GitState | undefined>) {
    const repository = (await last)?.repository ?? (await Repository.open(folder, this.env));
    if (!repository) return undefined;
    const [head, entries] = await Promise.all([
      repository.findHead(),
      repository.list('ls-files', '--stage', '-z'),
    ]);
    const index = new Map<string, string>();
    for (const entry of entries) {
      const [, id = '', path = ''] = INDEX_ENTRY.exec(entry) ?? [];
      index.set(path, id);
    }
    return { repository, head, branch, index };
  }
}
