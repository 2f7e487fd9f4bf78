import { record } from '../commit';
import type { Origin, Reverted } from '../journal/entries';
import { statExactly, type TrackedFolder } from '../journal/tracked-folder';
import { isFile, isFolder, isIdentical, type Change, type Version } from '../journal/version';
import { revertSteps } from '../revert';

/** Taken back, but not from the disk: in an unsaved document, or while it was away in a stash. */
interface Unsettled {
  origin: Origin;
  path: string;
  reverted: Reverted;
  /** What may come back. */
  steps: Change[];
}

/** How the file looked when it was last checked. */
const checked = new WeakMap<Reverted, string>();

export function listUnsettled({ state }: TrackedFolder): Unsettled[] {
  const all: Unsettled[] = [];
  const add = ({ run, conversation }: Origin, path: string, reverted: Reverted, own: Change[]) => {
    const { before, after } = reverted;
    const origin = { run, conversation };
    if (isIdentical(before, after)) {
      if (!isFolder(after)) all.push({ origin, path, reverted, steps: own });
    } else if (isFile(after) && after.isText) {
      all.push({ origin, path, reverted, steps: [{ path, before: after, after: before }] });
    }
  };
  for (const run of state.runs.values())
    for (const [path, { undo, steps }] of run.files) if (undo) add(run, path, undo, steps);
  for (const rejection of state.rejections.values())
    for (const [path, reverted] of rejection.files) add(rejection, path, reverted, []);
  return all;
}

/** Records a Redo for what has come back, as by Revert File, so that it is pending again. */
export async function noteReturned(folder: TrackedFolder): Promise<void> {
  const latestFirst = listUnsettled(folder).sort((a, b) => b.reverted.at - a.reverted.at);
  for (const { origin, path, reverted, steps } of latestFirst) {
    await folder.pace();
    const { real } = folder.locate(path);
    const { ino, ctimeMs } = statExactly(real) ?? {};
    const key = [ino, ctimeMs, folder.editor.unsavedText(real)].join();
    if (checked.get(reverted) === key) continue;
    checked.set(reverted, key);
    if (wasWrittenSince(folder, path, reverted.at)) continue;
    const now = await folder.read(path).catch(() => reverted.after);
    const { before, after } = await findReturned(folder, path, steps, reverted.after, now);
    if (await folder.isSame(path, before, after)) continue;
    const run = folder.state.runs.get(origin.run);
    const change = { path, before, after, doubt: run?.files.get(path)?.doubt };
    await record(folder, { by: 'redo', ...origin, head: run?.head }, [change]);
  }
}

/** The part of the steps that `now` holds again, and that `left` did not. */
async function findReturned(
  folder: TrackedFolder,
  path: string,
  steps: Change[],
  left: Version,
  now: Version,
) {
  const without = await revertSteps(folder, path, steps, now).catch(() => undefined);
  if (without !== undefined) return { before: without, after: now };
  // They may be back with the user's edits among them, which the review then finds.
  for (const { before, after } of steps) {
    const [old, away, written, present] = await Promise.all(
      [before, left, after, now].map(
        async (version) => new Set((await folder.loadText(path, version))?.split(/\r?\n/)),
      ),
    );
    const added = [...written!].filter((row) => !old!.has(row) && !away!.has(row));
    if (added.length > 0 && added.every((row) => present!.has(row))) return { before, after };
  }
  return { before: now, after: now };
}

/** A later run may have written the very same lines. */
function wasWrittenSince({ state }: TrackedFolder, path: string, time: number): boolean {
  return [...state.runs.values()].some(
    ({ files }) => (files.get(path)?.steps.at(-1)?.at ?? 0) > time,
  );
}
