import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { join, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { attempt } from '../../common/attempt';
import { createPacer } from '../../common/pace';
import type { Place } from '../../files/paths';
import { Folder, IGNORE_FILES } from '../../files/search/folder';
import { Tracked } from '../../files/search/tracked';
import { MAX_FILE_BYTES, type Reader } from '../../files/types';
import { isFile } from '../journal/version';
import { readOutline } from './excluded';
import type { Exclusion, Tree, TreeEntry } from './tree';

export interface Limits {
  files: number;
  bytes: number;
}

export const LIMITS: Limits = { files: 200_000, bytes: 2048 * 2 ** 20 };

const NAMES_BETWEEN_PAUSES = 200;
/** How coarse a file's times may be: with fractions of a second, and without. */
const FINE_TICK_MS = 20;
const COARSE_TICK_MS = 2_000;

const UNREADABLE: TreeEntry = { size: 0, mtime: 0, ctime: 0, ino: 0, mode: 0, excluded: 'special' };

export class PastLimits extends Error {}

export interface Scan {
  tree: Map<string, TreeEntry>;
  /** The entries that still lack their version. */
  unread: Map<string, Stats>;
}

type IsTracked = (path: string) => boolean;

export interface ScanOptions {
  known: Tree;
  /** After a command, what was covered before it still is, whatever it did to the ignore files. */
  keepsExclusions?: boolean;
  limits?: Limits;
  /** Leaves out these paths, and all in them. */
  skips?: (path: string) => boolean;
  /** Only checks the limits, and takes the known files to be unchanged. */
  isEstimate?: boolean;
}

/** Lists a folder without reading a file. Synchronous calls cost a fraction of the thread pool's. */
export async function scan(root: Place, reader: Reader, options: ScanOptions): Promise<Scan> {
  const { known, keepsExclusions, limits = LIMITS, skips, isEstimate } = options;
  const isSecret = await reader.createSecretTest(root);
  const { tree, unread }: Scan = { tree: new Map(), unread: new Map() };
  const pace = createPacer();
  const startedAt = Date.now();
  let [files, bytes] = [0, 0];

  function count({ size }: { size: number }) {
    files++;
    bytes += size;
    if (files > limits.files || bytes > limits.bytes) throw new PastLimits();
  }

  async function visit(parent: Folder, names: string[], hadNewRules: boolean, outer: IsTracked) {
    const prefix = parent.name && `${parent.name}/`;
    const base = root.real + sep + prefix;
    const ruleFiles = IGNORE_FILES.filter((file) => names.includes(file.split('/')[0]!));
    const folder = ruleFiles.length > 0 ? await parent.withOwnRules(ruleFiles) : parent;
    const isNested = prefix !== '' && names.includes('.git');
    const state = isNested ? await reader.git?.read(join(root.real, parent.name)) : undefined;
    const isTracked: IsTracked = state
      ? (path) => outer(path) || Tracked.of(state).has(path.slice(prefix.length))
      : outer;
    const hasNewRules =
      hadNewRules ||
      IGNORE_FILES.some((file) => {
        const old = known.get(prefix + file);
        const stats = !file.includes('/') && names.includes(file) && tryStat(base + file);
        return old && stats ? old.isFresh || !isUnchanged(old, stats) : Boolean(old ?? stats);
      });

    for (const [at, name] of names.entries()) {
      if (at % NAMES_BETWEEN_PAUSES === 0) await pace();
      const path = prefix + name;
      const old = known.get(path);
      if (isEstimate && !hasNewRules && old && isFile(old.version)) {
        count(old);
        continue;
      }
      const stats = tryStat(base + name);
      if (!stats) {
        // A name that is not valid UTF-8 cannot be opened, but its loss can be told.
        if (name.includes('\uFFFD')) tree.set(path, old ?? UNREADABLE);
        continue;
      }
      const isSame = old && !old.isFresh && isUnchanged(old, stats);
      const isDirectory = stats.isDirectory();
      let excluded = old?.excluded;
      let inside: string[] | undefined;
      let isOverruled = false;
      // What is ignored may have become tracked, or a rule from outside the root may have gone.
      if (!isSame || hasNewRules || isDirectory || excluded || skips) {
        const byRules = name === '.git' || (folder.matches(name, isDirectory) && !isTracked(path));
        const isIgnored = keepsExclusions && old ? old.excluded === 'ignored' : byRules;
        const isSkipped = (keepsExclusions && old?.excluded === 'skipped') || skips?.(path);
        isOverruled = isIgnored !== byRules;
        excluded = isSecret(path) ? 'secret' : isIgnored ? 'ignored' : excludeByKind(stats);
        if (isSkipped) excluded ??= 'skipped';
        inside = isDirectory && !excluded ? attempt(() => readdirSync(base + name)) : [];
        if (!inside) excluded = 'special';
      }
      const hasOutline = excluded === 'ignored' && (isDirectory || name === '.git') && !isEstimate;
      const outline = hasOutline ? await readOutline(root.real, path, reader.git) : undefined;
      if (outline) await pace();
      const isKept = isSame && excluded === old.excluded && !isOverruled;
      if (isKept && (!outline || isDeepStrictEqual(outline, old.outline))) tree.set(path, old);
      else {
        // The next scan must apply the rules that a command has changed.
        const isFresh = isOverruled || startedAt - stats.ctimeMs < getTickMs(stats);
        tree.set(path, { ...stamp(stats), excluded, outline, ...(isFresh && { isFresh }) });
        if (!excluded) unread.set(path, stats);
      }
      if (!excluded && !isDirectory) count(stats);
      if (inside?.length) await visit(folder.child(name), inside, hasNewRules, isTracked);
    }
  }

  const top = await Folder.at(root.real, '', reader.git);
  await visit(top, readdirSync(root.real), false, (path) => top.base.tracked?.has(path) ?? false);
  return { tree, unread };
}

/** The files that are covered. Empty past the limits. */
export async function listCovered(root: Place, reader: Reader): Promise<[string, Stats][]> {
  const found = await scan(root, reader, { known: new Map() }).catch(() => undefined);
  return [...(found?.unread ?? [])].filter(([, stats]) => stats.isFile());
}

export function stamp({ size, mtimeMs, ctimeMs, ino, mode }: Stats): TreeEntry {
  return { size, mtime: mtimeMs, ctime: ctimeMs, ino, mode };
}

function isUnchanged(entry: TreeEntry, stats: Stats): boolean {
  return (
    entry.ctime === stats.ctimeMs &&
    entry.mtime === stats.mtimeMs &&
    entry.size === stats.size &&
    entry.ino === stats.ino &&
    entry.mode === stats.mode
  );
}

export function getTickMs({ ctimeMs }: Stats): number {
  return ctimeMs % 1000 === 0 ? COARSE_TICK_MS : FINE_TICK_MS;
}

export function excludeByKind(stats: Stats): Exclusion | undefined {
  if (stats.isFile()) return stats.size > MAX_FILE_BYTES ? 'large' : undefined;
  return stats.isDirectory() || stats.isSymbolicLink() ? undefined : 'special';
}

export function tryStat(path: string): Stats | undefined {
  return attempt(() => lstatSync(path));
}
