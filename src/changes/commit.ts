import { randomBytes } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { draftBeside } from '../common/replace-file';
import { readGitFolder } from '../git/git-folder';
import { hasUncovered, type ChangeSet, type Entry, type RecordedChange } from './journal/entries';
import { getIdentity, statExactly, type TrackedFolder } from './journal/tracked-folder';
import { isFile, isFolder, isIdentical, type Change, type Version } from './journal/version';
import { isWrittenInPlace, overwrite, writeChanges } from './journal/write';
import { addReview, type Cause } from './review/baseline';

export function createSetId(): string {
  return randomBytes(6).toString('hex');
}

/**
 * Records the changes, makes them, and records that. Returns the reason for each path that was not
 * written. If `write` throws, the next opening settles the set from what is on disk.
 */
export async function commit(
  folder: TrackedFolder,
  cause: Cause,
  changes: readonly Change[],
  write = writeChanges,
): Promise<Map<string, string>> {
  if (changes.length === 0 && !hasUncovered(cause)) return new Map();
  const set = await createSet(folder, cause, changes);
  await folder.append({ type: 'begin', set });
  const failures = await write(folder, changes, set.id);
  for (const change of changes) if (failures.has(change.path)) await mend(folder, change);
  // The files have changed, and that must be reported. The next opening settles the set.
  await folder.append(await finish(folder, set, [...failures.keys()])).catch(() => undefined);
  return failures;
}

/** For changes that something else has made already. */
export async function record(
  folder: TrackedFolder,
  cause: Cause,
  changes: readonly Change[],
): Promise<void> {
  const set = await createSet(folder, cause, changes);
  await folder.append({ type: 'begin', set }, await finish(folder, set, []));
}

/** Ends each set that a crash cut short, with those of its changes that the disk shows. */
export async function settleWrites(folder: TrackedFolder): Promise<void> {
  for (const set of [...folder.state.begun.values()]) {
    const skipped: string[] = [];
    for (const change of set.changes) {
      const draft = draftBeside(folder.locate(change.path).real, set.id);
      await rm(draft, { force: true }).catch(() => undefined);
      await mend(folder, change);
      if (!(await wasMade(folder, set, change))) skipped.push(change.path);
    }
    // An Undo of `a`, and of `b` that was already as before, died before writing `a`: neither counts.
    const written = set.changes.filter(({ before, after }) => !isIdentical(before, after));
    const isUntouched = written.length === skipped.length;
    const paths = isUntouched ? set.changes.map(({ path }) => path) : skipped;
    await folder.append(await finish(folder, set, paths));
  }
}

async function createSet(folder: TrackedFolder, cause: Cause, changes: readonly Change[]) {
  const head = cause.head ?? (await folder.readGit())?.head;
  const { branch, stamp } = readGitFolder(folder.root.real) ?? {};
  const recorded = await addReview(folder, { ...cause, head }, changes);
  return {
    ...cause,
    id: cause.id ?? createSetId(),
    at: Date.now(),
    branch,
    ...(head ? { head } : { stamp }),
    changes: recorded.map((change) => shorten(folder, change)),
  };
}

/** Otherwise the 300th edit of a file under review would list the 299 runs before it. */
function shorten({ state }: TrackedFolder, change: RecordedChange): RecordedChange {
  const { review } = change;
  const earlier = state.review.get(change.path);
  if (!review || !earlier) return change;
  const countShared = <T>(list: T[], old: T[]) => {
    const first = list.findIndex((item, at) => item !== old[at]);
    return first < 0 ? list.length : first;
  };
  const origins = countShared(review.origins, earlier.origins);
  const whole = countShared(review.whole, earlier.whole);
  const rest = { origins: review.origins.slice(origins), whole: review.whole.slice(whole) };
  return { ...change, review: { ...review, ...rest }, inherits: [origins, whole] };
}

async function finish(
  folder: TrackedFolder,
  { id, changes }: ChangeSet,
  skipped: string[],
): Promise<Entry> {
  const identities: [string, string][] = [];
  for (const { path, after } of changes) {
    await folder.pace();
    const stats = isFile(after) && statExactly(folder.locate(path).real);
    if (stats) identities.push([path, getIdentity(stats)]);
  }
  return { type: 'done', id, skipped, identities };
}

/** If the file holds neither version, an edit counts as made and an Undo does not: Undo stays on offer. */
async function wasMade(folder: TrackedFolder, { by }: ChangeSet, change: Change) {
  const { path, before, after } = change;
  if (isIdentical(before, after)) return true;
  const now = await folder.read(path).catch(() => undefined);
  if (now !== undefined && (await folder.isSame(path, now, after))) return true;
  return by !== 'undo' && (now === undefined || !(await folder.isSame(path, now, before)));
}

/** Puts `before` back after half a write: a file gone but its folder not made, or a torn hard link. */
async function mend(folder: TrackedFolder, change: Change) {
  const { path, before, after } = change;
  try {
    const now = await folder.readDisk(path);
    if (!now && before && after && isFolder(before) !== isFolder(after)) {
      await writeChanges(folder, [{ path, before: null, after: before }], createSetId());
    } else if (isWrittenInPlace(change) && isFile(before) && (await isTorn(folder, change, now))) {
      await overwrite(folder.locate(path).real, await folder.load(before), before);
    }
  } catch {
    // It then counts as changed by someone else, and its old bytes are still in the archive.
  }
}

/** The new bytes up to some point, and the old ones from there on. */
async function isTorn(folder: TrackedFolder, { before, after }: Change, now: Version) {
  if (!isFile(before) || !isFile(after) || !isFile(now)) return false;
  if (now.blob === before.blob || now.blob === after.blob) return false;
  const [old, wanted, found] = await Promise.all([
    folder.load(before),
    folder.load(after),
    folder.load(now),
  ]);
  let at = 0;
  while (at < found.length && found[at] === wanted[at]) at++;
  return found.length >= old.length && Buffer.compare(found.subarray(at), old.subarray(at)) === 0;
}
