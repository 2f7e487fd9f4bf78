import * as l10n from '@vscode/l10n';
import type { Place } from '../files/paths';
import { commit } from './commit';
import { readGitFolder } from '../git/git-folder';
import type { Run, RunFile } from './journal/entries';
import type { TrackedFolder } from './journal/tracked-folder';
import { isFile, isFolder, isIdentical, listParents, type Change } from './journal/version';
import { checkRoot } from './journal/write';
import { RevertPlan, planWrite, revertSteps, type Obstacle } from './revert';

export type Direction = 'undo' | 'redo';

/** What came of taking changes back at one path. */
export interface FileReport {
  place: Place;
  outcome: 'restored' | 'unsaved' | 'deleted' | 'unchanged';
}

export interface Reversal {
  reports: FileReport[];
  obstacles: Obstacle[];
  /** What else stands against it, such as another branch. For people. */
  warnings: string[];
  /** Nothing was written, because it could not be whole. */
  isBlocked: boolean;
  /** Some of it could be, if the user agrees to leave the obstacles. */
  hasRest: boolean;
}

/** The paths of a run that Undo, or Redo, would act on. */
export function listReversible(direction: Direction, run: Run): [string, RunFile][] {
  return [...run.files].filter(([, { undo }]) => (direction === 'redo') === Boolean(undo));
}

/**
 * Undoes or redoes a run, around whatever happened since. Unless `rest` is set, it writes nothing
 * if anything stands in the way. An undo is recorded like any change, and a redo reverts it.
 */
export async function reverse(
  folders: readonly TrackedFolder[],
  direction: Direction,
  id: string,
  rest = false,
): Promise<Reversal> {
  const parts = [];
  for (const folder of folders) {
    const run = folder.state.runs.get(id);
    if (run) parts.push({ folder, run, ...(await planReversal(folder, direction, run)) });
  }
  const obstacles = parts.flatMap((part) => part.obstacles);
  const warnings = [...new Set(parts.flatMap((part) => part.warnings))];
  if (!rest && obstacles.length + warnings.length > 0) {
    const hasRest = parts.some(({ changes }) => changes.length > 0);
    return { reports: [], obstacles, warnings, isBlocked: true, hasRest };
  }
  const reports: FileReport[][] = [];
  for (const { folder, run, changes } of parts) {
    const cause = { by: direction, run: id, conversation: run.conversation };
    const made = reportChanges(folder, changes, await commit(folder, cause, changes));
    reports.push(made.reports);
    obstacles.push(...made.obstacles);
  }
  return { reports: reports.flat(), obstacles, warnings, isBlocked: false, hasRest: false };
}

/** A folder is reported only if nothing in it is. */
export function reportChanges(
  folder: TrackedFolder,
  changes: readonly Change[],
  failures: ReadonlyMap<string, string>,
): Pick<Reversal, 'reports' | 'obstacles'> {
  const parents = new Set(changes.flatMap(({ path }) => listParents(path)));
  const reports = changes
    .filter(({ path }) => !failures.has(path) && !parents.has(path))
    .filter(({ before, after }) => !isFolder(before) || after !== before)
    .map((change) => ({ place: folder.locate(change.path), outcome: getOutcome(change) }));
  const obstacles = [...failures].map(([path, reason]) => ({ place: folder.locate(path), reason }));
  return { reports, obstacles };
}

function getOutcome({ before, after }: Change): FileReport['outcome'] {
  if (isIdentical(before, after)) return 'unchanged';
  if (!after) return 'deleted';
  return isFile(after) && after.isText ? 'unsaved' : 'restored';
}

async function planReversal(folder: TrackedFolder, direction: Direction, run: Run) {
  checkRoot(folder.root);
  const plan = new RevertPlan(folder);
  const files = new Map(listReversible(direction, run));
  const carried = new Map<string, Change>();
  for (const [path, { movedFrom }] of files) {
    if (!movedFrom) continue;
    plan.tie(movedFrom, path);
    const [from, to] = direction === 'undo' ? [path, movedFrom] : [movedFrom, path];
    // What cannot be carried is planned as any other file, which names the obstacle.
    for (const change of await planCarrying(folder, run, files, from, to).catch(() => []))
      carried.set(change.path, change);
  }
  for (const [path, file] of files)
    await plan.add(path, async () => carried.get(path) ?? planFile(folder, path, file));
  let changes = await plan.finish();
  const warnings = [];
  const branch = readGitFolder(folder.root.real)?.branch;
  if (run.branch && branch && branch !== run.branch) {
    warnings.push(l10n.t('The changes were made on {0}, and you are on {1}.', run.branch, branch));
    // A file that needs nothing here still has the change on the other branch.
    changes = changes.filter(({ before, after }) => !isIdentical(before, after));
  }
  const obstacles = [...plan.obstacles.values()];
  if (direction === 'redo') return { changes, obstacles, warnings };
  if (run.unknown) warnings.push(l10n.t('Commands may have changed files that are not listed.'));
  const reason = l10n.t('Undo does not cover it.');
  const uncovered = run.uncovered.map((path) => ({ place: folder.locate(path), reason }));
  return { changes, obstacles: obstacles.concat(uncovered), warnings };
}

function listSteps(file: RunFile | undefined): Change[] {
  return file?.undo ? [file.undo] : (file?.steps ?? []);
}

/** Moves a file back together with what the user has saved in it since. Empty if there is no need. */
async function planCarrying(
  folder: TrackedFolder,
  run: Run,
  files: ReadonlyMap<string, RunFile>,
  from: string,
  to: string,
): Promise<Change[]> {
  const [[first, ...later], [gone, more]] = [listSteps(files.get(from)), listSteps(files.get(to))];
  const isMove = first && !first.before && gone && !gone.after && !more;
  if (!isMove || files.get(from)?.isMovedByUser || isSharedWithOthers(folder, run, from, to))
    return [];
  const now = await folder.read(from);
  const isUntouched = later.length === 0 && isIdentical(now, first.after);
  if (isUntouched || !isFile(now) || now.isText || (await folder.read(to))) return [];
  const wanted = await revertSteps(
    folder,
    from,
    [{ ...first, before: gone.before }, ...later],
    now,
  );
  const { after } = await planWrite(folder, from, now, wanted, now);
  return [
    { path: from, before: now, after: null },
    { path: to, before: null, after },
  ];
}

/** Another run's changes would lose their review and undo on the way. */
function isSharedWithOthers({ state }: TrackedFolder, own: Run, from: string, to: string) {
  const origins = [from, to].flatMap((path) => state.review.get(path)?.origins ?? []);
  const isLater = ({ changedAt, files }: Run) =>
    changedAt > own.changedAt && files.has(from) && !files.get(from)?.undo;
  return origins.some(({ run }) => run !== own.run) || [...state.runs.values()].some(isLater);
}

async function planFile(folder: TrackedFolder, path: string, file: RunFile): Promise<Change> {
  const steps = listSteps(file);
  const now = await folder.read(path);
  const wanted = await revertSteps(folder, path, steps, now);
  if (isFile(now) && !wanted && file.isMovedByUser) {
    throw new Error(l10n.t('You moved it, so it is not deleted.'));
  }
  if (isFile(now) && !wanted && file.isMovedIn) {
    throw new Error(l10n.t('It came from a place that Undo does not cover, so it is not deleted.'));
  }
  const change = await planWrite(folder, path, now, wanted, steps.at(-1)?.after);
  if (!isFile(now) || !now.isText || change.after !== now) return change;
  // The unsaved document lacks the change, but the disk may have it.
  const saved = await folder.readDisk(path);
  return planWrite(folder, path, saved, await revertSteps(folder, path, steps, saved));
}
