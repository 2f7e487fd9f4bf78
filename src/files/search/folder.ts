import type { Dirent } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join, posix, relative, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import type { Git } from '../../git/git';
import { readGitFolder } from '../../git/git-folder';
import { splitLines } from '../lines';
import { joinShown } from '../paths';
import type { FolderEntry } from '../types';
import { DEPENDENCY_FOLDERS, findDependencyRules } from './dependencies';
import { Tracked } from './tracked';

const SEARCH_FILES = ['.ignore', '.rgignore'];
/** Weakest first, as in ripgrep. */
export const IGNORE_FILES = ['.git/info/exclude', '.gitignore', ...SEARCH_FILES];

const FOLDERS_AT_ONCE = 128;
/** A name that only a rule for all of a folder's contents, such as `tools/*`, would match. */
const ANY_NAME = '\uFFFC\uFFFC\uFFFC';

type Entry = Omit<FolderEntry, 'secret'>;

/** What all folders below one root share. */
interface Base {
  /** A real path. */
  root: string;
  /** Where the rules count from: the root, or the top of the repository around it. */
  top: string;
  /** The way from there to the root. It is empty or ends with `/`. */
  prefix: string;
  /** The repository's ignore files that are not in the root or below it. */
  outerFiles: string[];
  tracked?: Tracked;
}

interface Rules {
  /** In gitignore syntax, relative to the top. */
  lines: readonly string[];
  matcher?: Ignore;
  /** Only those of `SEARCH_FILES`, which also hide what git tracks. */
  searchMatcher?: Ignore;
  obeysIgnoreFiles: boolean;
}

const NO_RULES: Rules = { lines: [], obeysIgnoreFiles: true };

/** A folder, with the ignore rules that it inherits. */
export class Folder {
  private constructor(
    readonly base: Base,
    /** The way down from the root, with `/`. Empty for the root itself. */
    readonly name: string,
    readonly rules = NO_RULES,
  ) {}

  /** Drops the rules that hide the whole folder: a search in `dist` must find its files. */
  static async at(root: string, name: string, git?: Git): Promise<Folder> {
    const start = await Folder.atRoot(root, git);
    if (name === '') return start;
    const reached = await start.descend(name);
    const folder =
      reached && !reached.ignores(ANY_NAME, false)
        ? reached
        : new Folder(start.base, name).withoutFolders(DEPENDENCY_FOLDERS);
    const hidesItself = (await folder.withOwnRules(IGNORE_FILES)).ignores(ANY_NAME, false);
    return hidesItself ? folder.unfiltered(DEPENDENCY_FOLDERS) : folder;
  }

  private static async atRoot(root: string, git?: Git): Promise<Folder> {
    const [state, dependencies] = await Promise.all([git?.read(root), findDependencyRules(root)]);
    const { top, prefix, files } = findOuterIgnoreFiles(root, await git?.findExcludesFile(root));
    const read = files.map(async ({ path, folder }) =>
      (await readRules(path)).map((rule) => fromTop(folder, rule)),
    );
    const outer = (await Promise.all(read)).flat();
    const outerFiles = files.map(({ path }) => path);
    const base = { root, top, prefix, outerFiles, tracked: state && Tracked.of(state) };
    // A repository that ignores the whole root, as one in the home folder may, has no say in it.
    if (prefix && createMatcher(outer).ignores(`${prefix}${ANY_NAME}/`))
      return new Folder({ ...base, top: root, prefix: '' }, '').withRules(dependencies);
    const lines = [...dependencies.map((rule) => fromTop(prefix, rule)), ...outer];
    return new Folder(base, '', { ...NO_RULES, lines, matcher: createMatcher(lines) });
  }

  /** The same folder with no ignore file obeyed. Only folders of these names are left out. */
  unfiltered(except: readonly string[]): Folder {
    const rules = { ...NO_RULES, obeysIgnoreFiles: false };
    return new Folder(this.base, this.name, rules).withoutFolders(except);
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
  async *walk(
    kind: 'file' | 'link',
    signal: AbortSignal,
    only?: Set<string>,
  ): AsyncGenerator<string[]> {
    for (const waiting: Folder[] = [this]; waiting.length > 0;) {
      signal.throwIfAborted();
      const names: string[] = [];
      const reads = waiting
        .splice(0, FOLDERS_AT_ONCE)
        .map((folder) => folder.read(kind === 'file').catch(() => ({ found: [], self: folder })));
      for (const { found, self } of await Promise.all(reads)) {
        for (const entry of found) {
          if (only && !only.has(joinShown(self.name, entry.name))) continue;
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

  /** The part of `walk` that an engine may miss if it knows the rules, but not what git tracks. */
  async listTrackedIgnored(signal: AbortSignal): Promise<string[]> {
    const { root, outerFiles, tracked } = this.base;
    const only = await tracked?.listIgnored(root, outerFiles);
    const batches: string[][] = [];
    if (only?.size) for await (const names of this.walk('file', signal, only)) batches.push(names);
    return batches.flat();
  }

  private async read(withPlainFiles: boolean) {
    // Not `join`, whose normalising is a measurable part of a walk.
    const all = await readdir(`${this.base.root}/${this.name}`, { withFileTypes: true });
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
    if (!this.rules.obeysIgnoreFiles) return this;
    const all = await Promise.all(
      files.map((file) => readRules(join(this.base.root, this.name, file))),
    );
    const forSearch = all.filter((_, at) => SEARCH_FILES.includes(files[at]!));
    return this.withRules(all.flat(), forSearch.flat());
  }

  private withoutFolders(names: readonly string[]): Folder {
    return this.withRules(names.map((name) => `${name}/`));
  }

  private withRules(all: string[], forSearch: string[] = []): Folder {
    if (all.length === 0) return this;
    const { base, name, rules } = this;
    const anchor = (rule: string) => fromTop(base.prefix + (name && `${name}/`), rule);
    const own = all.map(anchor);
    return new Folder(base, name, {
      ...rules,
      lines: [...rules.lines, ...own],
      matcher: createMatcher(own, rules.matcher),
      searchMatcher: createMatcher(forSearch.map(anchor), rules.searchMatcher),
    });
  }

  child(name: string): Folder {
    return new Folder(this.base, joinShown(this.name, name), this.rules);
  }

  /** Whether a search leaves it out. */
  ignores(name: string, isFolder: boolean): boolean {
    if (!this.matches(name, isFolder)) return false;
    const isTracked = this.base.tracked?.has(joinShown(this.name, name));
    return !isTracked || this.matches(name, isFolder, 'searchMatcher');
  }

  /** Whether a rule names it, tracked or not. */
  matches(name: string, isFolder: boolean, by: 'matcher' | 'searchMatcher' = 'matcher'): boolean {
    const path = this.base.prefix + joinShown(this.name, isFolder ? `${name}/` : name);
    return this.rules[by]?.ignores(path) ?? false;
  }
}

function createMatcher(rules: string[], inherited?: Ignore): Ignore {
  return ignore({ ignorecase: false, allowRelativePaths: true })
    .add(inherited ?? [])
    .add(rules);
}

async function readRules(path: string): Promise<string[]> {
  const text = await readFile(path, 'utf8').catch(() => '');
  const lines = splitLines(text.replace(/^\uFEFF/, ''));
  return lines.filter((rule) => rule.trim() !== '' && !rule.startsWith('#'));
}

/** Weakest first, each with the folder that its rules count from. */
function findOuterIgnoreFiles(root: string, excludesFile?: string) {
  const { top = root, common } = readGitFolder(root) ?? {};
  const files = [excludesFile, common && join(common, 'info', 'exclude')].flatMap((path) =>
    path ? { path, folder: '' } : [],
  );
  let prefix = '';
  for (const name of relative(top, root).split(sep).filter(Boolean)) {
    files.push({ path: join(top, prefix, '.gitignore'), folder: prefix });
    prefix += `${name}/`;
  }
  return { top, prefix, files };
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

/** Rewrites a rule from the ignore file of `folder/` so that it means the same in the top's. */
function fromTop(folder: string, rule: string): string {
  if (folder === '') return rule;
  const pattern = rule.replace(/^!/, '');
  const below = /\/\s*\S/.test(pattern) ? pattern.replace(/^\//, '') : `**/${pattern}`;
  return `${pattern === rule ? '' : '!'}/${folder.replace(/[\\*?[\]{}]/g, '\\$&')}${below}`;
}
