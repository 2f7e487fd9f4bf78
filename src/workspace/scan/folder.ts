import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { joinShown } from '../confinement';
import { splitLines } from '../lines';
import type { FolderEntry } from '../workspace';

/** Weakest first, as in ripgrep. */
const IGNORE_FILES = ['.git/info/exclude', '.gitignore', '.ignore', '.rgignore'];

type Entry = Omit<FolderEntry, 'secret'>;

/** A folder, with the ignore rules that it inherits from its root down. */
export class Folder {
  private constructor(
    /** A real path. */
    readonly root: string,
    /** The way down from the root, with `/`. Empty for the root itself. */
    readonly name: string,
    /** In gitignore syntax, relative to the root. */
    readonly rules: readonly string[] = [],
    private readonly matcher?: Ignore,
    /** Whoever asks for an ignored folder by name wants to see it, so it inherits no rules. */
    readonly isIgnored = false,
  ) {}

  static async at(root: string, name: string): Promise<Folder> {
    let folder = new Folder(root, '');
    for (const segment of name.split('/').filter(Boolean)) {
      const parent = await folder.withOwnRules(IGNORE_FILES);
      folder = parent.child(segment);
      if (parent.ignores(`${segment}/`)) return new Folder(root, name, [], undefined, true);
    }
    return folder;
  }

  async entries(): Promise<Entry[]> {
    return (await this.read()).entries;
  }

  /** The files and links below it that are not ignored, named from the root. */
  async *walk(signal: AbortSignal): AsyncGenerator<Entry[]> {
    signal.throwIfAborted();
    const { entries, self } = await this.read().catch(() => ({ entries: [], self: this }));
    const kept = entries.filter(({ ignored }) => !ignored);
    yield kept
      .filter(({ kind }) => kind !== 'folder')
      .map((entry) => ({ ...entry, name: joinShown(this.name, entry.name) }));
    for (const { name, kind } of kept) if (kind === 'folder') yield* self.child(name).walk(signal);
  }

  private async read() {
    const found = await readdir(join(this.root, this.name), { withFileTypes: true });
    const names = new Set(found.map(({ name }) => name));
    const present = (file: string) => names.has(file.replace(/\/.*/, ''));
    const self = await this.withOwnRules(IGNORE_FILES.filter(present));
    const entries = found.flatMap((entry): Entry[] => {
      const { name } = entry;
      const kind = entry.isSymbolicLink() ? 'link' : entry.isDirectory() ? 'folder' : 'file';
      if (name === '.git' || (kind === 'file' && !entry.isFile())) return [];
      return [{ name, kind, ignored: self.ignores(kind === 'folder' ? `${name}/` : name) }];
    });
    return { entries, self };
  }

  private async withOwnRules(files: string[]): Promise<Folder> {
    const texts = await Promise.all(
      files.map((file) => readFile(join(this.root, this.name, file), 'utf8').catch(() => '')),
    );
    const own = texts
      .flatMap((text) => splitLines(text.replace(/^\uFEFF/, '')))
      .filter((rule) => rule.trim() !== '' && !rule.startsWith('#'))
      .map((rule) => fromRoot(this.name, rule));
    if (own.length === 0) return this;
    const matcher = ignore({ ignorecase: false, allowRelativePaths: true });
    matcher.add(this.matcher ?? []).add(own);
    return new Folder(this.root, this.name, [...this.rules, ...own], matcher);
  }

  private child(name: string): Folder {
    return new Folder(this.root, joinShown(this.name, name), this.rules, this.matcher);
  }

  private ignores(name: string): boolean {
    return this.matcher?.ignores(joinShown(this.name, name)) ?? false;
  }
}

/** Rewrites a rule from the ignore file of `folder` so that it means the same in the root's. */
function fromRoot(folder: string, rule: string): string {
  if (folder === '') return rule;
  const pattern = rule.replace(/^!/, '');
  const below = /\/\s*\S/.test(pattern) ? pattern.replace(/^\//, '') : `**/${pattern}`;
  return `${pattern === rule ? '' : '!'}/${folder.replace(/[\\*?[\]{}]/g, '\\$&')}/${below}`;
}
