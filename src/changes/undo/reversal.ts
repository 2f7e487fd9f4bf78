import type { Place } from '../../files/paths';
import type { Origin } from '../journal/entries';
import type { TrackedFolder } from '../journal/tracked-folder';
import { isFile, isFolder, isIdentical, listParents } from '../journal/version';
import type { Change, Doubt } from '../journal/version';
import type { Obstacle } from '../revert';

export type Direction = 'undo' | 'redo';

/** What came of taking changes back at one path. */
export interface FileReport {
  place: Place;
  outcome: 'restored' | 'unsaved' | 'deleted' | 'unchanged';
}

/** A file that is taken back only once the user has seen its name. */
export interface Doubtful {
  place: Place;
  doubt: Doubt;
}

/** What an Undo or a Redo did or, if it is blocked, would do. */
export interface Reversal {
  /** The runs that it acts on, first those of which it takes back a file. */
  origins: Origin[];
  reports: FileReport[];
  obstacles: Obstacle[];
  /** For people: what stays besides, such as a commit. */
  warnings: string[];
  doubtful: Doubtful[];
  /** The runs that must go with it for it to be whole, and the files that they changed. */
  needed?: { origins: Origin[]; places: Place[] };
  /** Nothing was written, because the user must agree first. */
  isBlocked: boolean;
  /** Something would be written if they do. */
  hasRest: boolean;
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
