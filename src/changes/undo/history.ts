import type { Origin, Run, RunFile, Step } from '../journal/entries';
import { listSources } from '../journal/runs';
import type { JournalState } from '../journal/state';
import type { TrackedFolder } from '../journal/tracked-folder';
import type { Change, Version } from '../journal/version';
import { revert, revertSteps } from '../revert';
import type { Direction } from './reversal';

/** What an Undo or a Redo has to revert in one folder. */
export interface Reversible extends Origin, Pick<Run, 'branch' | 'head'> {
  /** The latest is reverted first. */
  at: number;
  files: Map<string, Omit<RunFile, 'undo'>>;
}

/** To undo is to revert a run's steps. To redo is to revert an Undo, or a rejection. */
export function findReversible(
  state: JournalState,
  direction: Direction,
  id: string,
): Reversible | undefined {
  const rejection = state.rejections.get(id);
  if (rejection && direction === 'redo') {
    const files = [...rejection.files].map(([path, step]) => {
      const doubt = step.review?.origins.find((origin) => origin.doubt)?.doubt;
      const { movedFrom, review } = step;
      const sources = listSources(review).concat(movedFrom ?? []);
      return [path, { steps: [step], movedFrom, sources, doubt }] as [string, RunFile];
    });
    return { ...rejection, files: new Map(files) };
  }
  const run = state.runs.get(id);
  if (!run) return undefined;
  const all = [...run.files];
  if (direction === 'undo') {
    return { ...run, at: run.changedAt, files: new Map(all.filter(([, { undo }]) => !undo)) };
  }
  const movedTo = new Map(all.map(([path, { movedFrom }]) => [movedFrom, path]));
  const files = all.flatMap(([path, { undo, ...file }]): [string, RunFile][] => {
    const moves = { movedFrom: movedTo.get(path), sources: listSources(file) };
    return undo ? [[path, { ...file, ...moves, steps: [undo] }]] : [];
  });
  return { ...run, at: run.undoneAt ?? 0, files: new Map(files) };
}

/**
 * The other runs that stand in the way of reverting these steps at a path. Run 2 adds a line and
 * run 3 removes it: undoing 2 alone would change nothing, and undoing 3 would bring it back.
 */
export async function listInTheWay(
  folder: TrackedFolder,
  direction: Direction,
  { run: id, files }: Reversible,
  path: string,
  isGoing: (run: string) => boolean,
): Promise<Run[]> {
  const { state } = folder;
  const own = files.get(path)?.steps ?? [];
  // What was rejected must not come back into a run that has been undone since.
  const rejected = state.rejections.get(id)?.files.get(path)?.review?.origins ?? [];
  const needed: Run[] = [];
  for (const other of state.runs.values()) {
    const file = other.files.get(path);
    if (!file || other.run === id || isGoing(other.run)) continue;
    if (file.undo && direction === 'undo') continue;
    for (const later of file.undo ? [file.undo] : file.steps) {
      const earlier = own.filter(({ at }) => at < later.at);
      if (earlier.length === 0) continue;
      const isRejected = file.undo && rejected.some(({ run }) => run === other.run);
      if (!isRejected && (await areIndependent(folder, path, earlier, later))) continue;
      needed.push(other);
      break;
    }
  }
  return needed;
}

/** Whether it can be undone, or redone, together with the run whose way it is in. */
export function canGoAlong(direction: Direction, { files }: Run, path: string): boolean {
  return direction === 'undo' || Boolean(files.get(path)?.undo);
}

/** Without the earlier steps, the later one would have made just the same change. */
async function areIndependent(folder: TrackedFolder, path: string, earlier: Step[], later: Step) {
  const leads = async (change: Omit<Change, 'path'>, from: Version, to: Version) =>
    folder.isSame(path, await revert(folder, { path, ...change }, from), to);
  try {
    const before = await revertSteps(folder, path, earlier, later.before);
    const after = await revertSteps(folder, path, earlier, later.after);
    const forward = { before: later.after, after: later.before };
    if (!(await leads(forward, before, after))) return false;
    // Neighbouring deletions leave the order of the lines open. An Undo of the later run then asks.
    return await leads(later, after, before).catch(() => true);
  } catch {
    return false;
  }
}

/**
 * The steps, with each later rejection as a step that changes nothing. Reverting them then leaves out
 * the hunks that were rejected, whatever the user has typed in their place.
 */
export function withRejections(
  { rejections }: JournalState,
  id: string,
  path: string,
  steps: Step[],
): Step[] {
  const stops = [...rejections.values()].flatMap(({ files, at }) => {
    const { after = null, review } = files.get(path) ?? {};
    // A rejection made while the run was undone lacks the run's changes for that reason alone.
    const wasPending = review?.origins.some(({ run }) => run === id);
    return wasPending && at > steps[0]!.at ? { path, before: after, after, at } : [];
  });
  return stops.length > 0 ? [...steps, ...stops].sort((a, b) => a.at - b.at) : steps;
}
