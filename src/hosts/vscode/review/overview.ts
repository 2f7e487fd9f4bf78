import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { TrackedFolder } from '../../../changes/journal/tracked-folder';
import { listParents } from '../../../changes/journal/version';
import type { Journals } from '../../../changes/journals';
import { findMissing, listMissing } from '../../../changes/review/moves';
import { listPending, type Pending } from '../../../changes/review/pending';
import { getRunStatus, listRuns } from '../../../changes/review/run-status';
import type { ReviewStatus } from '../../../changes/summary';
import { getErrorMessage } from '../../../kernel/events';
import { openFiles } from '../editor/open-files';
import { findPending } from './cursor';
import type { DiffViews } from './diff-views';
import { HunkMarks } from './hunk-marks';
import type { Conversations } from './listeners';

/** What is under review just now, for the panel and for the marks in editors. */
export class Overview implements vscode.Disposable {
  status: ReviewStatus = { changes: [], runs: {} };
  pending: Pending[] = [];
  /** By the editor's paths, with the folders above them. */
  private underReview = new Set<string>();
  /** Missing files that have been looked for. Looking means a scan, so it is done once. */
  private sought = new Set<string>();
  private marks: HunkMarks | undefined;
  private refreshing = Promise.resolve();
  private waiting?: Promise<void>;
  private readonly warned = new Set<string>();
  private readonly openedAt = Date.now();
  private disposed = false;

  constructor(
    private readonly journals: Journals,
    private readonly conversations: Conversations,
    private readonly diffs: DiffViews,
    private readonly prefix: string,
    private readonly onChange: () => void,
  ) {
    journals.on('warning', this.warn);
  }

  /** All who ask before a reading starts share it. */
  refresh(): Promise<void> {
    return (this.waiting ??= this.refreshing =
      this.refreshing.then(async () => {
        this.waiting = undefined;
        try {
          await this.journals.open(openFiles(), (folders) => this.load(folders));
        } catch (error) {
          this.underReview.clear();
          this.show([], { runs: {} });
          this.warn(getErrorMessage(error));
        }
      }));
  }

  dispose(): void {
    this.disposed = true;
    this.journals.off('warning', this.warn);
    this.marks?.dispose();
  }

  private readonly warn = (message: string): void => {
    if (!this.warned.has(message)) void vscode.window.showWarningMessage(message);
    this.warned.add(message);
  };

  private async load(folders: TrackedFolder[]) {
    await this.followSilentMoves(folders);
    const paths = folders.flatMap((folder) => {
      const files = [...folder.state.review.keys()];
      const all = new Set([...files, ...files.flatMap(listParents)]);
      return [...all].map((path) => folder.locate(path)).flatMap(({ path, real }) => [path, real]);
    });
    this.underReview = new Set(paths.map((path) => vscode.Uri.file(path).fsPath));
    const ids = folders.length > 0 ? this.conversations.listShownRuns() : [];
    const runs = ids.flatMap((id) => {
      const status = getRunStatus(folders, id);
      return status ? [[id, status] as const] : [];
    });
    const rejected = this.findRejection(folders);
    this.show(await listPending(folders), {
      runs: Object.fromEntries(runs),
      ...(rejected && { rejected }),
    });
  }

  private async followSilentMoves(folders: TrackedFolder[]) {
    const missingNow = new Set<string>();
    for (const folder of folders) {
      // A command's own moves are recorded when it ends.
      if (folder.state.observations.size > 0) continue;
      const missing = listMissing(folder);
      const reals = [...missing.keys()].map((path) => folder.locate(path).real);
      if (reals.some((real) => !this.sought.has(real)))
        await findMissing(folder, openFiles().reader, missing);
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

  private show(pending: Pending[], rest: Omit<ReviewStatus, 'changes'>) {
    if (this.disposed) return;
    this.pending = pending;
    for (const { place, baseline } of pending) this.diffs.updateBaseline(place, baseline);
    if (this.underReview.size > 0) {
      this.marks ??= new HunkMarks({
        prefix: this.prefix,
        findPending: (uri) => findPending(this.pending, uri),
        isUnderReview: ({ scheme, fsPath }) => scheme === 'file' && this.underReview.has(fsPath),
        onStale: () => void this.refresh(),
      });
      this.marks.draw();
    } else {
      this.marks?.dispose();
      this.marks = undefined;
    }
    const status = { changes: pending.map(({ summary }) => summary), ...rest };
    if (isDeepStrictEqual(this.status, status)) return;
    this.status = status;
    this.onChange();
  }
}
