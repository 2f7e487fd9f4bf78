import type { Run, RunFile } from '../journal/entries';
import type { TrackedFolder } from '../journal/tracked-folder';
import { listParents } from '../journal/version';
import type { RunStatus } from '../summary';
import { listReversible, type Direction } from '../undo';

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
    })),
  );
  const uncovered = parts.flatMap(({ folder, run }) =>
    run.uncovered.map((path) => folder.locate(path).shown),
  );
  const unknown = parts.some(({ run }) => run.unknown);
  const isExpired = folders.some(({ state }) => state.expired.has(id));
  const count = files.length + uncovered.length;
  if (count === 0 && !unknown && !isExpired) return undefined;
  const undoneCount = files.filter(({ isUndone }) => isUndone).length;
  const state = undoneCount === 0 ? 'applied' : undoneCount < count ? 'partly undone' : 'undone';
  return {
    state: isExpired ? 'expired' : state,
    files: files.slice(0, MAX_LISTED),
    count,
    undoneCount,
    canUndo: !isExpired && undoneCount < files.length,
    canRedo: !isExpired && undoneCount > 0,
    uncovered: uncovered.slice(0, MAX_LISTED),
    ...(unknown && { unknown }),
  };
}

/** The runs that have something to undo, or to redo. The last is the natural next one. */
export function listRuns(folders: readonly TrackedFolder[], direction: Direction): Run[] {
  const time = (run: Run) => (direction === 'undo' ? run.changedAt : (run.undoneAt ?? 0));
  return folders
    .flatMap(({ state }) => [...state.runs.values()])
    .filter((run) => listReversible(direction, run).length > 0)
    .sort((a, b) => time(a) - time(b));
}

/** The latest run, if all that it changed is beyond Undo. */
export function findUncoveredRun(folders: readonly TrackedFolder[]): Run | undefined {
  const runs = folders.flatMap(({ state }) => [...state.runs.values()]);
  const latest = runs
    .filter((run) => !run.isRejection)
    .sort((a, b) => a.changedAt - b.changedAt)
    .at(-1);
  const isUncovered =
    latest &&
    (latest.unknown ?? latest.uncovered.length > 0) &&
    runs.every(({ run, files }) => run !== latest.run || files.size === 0);
  return isUncovered ? latest : undefined;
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
