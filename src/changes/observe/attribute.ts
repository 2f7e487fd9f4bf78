import type { Stats } from 'node:fs';
import { posix } from 'node:path';
import { identify, isFile, isFolder, listParents } from '../journal/version';
import type { Change, Doubt, Version } from '../journal/version';
import { getTickMs, type Scan } from './scan';
import type { Tree } from './tree';

/** In a longer time, someone else may well have written too. */
export const ALONE_MS = 3_000;

export interface Circumstances {
  /** When the command itself started and ended. The scans take time before and after. */
  startedAt: number;
  endedAt: number;
  /** Why it was not alone in the folder. */
  doubt?: Doubt;
  /** A file outside the workspace that it names is gone. */
  tookFromOutside?: boolean;
}

/** Says of each change that was found after a command whether it is a move, and how sure its writer is. */
export function attribute(
  changes: readonly Change[],
  before: Tree,
  { unread }: Scan,
  { startedAt, endedAt, doubt, tookFromOutside }: Circumstances,
): Change[] {
  const inodes = new Set(changes.map(({ path }) => before.get(path)?.ino));
  const moves = findMoves(changes, findRenames(changes, before, unread));
  const gone = new Set(changes.flatMap(({ path, after }) => (after ? [] : path)));
  let copied: Set<string | false> | undefined;
  const hadCopy = (version: Version) => {
    copied ??= new Set([...before.values()].map((old) => isFile(old.version) && old.version.blob));
    return isFile(version) && copied.has(version.blob);
  };
  const findDoubt = (change: Change, stats: Stats): Doubt | undefined => {
    const tick = getTickMs(stats);
    // A folder takes its files along without touching their times.
    const times = [change.path, ...listParents(change.path)].map((it) => unread.get(it)?.ctimeMs);
    const arrivedAt = Math.max(...times.map((time) => time ?? 0));
    // A move keeps the time of birth, and from another disk that of the last write.
    const bornAt = (!inodes.has(stats.ino) && stats.birthtimeMs) || Infinity;
    const isOlder = arrivedAt - Math.min(stats.mtimeMs, bornAt) > endedAt - startedAt + tick;
    if (((isOlder && stats.nlink === 1) || tookFromOutside) && !hadCopy(change.after))
      return 'movedIn';
    const isInTime = arrivedAt >= startedAt - tick && stats.ctimeMs <= endedAt + tick;
    return doubt ?? (isInTime ? undefined : 'untimely');
  };
  return changes.map((change) => {
    const stats = unread.get(change.path);
    const source = moves.get(change.path);
    const isPlainMove = !change.before && gone.has(source ?? '');
    return {
      ...change,
      doubt: change.doubt ?? (stats?.isFile() ? findDoubt(change, stats) : doubt),
      ...(isPlainMove ? { movedFrom: source } : { cameFrom: source }),
    };
  });
}

/** The old path of each file that has kept its inode, whatever was written in it. */
function findRenames(changes: readonly Change[], before: Tree, unread: Scan['unread']) {
  const byInode = new Map(changes.map(({ path }) => [before.get(path)?.ino, path]));
  const renames = new Map<string, string>();
  for (const { path } of changes) {
    const stats = unread.get(path);
    if (!stats?.isFile() || stats.nlink > 1 || stats.ino === 0) continue;
    const source = byInode.get(stats.ino);
    if (!source || source === path) continue;
    // A new file may have been given the inode of a deleted one.
    const { birthtimeMs } = stats;
    if (birthtimeMs > 0 && birthtimeMs <= before.get(source)!.ctime) renames.set(path, source);
  }
  return renames;
}

/** Pairs each other created file with a deleted one of the same content or name. By the new path. */
function findMoves(changes: readonly Change[], renames: Map<string, string>): Map<string, string> {
  const isMovable = (version: Version) => version !== null && !isFolder(version);
  const paired = new Set(renames.values());
  const gone = new Set(
    changes.filter(({ path, before, after }) => isMovable(before) && !after && !paired.has(path)),
  );
  const come = changes.filter(({ before, after }) => !before && isMovable(after));
  const moves = new Map(renames);
  const likenesses = [
    (path: string, version: Version) => `${identify(version)} ${posix.basename(path)}`,
    (_: string, version: Version) => identify(version),
    (path: string) => posix.basename(path),
  ];
  for (const liken of likenesses) {
    const sources = new Map([...gone].map((change) => [liken(change.path, change.before), change]));
    for (const { path, after } of come) {
      const source = moves.has(path) ? undefined : sources.get(liken(path, after));
      if (source && source.path !== path && gone.delete(source)) moves.set(path, source.path);
    }
  }
  return moves;
}
