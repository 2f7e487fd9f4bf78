import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { Place } from '../files/paths';
import type { FileAccess } from '../files/types';
import type { Origin } from './journal/entries';
import type { TrackedFolder } from './journal/tracked-folder';
import { listParents } from './journal/version';
import type { Journals } from './journals';
import { findMissing, followMoves, listMissing, type UserMove } from './review/moves';
import { keep, listPending, reject } from './review/pending';
import type { Pending, Rejection, Selection } from './review/pending';
import { findUncoveredRun, getRunStatus, listRuns } from './review/run-status';
import type { ReviewStatus, RunStatus } from './summary';
import { reverse, type Direction, type Reversal } from './undo';

export type { Direction, Origin, Pending, Rejection, Reversal, Selection };
export type { FileReport } from './undo';
export type { Hunk } from './line-diff';
export type { Obstacle } from './revert';

/** Where review and undo stand at one moment. */
export interface ChangesStatus extends Pick<ReviewStatus, 'rejected'> {
  pending: Pending[];
  /** Where a change on disk would alter this status. It includes the folders above each file. */
  watched: Place[];
  /** Undefined for a run that left no change. */
  getRun(id: string): RunStatus | undefined;
}

interface Events {
  /** Files have been written, by a run or by taking one back. */
  written: [by: 'run' | 'user'];
  warning: [string];
}

/** The front of `changes/`: all that is done with a project's changes once they are made. */
export class Changes extends EventEmitter<Events> {
  /** Missing files that have been looked for. Looking means a scan, so it is done once. */
  private sought = new Set<string>();
  private readonly openedAt = Date.now();

  constructor(
    private readonly journals: Journals,
    private readonly openFiles: () => FileAccess,
  ) {
    super();
    journals.on('warning', (text) => this.emit('warning', text));
    journals.on('done', ({ by }) =>
      this.emit('written', by === 'edit' || by === 'command' ? 'run' : 'user'),
    );
  }

  /** Reads the journals and the files again. Without a journal, it touches no file. */
  status(): Promise<ChangesStatus> {
    return this.open(async (folders) => {
      await this.followSilentMoves(folders);
      const runs = new Map<string, RunStatus | undefined>();
      return {
        pending: await listPending(folders),
        watched: folders.flatMap(listWatched),
        rejected: this.findRejection(folders),
        getRun(id) {
          if (!runs.has(id)) runs.set(id, getRunStatus(folders, id));
          return runs.get(id);
        },
      };
    });
  }

  keep(selection: Selection): Promise<void> {
    return this.open((folders) => keep(folders, selection));
  }

  reject(selection: Selection): Promise<Rejection> {
    return this.open((folders) => reject(folders, selection));
  }

  /** The runs that have something to undo, or to redo, the latest last. */
  listRuns(direction: Direction): Promise<{ runs: Origin[]; uncovered?: Origin }> {
    return this.open((folders) => {
      const uncovered = direction === 'undo' ? findUncoveredRun(folders) : undefined;
      return Promise.resolve({ runs: listRuns(folders, direction), uncovered });
    });
  }

  /**
   * Undoes or redoes a run. If the user must agree first, it writes nothing and gives a blocked
   * result, which is the plan. Pass that as `agreed` to apply it, unless more stands in the way now.
   */
  reverse(direction: Direction, run: string, agreed?: Reversal): Promise<Reversal> {
    return this.open(async (folders, { reader }) => {
      for (const folder of folders) await findMissing(folder, reader, listMissing(folder, run));
      const whole = await reverse(folders, direction, run);
      const isAgreed =
        whole.hasRest && agreed && isDeepStrictEqual(listConcerns(whole), listConcerns(agreed));
      return isAgreed ? reverse(folders, direction, run, true) : whole;
    });
  }

  /** Lets review and undo go on in files that the user has moved. */
  follow(moves: readonly UserMove[]): Promise<void> {
    return this.open(async (folders, { reader }) => {
      for (const folder of folders) await followMoves(folder, reader, moves);
    });
  }

  private async open<T>(work: (folders: TrackedFolder[], files: FileAccess) => Promise<T>) {
    const files = this.openFiles();
    return this.journals.open(files, (folders) => work(folders, files));
  }

  private async followSilentMoves(folders: TrackedFolder[]) {
    const missingNow = new Set<string>();
    for (const folder of folders) {
      // A command's own moves are recorded when it ends.
      if (folder.state.observations.size > 0) continue;
      const missing = listMissing(folder);
      const reals = [...missing.keys()].map((path) => folder.locate(path).real);
      if (reals.some((real) => !this.sought.has(real)))
        await findMissing(folder, this.openFiles().reader, missing);
      for (const real of reals) missingNow.add(real);
    }
    this.sought = missingNow;
  }

  private findRejection(folders: TrackedFolder[]): ReviewStatus['rejected'] {
    const last = listRuns(folders, 'redo').at(-1);
    const changedAt = Math.max(this.openedAt, listRuns(folders, 'undo').at(-1)?.changedAt ?? 0);
    if (!last?.isRejection || (last.undoneAt ?? 0) < changedAt) return undefined;
    return { run: last.run, count: getRunStatus(folders, last.run)?.count ?? 0 };
  }
}

function listWatched(folder: TrackedFolder): Place[] {
  const files = [...folder.state.review.keys()];
  return [...new Set([...files, ...files.flatMap(listParents)])].map((path) => folder.locate(path));
}

function listConcerns({ obstacles, warnings }: Reversal): string[] {
  return [...obstacles.map(({ place }) => place.real), ...warnings];
}
