import type { Dirent } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { splitLines } from '../lines';
import { joinShown } from '../paths';
import type { FolderEntry } from '../types';

/** Weakest first, as in ripgrep. */
const IGNORE_FILES = ['.git/info/exclude', '.gitignore', '.ignore', '.rgignore'];

const FOLDERS_AT_ONCE = 128;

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
    const { found, self } = await this.read(true);
    return found.flatMap((entry) => {
      const kind = getKind(entry);
      return kind
        ? { name: entry.name, kind, ignored: self.ignores(entry.name, kind === 'folder') }
        : [];
    });
  }

  /** Batches of the files, or of the links, below it that are not ignored, named from the root. */
  async *walk(kind: 'file' | 'link', signal: AbortSignal): AsyncGenerator<string[]> {
    for (const waiting: Folder[] = [this]; waiting.length > 0;) {
      signal.throwIfAborted();
      const names: string[] = [];
      const reads = waiting
        .splice(0, FOLDERS_AT_ONCE)
        .map((folder) => folder.read(kind === 'file').catch(() => ({ found: [], self: folder })));
      for (const { found, self } of await Promise.all(reads)) {
        for (const entry of found) {
          const isFolder = getKind(entry) === 'folder';
          // Ignore rules are slow, so they are tried only on what is wanted.
          if ((!isFolder && getKind(entry) !== kind) || self.ignores(entry.name, isFolder))
            continue;
          if (isFolder) waiting.push(self.child(entry.name));
          else names.push(joinShown(self.name, entry.name));
        }
      }
      yield names;
    }
  }

  private async read(withPlainFiles: boolean) {
    // Not `join`, whose normalising is a measurable part of a walk.
    const all = await readdir(`${this.root}/${this.name}`, { withFileTypes: true });
    const found = withPlainFiles ? all : all.filter(isSpecial);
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

/** Anything but a plain file. A hidden one may hold ignore rules. */
function isSpecial(entry: Dirent): boolean {
  return !entry.isFile() || entry.name[0] === '.';
}

/** Undefined for what is never listed: `.git`, pipes, sockets and devices. */
function getKind(entry: Dirent): Entry['kind'] | undefined {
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
