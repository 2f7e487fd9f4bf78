import { EventEmitter } from 'node:events';
import type { Place } from '../files/paths';
import type { FileAccess } from '../files/types';
import { readGitFolder } from '../git/git-folder';
import { listImplied } from './describe';
import { hasUncovered, type Origin } from './journal/entries';
import type { TrackedFolder } from './journal/tracked-folder';
import { listParents } from './journal/version';
import type { Journals } from './journals';
import { ProgressReporter } from './progress';
import { findMissing, followMoves, listMissing, type UserMove } from './review/moves';
import { keep, listPending, type Pending, type Selection } from './review/pending';
import { reject, type Rejection } from './review/reject';
import { findUncoveredRun, getRunStatus, listRuns } from './review/run-status';
import type { Progress, ReviewStatus, RunStatus } from './summary';
import { listUnsettled } from './undo/returned';
import type { Direction, Reversal } from './undo/reversal';
import { reverse, type Agreement } from './undo/undo';

export type { Agreement, Direction, Origin, Pending, Rejection, Reversal, Selection };
export type { Hunk } from './line-diff';
export type { Obstacle } from './revert';
export type { FileReport } from './undo/reversal';

/** Where review and undo stand at one moment. */
export interface ChangesStatus extends Pick<ReviewStatus, 'rejected'> {
  pending: Pending[];
  /** Where a change on disk would alter this status. It includes the folders above each file. */
  watched: Place[];
  /** A commit shows in these, and may end a review. */
  gitFolders: string[];
  /** Undefined for a run that left no change. */
  getRun(id: string): RunStatus | undefined;
}

type Work<T> = (folders: TrackedFolder[], files: FileAccess) => Promise<T>;

interface Events {
  /** Files have been written, by a run or by taking one back. */
  written: [by: 'run' | 'user'];
  /** Undefined once the work is over. */
  progress: [Progress | undefined];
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
    void this.journals.expire();
    return this.openWithProgress('review', async (folders) => {
      await this.followSilentMoves(folders);
      const runs = new Map<string, RunStatus | undefined>();
      return {
        pending: await listPending(folders),
        watched: folders.flatMap(listWatched),
        gitFolders: folders.flatMap(({ root }) => readGitFolder(root.real)?.own ?? []),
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

  /** Of all files, it gives back those whose writer is not certain. Name them to reject them too. */
  reject(selection: Selection, named?: ReadonlySet<string>): Promise<Rejection> {
    return this.openWithProgress('reject', (folders) => reject(folders, selection, named));
  }

  /** The runs that have something to undo, or to redo, the latest last. */
  listRuns(
    direction: Direction,
  ): Promise<{ runs: (Origin & { group?: string })[]; uncovered?: Origin }> {
    return this.open((folders) => {
      const uncovered = direction === 'undo' ? findUncoveredRun(folders) : undefined;
      return Promise.resolve({ runs: listRuns(folders, direction), uncovered });
    });
  }

  /** Those of the runs that have left something: files to undo, or effects that Undo must name. */
  findUndoable(ids: readonly string[]): Promise<Origin[]> {
    return this.open((folders) => {
      const runs = folders.flatMap(({ state }) => ids.flatMap((id) => state.runs.get(id) ?? []));
      const left = runs.filter(
        (run) => hasUncovered(run) || [...run.files.values()].some(({ undo }) => !undo),
      );
      return Promise.resolve([...new Map(left.map((run) => [run.run, run])).values()]);
    });
  }

  /**
   * Undoes or redoes runs. If the user must agree first, it writes nothing and gives a blocked result,
   * which is the plan. With their agreement it applies that, unless more stands in the way by then.
   */
  reverse(direction: Direction, runs: readonly string[], agreement?: Agreement): Promise<Reversal> {
    return this.openWithProgress(direction, async (folders, { reader }) => {
      for (const folder of folders)
        await findMissing(folder, reader, await listMissing(folder, runs));
      return reverse(folders, direction, runs, agreement);
    });
  }

  /** Lets review and undo go on in files that the user has moved. */
  follow(moves: readonly UserMove[]): Promise<void> {
    return this.open(async (folders, { reader }) => {
      for (const folder of folders) await followMoves(folder, reader, moves);
    });
  }

  /** Forgets every run, the review and the copy of the workspace. It changes no file of the user's. */
  clear(): Promise<void> {
    return this.journals.clear(this.openFiles());
  }

  private async open<T>(work: Work<T>) {
    const files = this.openFiles();
    return this.journals.open(files, (folders) => work(folders, files));
  }

  private openWithProgress<T>(task: Progress['task'], work: Work<T>): Promise<T> {
    return this.open((folders, files) => {
      const reporter = new ProgressReporter(task, (progress) => this.emit('progress', progress));
      for (const folder of folders) folder.progress = reporter;
      return work(folders, files).finally(() => reporter.end());
    });
  }

  private async followSilentMoves(folders: TrackedFolder[]) {
    const missingNow = new Set<string>();
    for (const folder of folders) {
      // A command's own moves are recorded when it ends.
      if (folder.state.observations.size > 0) continue;
      const missing = await listMissing(folder);
      const reals = [...missing.keys()].map((path) => folder.locate(path).real);
      if (reals.some((real) => !this.sought.has(real)))
        await findMissing(folder, this.openFiles().reader, missing);
      for (const real of reals) missingNow.add(real);
    }
    this.sought = missingNow;
  }

  private findRejection(folders: TrackedFolder[]): ReviewStatus['rejected'] {
    const last = listRuns(folders, 'redo').at(-1);
    const changedAt = Math.max(this.openedAt, listRuns(folders, 'undo').at(-1)?.at ?? 0);
    const parts = folders.flatMap(({ state }) => state.rejections.get(last?.run ?? '') ?? []);
    if (!last || last.at < changedAt || parts.length === 0) return undefined;
    const counts = parts.map(({ files }) => {
      const implied = listImplied([...files.values()]);
      return [...files.keys()].filter((path) => !implied.has(path)).length;
    });
    return { run: last.run, count: counts.reduce((a, b) => a + b) };
  }
}

function listWatched(folder: TrackedFolder): Place[] {
  const files = [...folder.state.review.keys(), ...listUnsettled(folder).map(({ path }) => path)];
  return [...new Set([...files, ...files.flatMap(listParents)])].map((path) => folder.locate(path));
}
