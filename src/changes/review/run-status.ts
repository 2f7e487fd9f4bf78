import * as l10n from '@vscode/l10n';
import { hasUncovered, type Origin, type Run, type RunFile } from '../journal/entries';
import type { TrackedFolder } from '../journal/tracked-folder';
import { listParents } from '../journal/version';
import type { RunStatus } from '../summary';
import { describeUnseen } from '../undo/remains';
import type { Direction } from '../undo/reversal';

const MAX_LISTED = 50;

/** Undefined for a run that left no change. */
export function getRunStatus(folders: readonly TrackedFolder[], id: string): RunStatus | undefined {
  const parts = folders.flatMap((folder) => {
    const run = folder.state.runs.get(id);
    return run ? { folder, run } : [];
  });
  const files = parts.flatMap(({ folder, run }) =>
    listCounted(run).map(([path, file]) => ({
      path: folder.locate(path).shown,
      kind: getKind(run, file),
      isUndone: Boolean(file.undo),
      ...(file.doubt && { doubt: file.doubt }),
    })),
  );
  const uncovered = parts.flatMap(({ folder, run }) =>
    run.uncovered.map((path) => folder.locate(path).shown),
  );
  const isExpired = folders.some(({ state }) => state.expired.has(id));
  const count = files.length + uncovered.length;
  if (count === 0 && !parts.some(({ run }) => hasUncovered(run)) && !isExpired) return undefined;
  const undoneCount = files.filter(({ isUndone }) => isUndone).length;
  const remains = [...new Set(parts.flatMap(({ run }) => listRemains(run, undoneCount > 0)))];
  const isWhole = undoneCount === count && remains.length === 0;
  const state = undoneCount === 0 ? 'applied' : isWhole ? 'undone' : 'partly undone';
  return {
    state: isExpired ? 'expired' : state,
    files: files.slice(0, MAX_LISTED),
    count,
    undoneCount,
    canUndo: !isExpired && undoneCount < files.length,
    canRedo: !isExpired && undoneCount > 0,
    uncovered: uncovered.slice(0, MAX_LISTED),
    remains,
    ...(parts.some(({ run }) => run.unknown) && { unknown: true }),
  };
}

function listRemains(run: Run, isUndone: boolean): string[] {
  if (isUndone) return run.remains ?? describeUnseen(run);
  const git = run.git ? [l10n.t('Undo does not cover what it did in git.')] : [];
  return [...describeUnseen(run), ...git];
}

/** The runs that have something to undo, or the runs and rejections to redo. The last is next. */
export function listRuns(
  folders: readonly TrackedFolder[],
  direction: Direction,
): (Origin & { at: number; group?: string })[] {
  const runs = folders.flatMap(({ state }) => [...state.runs.values()]);
  const rejections = folders.flatMap(({ state }) => [...state.rejections.values()]);
  const having = (isUndone: boolean) =>
    runs.filter(({ files }) => [...files.values()].some(({ undo }) => Boolean(undo) === isUndone));
  const all =
    direction === 'undo'
      ? having(false).map((run) => ({ ...run, at: run.changedAt }))
      : [...having(true).map((run) => ({ ...run, at: run.undoneAt ?? 0 })), ...rejections];
  return all.sort((a, b) => a.at - b.at);
}

/** The latest run, if all that it changed is beyond Undo. */
export function findUncoveredRun(folders: readonly TrackedFolder[]): Run | undefined {
  const runs = folders.flatMap(({ state }) => [...state.runs.values()]);
  const latest = runs.sort((a, b) => a.changedAt - b.changedAt).at(-1);
  const parts = runs.filter(({ run }) => run === latest?.run);
  return parts.some(hasUncovered) && parts.every(({ files }) => files.size === 0)
    ? latest
    : undefined;
}

/** As people count: a move is one file, and a folder counts only if nothing in it does. */
function listCounted({ files }: Run): [string, RunFile][] {
  const parents = new Set([...files.keys()].flatMap(listParents));
  const sources = new Set([...files.values()].map(({ movedFrom }) => movedFrom));
  const isSource = (path: string, { steps, undo }: RunFile) =>
    sources.has(path) && !(steps.at(-1) ?? undo)?.after;
  return [...files].filter(([path, file]) => !parents.has(path) && !isSource(path, file));
}

function getKind({ files }: Run, { steps, movedFrom }: RunFile): RunStatus['files'][0]['kind'] {
  if (!steps.at(-1)?.after) return 'deleted';
  if (steps[0]?.before) return 'changed';
  return movedFrom && files.get(movedFrom)?.steps.at(-1)?.after === null ? 'moved' : 'added';
}
