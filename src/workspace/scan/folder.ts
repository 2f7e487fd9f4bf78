import type { Dirent } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { splitLines } from '../lines';
import { joinShown } from '../paths';
import type { FolderEntry } from '../workspace';

/** Weakest first, as in ripgrep. */
const IGNORE_FILES = ['.git/info/exclude', '.gitignore', '.ignore', '.rgignore'];

const FOLDERS_AT_ONCE = 8;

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
      if (parent.ignores(segment, true)) return new Folder(root, name, [], undefined, true);
    }
    return folder;
  }

  async entries(): Promise<Entry[]> {
    const { found, self } = await this.read();
    return found.flatMap((entry) => {
      const kind = kindOf(entry);
      return kind
        ? { name: entry.name, kind, ignored: self.ignores(entry.name, kind === 'folder') }
        : [];
    });
  }

  /** Batches of the files, or of the links, below it that are not ignored, named from the root. */
  async *walk(kind: 'file' | 'link', signal: AbortSignal): AsyncGenerator<string[]> {
    for (const waiting: Folder[] = [this]; waiting.length > 0;) {
      signal.throwIfAborted();
      const reads = waiting.splice(0, FOLDERS_AT_ONCE).map((folder) => folder.contents(kind));
      const contents = await Promise.all(reads);
      for (const { folders } of contents) for (const folder of folders) waiting.push(folder);
      yield contents.flatMap(({ names }) => names);
    }
  }

  private async contents(kind: 'file' | 'link'): Promise<{ names: string[]; folders: Folder[] }> {
    const { found, self } = await this.read().catch(() => ({ found: [], self: this }));
    // Ignore rules are slow, so they are tried only on what is wanted.
    const candidates = kind === 'file' ? found : found.filter((entry) => !entry.isFile());
    const kept = (wanted: Entry['kind']) =>
      candidates.filter(
        (entry) => kindOf(entry) === wanted && !self.ignores(entry.name, wanted === 'folder'),
      );
    return {
      names: kept(kind).map(({ name }) => joinShown(this.name, name)),
      folders: kept('folder').map(({ name }) => self.child(name)),
    };
  }

  private async read() {
    const found = await readdir(join(this.root, this.name), { withFileTypes: true });
    const hidden = found.filter(({ name }) => name[0] === '.').map(({ name }) => name);
    if (hidden.length === 0) return { found, self: this };
    const present = (file: string) => hidden.includes(file.replace(/\/.*/, ''));
    return { found, self: await this.withOwnRules(IGNORE_FILES.filter(present)) };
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

  private ignores(name: string, isFolder: boolean): boolean {
    return this.matcher?.ignores(joinShown(this.name, isFolder ? `${name}/` : name)) ?? false;
  }
}

/** Undefined for what is never listed: `.git`, pipes, sockets and devices. */
function kindOf(entry: Dirent): Entry['kind'] | undefined {
  if (entry.name === '.git') return undefined;
  if (entry.isFile()) return 'file';
  return entry.isSymbolicLink() ? 'link' : entry.isDirectory() ? 'folder' : undefined;
}

/** Rewrites a rule from the ignore file of `folder` so that it means the same in the root's. */
function fromRoot(folder: string, rule: string): string {
  if (folder === '') return rule;
  const pattern = rule.replace(/^!/, '');
  const below = /\/\s*\S/.test(pattern) ? pattern.replace(/^\//, '') : `**/${pattern}`;
  return `${pattern === rule ? '' : '!'}/${folder.replace(/[\\*?[\]{}]/g, '\\$&')}/${below}`;
}
