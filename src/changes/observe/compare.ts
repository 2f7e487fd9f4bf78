import { constants } from 'node:fs';
import { posix } from 'node:path';
import { isIdentical, listParents, type Change, type Version } from '../journal/version';
import { classify, isAltered } from './excluded';
import { diffTrees, type Tree, type TreeEntry } from './tree';

/** A write by someone else while a command ran. `after` is unknown until a save has ended. */
export interface OtherWrite {
  before: Version;
  after?: Version;
  /** It came after the command's end, perhaps after the scan too. */
  isLate: boolean;
}

/** What was not the command's doing. */
export interface Others {
  writes: Map<string, OtherWrite[]>;
  /** Files and folders that the user created, deleted or moved in the editor. */
  paths: Set<string>;
}

export interface Differences {
  changes: Change[];
  uncovered: string[];
}

interface Pair {
  path: string;
  old?: TreeEntry;
  now?: TreeEntry;
}

/** What a command did, from the trees before and after it. */
export function compareTrees(before: Tree, after: Tree, others: Others): Differences {
  const paths = new Set([
    ...diffTrees(before, after).map(([path]) => path),
    ...others.writes.keys(),
  ]);
  const pairs = [...paths]
    .filter((path) => ![path, ...listParents(path)].some((each) => others.paths.has(each)))
    .sort()
    .map((path) => ({ path, old: before.get(path), now: after.get(path) }));
  // What has no copy must not be deleted under its new name.
  const uncopied = new Set(
    pairs.flatMap(({ old, now }) => (old?.excluded && !now ? key(old) : [])),
  );
  const refilled = new Set(pairs.flatMap(({ path, old }) => (old ? [] : posix.dirname(path))));
  const lost = new Set<string>();
  const { changes, uncovered }: Differences = { changes: [], uncovered: [] };
  for (const { path, old, now } of pairs) {
    if (listParents(path).some((parent) => lost.has(parent))) continue;
    const isMovedIn = !old && now !== undefined && uncopied.has(key(now));
    if (!old?.excluded && !now?.excluded && !isMovedIn) {
      const ends = { path, before: old?.version ?? null, after: now?.version ?? null };
      changes.push(...leaveOut(others.writes.get(path) ?? [], ends));
      continue;
    }
    lost.add(path);
    if (!others.writes.has(path) && (isMovedIn || isWorthNaming({ path, old, now }, refilled)))
      uncovered.push(path);
  }
  return { changes, uncovered };
}

/** A move keeps all three. An inode alone may have been given to a new file. */
function key({ ino, size, mtime }: TreeEntry): string {
  return `${ino} ${size} ${mtime}`;
}

/** Builds and tests fill ignored folders all the time, and a new ignored file destroys nothing. */
function isWorthNaming({ path, old, now }: Pair, refilled: ReadonlySet<string>): boolean {
  const kind = (old ?? now)?.excluded === 'ignored' ? classify(path) : undefined;
  if (kind === 'cache') return false;
  if (!old)
    return kind ? kind === 'repository' || kind === 'dependency' : now?.excluded !== 'special';
  if (!now) return kind !== 'output' || !refilled.has(posix.dirname(path));
  if (kind === 'repository' || (isDirectory(old) && isDirectory(now)))
    return old.excluded !== now.excluded || isAltered(path, old.outline, now.outline);
  return kind !== 'output' && (key(old) !== key(now) || old.mode !== now.mode);
}

function isDirectory({ mode }: TreeEntry): boolean {
  return (mode & constants.S_IFMT) === constants.S_IFDIR;
}

/** The steps of `whole` that lie between the writes of others. */
function leaveOut(writes: OtherWrite[], whole: Change): Change[] {
  // The scans take time, so the first may have seen the earliest writes, and the second not the last.
  const seen = writes.findLastIndex(
    ({ after }) => after !== undefined && isIdentical(after, whole.before),
  );
  const missed = writes.findIndex(
    ({ before, isLate }) => isLate && isIdentical(before, whole.after),
  );
  const steps: Change[] = [];
  let from = whole.before;
  for (const { before, after } of writes.slice(seen + 1, missed < 0 ? undefined : missed)) {
    steps.push({ ...whole, before: from, after: before });
    from = after === undefined ? whole.after : after;
  }
  steps.push({ ...whole, before: from });
  return steps.filter(({ before, after }) => !isIdentical(before, after));
}
