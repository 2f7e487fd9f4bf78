import type { Dirent } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { splitLines } from '../lines';
import { joinShown } from '../paths';
import type { FolderEntry } from '../types';
import { DEPENDENCY_FOLDERS, findDependencyRules } from './dependencies';

/** Weakest first, as in ripgrep. */
export const IGNORE_FILES = ['.git/info/exclude', '.gitignore', '.ignore', '.rgignore'];

const FOLDERS_AT_ONCE = 128;
/** A name that only a rule for all of a folder's contents, such as `tools/*`, would match. */
const ANY_NAME = '\uFFFC\uFFFC\uFFFC';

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
    readonly obeysIgnoreFiles = true,
  ) {}

  /** Whoever asks for a folder by name wants to see it, so rules that hide all of it are dropped. */
  static async at(root: string, name: string): Promise<Folder> {
    const top = new Folder(root, '').withRules(await findDependencyRules(root));
    if (name === '') return top;
    const reached = await top.descend(name);
    const folder =
      reached && !reached.ignores(ANY_NAME, false)
        ? reached
        : new Folder(root, name).withoutFolders(DEPENDENCY_FOLDERS);
    const hidesItself = (await folder.withOwnRules(IGNORE_FILES)).ignores(ANY_NAME, false);
    return hidesItself ? folder.unfiltered(DEPENDENCY_FOLDERS) : folder;
  }

  /** The same folder with no ignore file obeyed. Only folders of these names are left out. */
  unfiltered(except: readonly string[]): Folder {
    return new Folder(this.root, this.name, [], undefined, false).withoutFolders(except);
  }

  /** Whether a walk would come to this file, which is named from the root. */
  async reaches(file: string): Promise<boolean> {
    const { dir, base } = posix.parse(file.slice(this.name.length));
    const parent = await (await this.descend(dir))?.withOwnRules(IGNORE_FILES);
    return parent?.ignores(base, false) === false;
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

  /** Undefined if a folder on the way is ignored. */
  private async descend(way: string): Promise<Folder | undefined> {
    const [name, ...rest] = way.split('/').filter(Boolean);
    if (name === undefined) return this;
    const self = await this.withOwnRules(IGNORE_FILES);
    return self.ignores(name, true) ? undefined : self.child(name).descend(rest.join('/'));
  }

  async withOwnRules(files: string[]): Promise<Folder> {
    if (!this.obeysIgnoreFiles) return this;
    const texts = await Promise.all(
      files.map((file) => readFile(join(this.root, this.name, file), 'utf8').catch(() => '')),
    );
    const own = texts
      .flatMap((text) => splitLines(text.replace(/^\uFEFF/, '')))
      .filter((rule) => rule.trim() !== '' && !rule.startsWith('#'));
    return this.withRules(own);
  }

  private withoutFolders(names: readonly string[]): Folder {
    return this.withRules(names.map((name) => `${name}/`));
  }

  private withRules(rules: string[]): Folder {
    if (rules.length === 0) return this;
    const own = rules.map((rule) => fromRoot(this.name, rule));
    const matcher = ignore({ ignorecase: false, allowRelativePaths: true });
    matcher.add(this.matcher ?? []).add(own);
    const all = [...this.rules, ...own];
    return new Folder(this.root, this.name, all, matcher, this.obeysIgnoreFiles);
  }

  child(name: string): Folder {
    const { root, rules, matcher, obeysIgnoreFiles } = this;
    return new Folder(root, joinShown(this.name, name), rules, matcher, obeysIgnoreFiles);
  }

  ignores(name: string, isFolder: boolean): boolean {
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
