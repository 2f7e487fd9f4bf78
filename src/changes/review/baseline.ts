import { toLf } from '../../files/lines';
import type { ChangeSet, RecordedChange, Typing, Unreviewed } from '../journal/entries';
import { listSources } from '../journal/runs';
import { identifyReview, type JournalState } from '../journal/state';
import type { TrackedFolder } from '../journal/tracked-folder';
import {
  isFile,
  isIdentical,
  isSameMode,
  type Change,
  type Doubt,
  type Version,
} from '../journal/version';
import { merge } from '../merge';
import { revertSteps } from '../revert';
import { followTyping, isTypedIn } from './typing';

export type Cause = Omit<ChangeSet, 'id' | 'at' | 'branch' | 'changes'> & { id?: string };

/** The review of a path that holds `now`. What happened since it was last seen was not the agent. */
export async function rebase(
  folder: TrackedFolder,
  path: string,
  stored: Unreviewed | null | undefined,
  now: Version,
): Promise<Unreviewed> {
  const settled: Unreviewed = { seen: now, base: now, typing: [], origins: [], whole: [] };
  if (!stored) return settled;
  // After `mv a b` and a new `a`, Reject gives the old `a` back by itself, so `b` is a new file.
  const { movedFrom } = stored;
  const isNameTaken = movedFrom && folder.state.review.get(movedFrom)?.seen !== null;
  const isNew = isNameTaken && (await isAtSource(folder, path, stored));
  const file = isNew ? { ...stored, base: null, movedFrom: undefined } : { ...stored };
  if (isFile(file.base) && isFile(now) && !isSameMode(file.seen, now))
    file.base = { ...file.base, mode: now.mode };
  if (await folder.hasSameContent(path, file.seen, now)) return { ...file, seen: now };

  const [seen, current, base] = await Promise.all([
    folder.loadText(path, file.seen),
    folder.loadText(path, now),
    file.base ? folder.loadText(path, file.base) : '',
  ]);
  if (seen === undefined || current === undefined || base === undefined) return settled;
  const typing: Typing[] = followTyping(file.typing, seen, current);
  let { whole } = file;
  const text = merge(seen, current, base, (conflict) => {
    const { start } = conflict;
    const end = start + conflict.current.length;
    if (start === end) {
      // Once the user has deleted all of a change, nothing of it is left to review.
      whole = [];
      return [];
    }
    const isTakenBack = file.typing.some(({ was }) => was === toLf(conflict.current.join('')));
    const isMarked = isTypedIn({ start, end, newStart: start, newEnd: end }, typing);
    if (isMarked || !isTakenBack) typing.push({ start, end, was: toLf(conflict.base.join('')) });
    return conflict.wanted;
  });
  const rebased = text === base ? file.base : folder.stageText(text, file.base ?? now);
  return { ...file, seen: now, base: rebased, typing, whole };
}

/** Whether the review of a moved file's old name gives back all that its own would. */
async function isAtSource(folder: TrackedFolder, path: string, { movedFrom, base }: Unreviewed) {
  const source = folder.state.review.get(movedFrom!);
  return source !== undefined && folder.hasSameContent(path, source.base, base);
}

/** `null` once there is nothing in it to review. */
export async function unlessSettled(
  folder: TrackedFolder,
  path: string,
  file: Unreviewed,
): Promise<Unreviewed | null> {
  if (file.movedFrom) return file.seen && file;
  return (await folder.isSame(path, file.base, file.seen)) ? null : file;
}

/** Gives each change the review that its path has once it is made. */
export async function addReview(
  folder: TrackedFolder,
  cause: Cause,
  changes: readonly Change[],
): Promise<RecordedChange[]> {
  const updated = new Map<string, Unreviewed | null>();
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const { state } = folder;
  const carried = new Set(changes.map((it) => isVacant(state, it) && it.movedFrom));
  const recorded: RecordedChange[] = [];
  for (const change of changes) {
    await folder.pace();
    const { path, movedFrom, cameFrom = '' } = change;
    const stored = updated.has(path) ? updated.get(path) : state.review.get(path);
    const move = { source: byPath.get(movedFrom ?? cameFrom), isCarried: carried.has(path) };
    const review = await findReview(folder, cause, change, stored, move);
    updated.set(path, review);
    const isRun = cause.by === 'edit' || cause.by === 'command';
    const { typing = [] } =
      stored && isRun ? await rebase(folder, path, stored, change.before) : {};
    recorded.push({ ...change, review, ...(typing.length > 0 && { typing }) });
  }
  return recorded;
}

/** The path has no review of its own, or only waits for this very file to come back. */
function isVacant({ review }: JournalState, { path, movedFrom = '' }: Change): boolean {
  const stored = review.get(path);
  return !stored || (!stored.seen && review.get(movedFrom)?.movedFrom === path);
}

interface Move {
  /** The change at the path that the file came from. */
  source?: Change;
  /** The file leaves for a path that takes over its review. */
  isCarried: boolean;
}

async function findReview(
  folder: TrackedFolder,
  cause: Cause,
  change: Change,
  stored: Unreviewed | null | undefined,
  { source, isCarried }: Move,
): Promise<Unreviewed | null> {
  const { state } = folder;
  const { by, run } = cause;
  const { path, before, after } = change;
  if (by === 'redo') {
    const undo = state.runs.get(run)?.files.get(path)?.undo;
    const reverted = undo ?? state.rejections.get(run)?.files.get(path);
    if (reverted?.left === identifyReview(stored)) return reverted.review ?? null;
  }
  // A rejected move takes along what the user wrote or kept in the file, which is not for review.
  if (by === 'reject' && change.movedFrom) return null;
  // An undo that finds the changes away, as in a stash, must not end their review.
  if (by !== 'reject' && isIdentical(before, after)) return stored ?? null;
  let file = await rebase(folder, path, stored, before);
  let { doubt } = change;
  let marks: Typing[] = [];
  const isByAgent = by !== 'undo' && by !== 'reject';
  if (source && isByAgent) {
    const moved = await rebase(folder, source.path, state.review.get(source.path), source.before);
    const isMove = change.movedFrom ?? (!before && !moved.movedFrom);
    const origin = moved.movedFrom ?? source.path;
    if (isMove && moved.base && isVacant(state, change))
      file = { ...moved, movedFrom: origin === path ? undefined : origin };
    else marks = await moveTyping(folder, path, moved, after, true);
    doubt ??= findDoubt(moved);
  }
  // The review of its old name lacks what the user has written since, so it keeps one of its own.
  if (
    isByAgent &&
    file.movedFrom &&
    !after &&
    !isCarried &&
    !(await isAtSource(folder, path, file))
  )
    file = { ...file, movedFrom: undefined };
  const from = by !== 'undo' && (change.movedFrom ?? change.cameFrom);
  if (from) {
    const earlier = [state.review.get(from), file].flatMap(listSources);
    file = { ...file, sources: [...new Set([from, ...earlier])] };
  }
  const next = await advance(folder, cause, file, { ...change, doubt });
  return unlessSettled(folder, path, { ...next, typing: [...next.typing, ...marks] });
}

export function findDoubt({ origins }: Unreviewed): Doubt | undefined {
  return origins.find(({ doubt }) => doubt)?.doubt;
}

async function advance(
  folder: TrackedFolder,
  { by, run, conversation, head }: Cause,
  file: Unreviewed,
  { path, after, doubt }: Change,
): Promise<Unreviewed> {
  const isByAgent = by !== 'reject' && by !== 'undo';
  const next = {
    ...file,
    seen: after,
    typing: await moveTyping(folder, path, file, after, isByAgent),
  };
  if (by === 'reject') return next;
  if (by === 'undo') {
    const typing = [...next.typing, ...(await restoreTyping(folder, path, run, after))];
    return withoutRun(folder, path, { ...next, typing }, file.seen, run);
  }
  const isFresh = !(await unlessSettled(folder, path, file));
  const origins = isFresh ? [] : file.origins;
  const whole = isFresh ? [] : file.whole;
  const origin = { run, conversation, doubt };
  const at = origins.findIndex((each) => each.run === run);
  if (at >= 0) return { ...next, head, origins: doubt ? origins.with(at, origin) : origins };
  const wasKept = by !== 'redo' && folder.state.runs.get(run)?.files.has(path);
  return { ...next, head, origins: [...origins, origin], whole: wasKept ? whole : [...whole, run] };
}

/** Where the marks in `seen` are once it has become `now`. */
async function moveTyping(
  folder: TrackedFolder,
  path: string,
  { typing, seen }: Pick<Unreviewed, 'typing' | 'seen'>,
  now: Version,
  isByAgent = false,
): Promise<Typing[]> {
  if (typing.length === 0) return [];
  const [from = '', to = ''] = await Promise.all(
    [seen, now].map((it) => folder.loadText(path, it)),
  );
  return followTyping(typing, from, to, isByAgent);
}

/** The user's rows that a run had removed or moved away are theirs again when it is undone. */
async function restoreTyping(folder: TrackedFolder, path: string, run: string, now: Version) {
  const marks: Typing[] = [];
  for (const { typing = [], before } of folder.state.runs.get(run)?.files.get(path)?.steps ?? [])
    marks.push(...(await moveTyping(folder, path, { typing, seen: before }, now)));
  return marks;
}

/** An undo leaves nothing new to review, even when it takes back changes that had been kept. */
async function withoutRun(
  folder: TrackedFolder,
  path: string,
  file: Unreviewed,
  before: Version,
  run: string,
): Promise<Unreviewed> {
  const origins = file.origins.filter((origin) => origin.run !== run);
  const next = { ...file, origins, whole: file.whole.filter((each) => each !== run) };
  const settled = { ...next, base: file.seen, movedFrom: undefined };
  if (origins.length === 0) return settled;
  // None of it was kept. The lines that come back may be another run's, and so for review.
  if (file.whole.includes(run)) return next;
  // What was kept is part of the base, and leaves it just as it leaves the file.
  const steps = folder.state.runs.get(run)?.files.get(path)?.steps ?? [];
  const without = await revertSteps(folder, path, steps, file.base).catch(() => undefined);
  if (without !== undefined && steps.length > 0) return { ...next, base: without };
  const [from, to, base] = await Promise.all(
    [before, file.seen, file.base].map((version) => folder.loadText(path, version)),
  );
  if (from === undefined || to === undefined) return settled;
  if (base === undefined) return next;
  // A pending change that is in the way counts as kept, or Reject would take the restored lines.
  const text = merge(from, to, base, ({ current }) => current);
  return { ...next, base: folder.stageText(text, file.base) };
}
