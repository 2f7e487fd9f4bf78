import { lstatSync, readFileSync, realpathSync } from 'node:fs';
import { posix, sep } from 'node:path';
import { parse as parseJson } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { attempt } from '../../common/attempt';
import { decode } from '../../files/encoding';
import { MAX_SOURCE_BYTES } from '../grammars';
import type { FolderRequest } from '../messages';
import type { ParsedFile } from './language';

export const withSlashes = (path: string): string => path.replaceAll(sep, '/').replace(/\/$/, '');

/** The files that imports can resolve to. Paths are absolute, with `/`. */
export class Codebase {
  readonly root: string;
  readonly folder: string;
  readonly sources = new Map<string, ParsedFile>();
  /** All in the folder that is neither ignored nor secret, parsed or not. */
  readonly listed: ReadonlySet<string>;

  constructor(private readonly request: FolderRequest) {
    this.root = withSlashes(request.root);
    this.folder = withSlashes(request.folder);
    this.listed = new Set(request.names.map((name) => this.locate(name)));
  }

  locate(name: string): string {
    return `${this.folder}/${name}`;
  }

  add(source: ParsedFile): void {
    this.sources.set(source.path, source);
  }

  /** The manifests of a subfolder lie above it, so the rest of the workspace folder counts too. */
  has(path: string): boolean {
    if (path.startsWith(`${this.folder}/`)) return this.listed.has(path);
    return path.startsWith(`${this.root}/`) && this.isPlainFile(path);
  }

  /** A folder and those above it, up to the workspace folder. */
  readonly climb = memoize((folder: string): string[] =>
    folder.length > this.root.length ? [folder, ...this.climb(getParent(folder))] : [folder],
  );

  /** The nearest file of that name in `folder` or above. */
  findAbove(folder: string, name: string): string | undefined {
    return this.climb(folder)
      .map((each) => `${each}/${name}`)
      .find((path) => this.has(path));
  }

  /** Every file of that name in the folder or above it. */
  findAll(name: string): string[] {
    const above = this.climb(this.folder).map((folder) => `${folder}/${name}`);
    const inside = [...this.listed].filter((path) => path.endsWith(`/${name}`));
    return [...new Set([...above.filter((path) => this.has(path)), ...inside.sort()])];
  }

  /** Empty if it cannot be read. */
  readText(path: string): string {
    return this.tryReadText(path) ?? '';
  }

  tryReadText(path: string): string | undefined {
    if (!this.has(path)) return undefined;
    const isInside = path.startsWith(`${this.folder}/`);
    const unsaved = isInside
      ? this.request.unsaved.get(path.slice(this.folder.length + 1))
      : undefined;
    try {
      const stats = lstatSync(path);
      if (!stats.isFile() || stats.size > MAX_SOURCE_BYTES) return undefined;
      return unsaved ?? decode(readFileSync(path), this.request.encoding);
    } catch {
      return undefined;
    }
  }

  /** A JSON or TOML file. Empty if it is malformed. */
  readonly readManifest = memoize((path: string): Table => {
    try {
      return toTable((path.endsWith('.toml') ? parseToml : parseJson)(this.readText(path)));
    } catch {
      return {};
    }
  });

  private readonly isPlainFile = memoize((path: string): boolean => {
    const isFile = attempt(() => lstatSync(path, { throwIfNoEntry: false })?.isFile());
    return Boolean(isFile) && attempt(() => withSlashes(realpathSync(path))) === path;
  });
}

export type Table = Record<string, unknown>;

/** A manifest may hold anything, so its parts are read through these. */
export function toTable(value: unknown, ...keys: string[]): Table {
  const table = typeof value === 'object' && value !== null ? (value as Table) : {};
  return keys[0] === undefined ? table : toTable(table[keys[0]], ...keys.slice(1));
}

/** All the strings in a value, at any depth. */
export function toStrings(value: unknown): string[] {
  return typeof value === 'string' ? [value] : Object.values(toTable(value)).flatMap(toStrings);
}

export function getParent(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf('/'), 0));
}

export function getName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** Unlike `posix.join`, it keeps the two slashes that start a network path. */
export function joinPath(folder: string, ...names: string[]): string {
  const joined = posix.join(folder, ...names).replace(/\/$/, '');
  return folder.startsWith('//') ? `/${joined}` : joined;
}

/** Those of `paths` that share the most folders with `from`. */
export function keepNearest(paths: readonly string[], from: string): string[] {
  if (paths.length < 2) return [...paths];
  for (let folder = getParent(from); folder; folder = getParent(folder)) {
    const inside = paths.filter((path) => path.startsWith(`${folder}/`));
    if (inside.length > 0) return inside.sort((a, b) => a.length - b.length || (a < b ? -1 : 1));
  }
  return [...paths];
}

export function memoize<T>(compute: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key)!;
  };
}

export function append<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key);
  if (!list) lists.set(key, [value]);
  else if (list.at(-1) !== value) list.push(value);
}
