import * as l10n from '@vscode/l10n';
import { readGitFolder } from '../../git/git-folder';
import type { Run, RunFile } from '../journal/entries';
import { listSources } from '../journal/runs';
import type { TrackedFolder } from '../journal/tracked-folder';
import { isFile, isIdentical, type Change, type Version } from '../journal/version';
import { checkRoot } from '../journal/write';
import { Conflict, RevertPlan, planWrite, revertSteps, type Obstacle } from '../revert';
import { canGoAlong, listInTheWay, withRejections, type Reversible } from './history';
import { describeRemains } from './remains';
import type { Direction } from './reversal';

/** The writes that take back one run in one folder, and what they leave. */
export interface RunPlan {
  folder: TrackedFolder;
  run: Reversible;
  changes: Change[];
  obstacles: Obstacle[];
  warnings: string[];
}

/** Plans the runs in the given order, each on what the ones before it leave. Writes nothing. */
export async function planRuns(
  folder: TrackedFolder,
  direction: Direction,
  runs: readonly Reversible[],
  /** The real paths that the user chose to leave. */
  except: ReadonlySet<string>,
): Promise<RunPlan[]> {
  const versions = new Map<string, Version>();
  const going = new Map<string, Set<string>>();
  const plans: RunPlan[] = [];
  for (const run of runs) {
    checkRoot(folder.root);
    const plan = new RevertPlan(folder, versions);
    const carried = await planMoves(plan, run);
    for (const [path, file] of run.files) {
      await plan.add(path, async () => {
        if (except.has(folder.locate(path).real)) throw new Error(l10n.t('You chose to leave it.'));
        const change = carried.get(path) ?? (await planFile(plan, direction, run.run, path, file));
        const isGoing = (other: string) => going.get(other)?.has(path) ?? false;
        const [other] = await listInTheWay(folder, direction, run, path, isGoing);
        if (other)
          throw canGoAlong(direction, other, path)
            ? new Error(describeNeed(direction))
            : new Conflict();
        return { ...change, doubt: file.doubt };
      });
    }
    const planned = await conclude(plan, direction, run);
    for (const { path, after } of planned.changes) versions.set(path, after);
    going.set(run.run, new Set(planned.changes.map(({ path }) => path)));
    plans.push(planned);
  }
  return plans;
}

function describeNeed(direction: Direction): string {
  return direction === 'undo'
    ? l10n.t('It conflicts with a later run, which builds on it.')
    : l10n.t('It conflicts with the Undo of a run that it builds on.');
}

async function conclude(plan: RevertPlan, direction: Direction, run: Reversible): Promise<RunPlan> {
  const { folder } = plan;
  let changes = markMoves(await plan.finish(), run);
  const obstacles = [...plan.obstacles.values()];
  const warnings: string[] = [];
  const { branch } = readGitFolder(folder.root.real) ?? {};
  const written = changes.filter(({ before, after }) => !isIdentical(before, after));
  const isAllHere = written.length === changes.length && obstacles.length === 0;
  if (run.branch && branch && branch !== run.branch && !isAllHere) {
    warnings.push(l10n.t('The changes were made on {0}, and you are on {1}.', run.branch, branch));
    // A file that needs nothing here still has the change on the other branch.
    changes = written;
  }
  const whole = direction === 'undo' && folder.state.runs.get(run.run);
  if (whole) {
    warnings.push(...(await describeRemains(folder, whole)));
    const reason = l10n.t('Undo does not cover it.');
    obstacles.push(...whole.uncovered.map((path) => ({ place: folder.locate(path), reason })));
  }
  return { folder, run, changes, obstacles, warnings };
}

/** To take back a move from `a` to `b` is a move from `b` to `a`. */
function markMoves(changes: Change[], { files }: Reversible): Change[] {
  const gone = changes.filter(({ before, after }) => before && !after);
  const sources = new Map(gone.map(({ path }) => [files.get(path)?.movedFrom, path]));
  return changes.map((it) =>
    !it.before && it.after ? { ...it, movedFrom: sources.get(it.path) } : it,
  );
}

/** Ties the halves of each move. Gives the changes of those that take the user's later work along. */
async function planMoves(plan: RevertPlan, run: Reversible): Promise<Map<string, Change>> {
  const carried = new Map<string, Change>();
  for (const [path, file] of run.files) {
    const { movedFrom } = file;
    for (const source of listSources(file)) plan.tie(source, path);
    if (!movedFrom) continue;
    // What cannot be carried is planned as any other file, which names the obstacle.
    for (const change of await planCarrying(plan, run, path, movedFrom).catch(() => []))
      carried.set(change.path, change);
  }
  return carried;
}

/** Moves a file back together with what the user has saved in it since. Empty if there is no need. */
async function planCarrying(plan: RevertPlan, run: Reversible, from: string, to: string) {
  const { folder } = plan;
  const [first, ...later] = run.files.get(from)?.steps ?? [];
  const [gone, more] = run.files.get(to)?.steps ?? [];
  const isMove = first && !first.before && gone && !gone.after && !more;
  if (!isMove || run.files.get(from)?.isMovedByUser || isSharedWithOthers(folder, run, from, to))
    return [];
  const now = await plan.read(from);
  const isUntouched = later.length === 0 && isIdentical(now, first.after);
  if (isUntouched || !isFile(now) || now.isText || (await plan.read(to))) return [];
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
function isSharedWithOthers({ state }: TrackedFolder, own: Reversible, from: string, to: string) {
  const origins = [from, to].flatMap((path) => state.review.get(path)?.origins ?? []);
  const isLater = ({ changedAt, files }: Run) =>
    changedAt > own.at && files.has(from) && !files.get(from)?.undo;
  return origins.some(({ run }) => run !== own.run) || [...state.runs.values()].some(isLater);
}

async function planFile(
  plan: RevertPlan,
  direction: Direction,
  run: string,
  path: string,
  file: RunFile,
) {
  const { folder } = plan;
  const { steps } = file;
  const remaining = direction === 'undo' ? withRejections(folder.state, run, path, steps) : steps;
  const without = (version: Version) =>
    revertSteps(folder, path, remaining, version).catch((error: unknown) => {
      if (remaining === steps) throw error;
      return revertSteps(folder, path, steps, version);
    });
  const now = await plan.read(path);
  // To move again a file that the user has deleted would bring it back.
  if (direction === 'redo' && file.movedFrom && !now && steps[0]?.after) throw new Conflict();
  const wanted = await without(now);
  if (isFile(now) && !wanted && file.isMovedByUser) {
    throw new Error(l10n.t('You moved it, so it is not deleted.'));
  }
  const change = await planWrite(folder, path, now, wanted, steps.at(-1)?.after);
  if (!isFile(now) || !now.isText || change.after !== now) return change;
  // The unsaved document lacks the change, but the disk may have it.
  const saved = await folder.readDisk(path);
  return planWrite(folder, path, saved, await without(saved));
}
