import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { diffFile } from '../../changes/file-diff';
import type { Journal, Unreviewed } from '../../changes/journal';
import type { Hunk } from '../../changes/line-diff';
import { followMoves } from '../../changes/moves';
import { keep, pendingChanges, reject, type Pending, type Selection } from '../../changes/pending';
import { removeDraft, tornFiles, type TornFile } from '../../changes/recovery';
import type { ReviewRequest, ReviewStatus } from '../../changes/summary';
import { reverse, runsTo, type Direction, type FileReport } from '../../changes/undo';
import type { Preview } from '../../common/question';
import { getErrorMessage } from '../../kernel/events';
import { withErrorsShown } from '../commands/register';
import { openFiles } from '../editor/open-files';
import { findPending, goToHunk, hunkAtCursor } from './cursor';
import { DiffViews } from './diff-views';
import { HunkMarks } from './hunk-marks';
import { describeReports, newsOfRejection, newsOfReversal, succeeded } from './reports';

const MAX_CONFLICT_TABS = 5;

/** The conversation whose changes are under review. */
export interface ReviewTarget {
  journal: Journal;
  /** Appended for the model. */
  tell(news: string): void;
  /** Shown in the transcript. */
  notice(text: string): void;
  running: boolean;
  /** Another window is running it, and so is the only one that may write its journal. */
  elsewhere: boolean;
}

type Runs = Omit<ReviewStatus, 'changes'>;

const NO_RUNS: Runs = { undone: [], expired: [] };

/** Keeping, rejecting, undoing and redoing the agent's changes. Paths are as shown to the user. */
export class Review implements vscode.Disposable {
  summary: ReviewStatus = { changes: [], ...NO_RUNS };
  /** Settles once the model has the news of what is being taken back. */
  told: Promise<unknown> = Promise.resolve();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly diffs: DiffViews;
  private readonly resources: vscode.Disposable;
  private readonly warned = new Set<string>();
  private pending: Pending[] = [];
  private unreviewed: Unreviewed[] = [];
  private marks: HunkMarks | undefined;
  private opened: Journal | undefined;
  private refreshing = Promise.resolve();
  private disposed = false;

  /** With another `prefix` for its commands, a second one can live beside the extension's own. */
  constructor(
    private readonly target: () => ReviewTarget,
    private readonly prefix = 'loupe',
  ) {
    this.diffs = new DiffViews(`${prefix}-review`);
    const commands: Record<string, (uri?: vscode.Uri, hunk?: Hunk) => unknown> = {
      keepHunk: (uri, hunk) => this.act('keep', this.hunkAt(uri, hunk)),
      rejectHunk: (uri, hunk) => this.act('reject', this.hunkAt(uri, hunk)),
      keepFile: (uri) => this.act('keep', this.fileAt(uri)),
      rejectFile: (uri) => this.act('reject', this.fileAt(uri)),
      nextHunk: () => this.refresh().then(() => goToHunk(this.pending, 1)),
      previousHunk: () => this.refresh().then(() => goToHunk(this.pending, -1)),
    };
    this.resources = vscode.Disposable.from(
      this.changed,
      this.diffs,
      vscode.workspace.onDidRenameFiles(withErrorsShown((event) => this.follow(event))),
      ...Object.entries(commands).map(([name, run]) =>
        vscode.commands.registerCommand(`${prefix}.${name}`, withErrorsShown(run)),
      ),
    );
  }

  /** Reads the journal and the files again. It changes none of the user's, and never rejects. */
  refresh(): Promise<void> {
    return (this.refreshing = this.refreshing
      .then(() => this.load())
      .catch((error) => {
        this.clear();
        const message = getErrorMessage(error);
        if (this.isNew(message)) void vscode.window.showWarningMessage(message);
      }));
  }

  async open(path?: string): Promise<void> {
    await this.refresh();
    const files = this.pending.filter(({ place }) => path === undefined || place.shown === path);
    if (files.length > 0) return this.diffs.showPending(files);
    void vscode.window.showInformationMessage(l10n.t('There are no changes to review.'));
  }

  handle(request: ReviewRequest): Promise<void> | undefined {
    if (request.type !== 'review') return this[request.type](request.run);
    if (!['open', 'keep', 'reject'].includes(request.action)) return undefined;
    return this[request.action](request.path);
  }

  keep(path?: string): Promise<void> {
    return this.act('keep', this.named(path));
  }

  reject(path?: string): Promise<void> {
    return this.act('reject', this.named(path));
  }

  undo(run?: string): Promise<void> {
    return this.reverse('undo', run);
  }

  redo(run?: string): Promise<void> {
    return this.reverse('redo', run);
  }

  preview(preview: Preview): Promise<void> {
    return this.diffs.showPreview(preview);
  }

  closePreviews(): void {
    this.diffs.closePreviews();
  }

  dispose(): void {
    this.disposed = true;
    this.marks?.dispose();
    this.resources.dispose();
  }

  private async load() {
    const { journal, elsewhere } = this.target();
    const index = await journal.open((ledger) => Promise.resolve(ledger.index));
    if (!index.entries.length) return this.clear();
    // A write that the other window is in the middle of would look like one cut short.
    if (!elsewhere) await this.recover(journal);
    const runs = { undone: runsTo('redo', index), expired: index.expired };
    this.unreviewed = index.unreviewed;
    this.show(await pendingChanges(journal, openFiles()), runs);
  }

  private async follow({ files }: vscode.FileRenameEvent) {
    const { journal, elsewhere } = this.target();
    if (!journal.exists || elsewhere) return;
    const moves = files.map(({ oldUri, newUri }) => ({ from: oldUri.fsPath, to: newUri.fsPath }));
    await followMoves(journal, openFiles().reader, moves);
    await this.refresh();
  }

  private async recover(journal: Journal) {
    // Only on opening: later, it could be the draft of an undo in another window.
    if (journal !== this.opened) await removeDraft((this.opened = journal));
    for (const file of await tornFiles(journal, openFiles())) void this.offerRecovery(file);
  }

  private show(pending: Pending[], runs: Runs) {
    if (!pending.length && !this.unreviewed.length) return this.clear(runs);
    if (this.disposed) return;
    for (const { place, baseline } of pending) this.diffs.updateBaseline(place, baseline.text);
    this.pending = pending;
    this.marks ??= new HunkMarks({
      prefix: this.prefix,
      findPending: (uri) => findPending(this.pending, uri),
      isUnderReview: (uri) => Boolean(findPending(this.unreviewed, uri)),
      onStale: () => void this.refresh(),
    });
    this.marks.draw();
    const changes = pending.map(({ place, baseline, file }) => {
      const { path, added, removed } = diffFile(place.shown, baseline.text, file.text);
      return { path, added, removed };
    });
    this.summarize({ changes, ...runs });
  }

  private clear(runs = NO_RUNS) {
    this.marks?.dispose();
    [this.pending, this.marks] = [[], undefined];
    this.summarize({ changes: [], ...runs });
  }

  private summarize(summary: Review['summary']) {
    if (isDeepStrictEqual(this.summary, summary)) return;
    this.summary = summary;
    this.changed.fire();
  }

  private async act(action: 'keep' | 'reject', selecting: Promise<Selection | undefined>) {
    const [target, selection] = [this.target(), await selecting];
    if (!selection) return;
    if (target.elsewhere) return sayRunningElsewhere();
    if (action === 'keep') {
      for (const { place, text } of await keep(target.journal, openFiles(), selection)) {
        this.diffs.updateBaseline(place, text);
      }
    } else {
      const rejecting = reject(target.journal, openFiles(), selection);
      const reports = await this.tellOf(rejecting, newsOfRejection, target);
      if (reports.length === 0) sayNothingRejected();
      const isUnsaved = reports.some(({ outcome }) => outcome === 'unsaved');
      if (isUnsaved || !reports.every(succeeded)) await this.report(target, 'reject', reports);
    }
    await this.refresh();
  }

  private async reverse(direction: Direction, chosen: string | undefined) {
    const target = this.target();
    if (target.elsewhere) return sayRunningElsewhere();
    if (target.running) {
      return void vscode.window.showInformationMessage(l10n.t('Stop the run first.'));
    }
    const runs = await target.journal.open(({ index }) =>
      Promise.resolve(runsTo(direction, index)),
    );
    const run = chosen ?? runs.at(-1);
    if (!run || !runs.includes(run)) {
      const nothing = {
        undo: l10n.t('There is nothing to undo.'),
        redo: l10n.t('There is nothing to redo.'),
      };
      return void vscode.window.showInformationMessage(nothing[direction]);
    }
    const reversing = reverse(direction, run, target.journal, openFiles());
    const reports = await this.tellOf(reversing, (all) => newsOfReversal(direction, all), target);
    await this.report(target, direction, reports);
    await this.refresh();
  }

  private tellOf<T>(
    work: Promise<T>,
    newsOf: (done: T) => string | undefined,
    target: ReviewTarget,
  ) {
    const telling = work.then((done) => {
      const news = newsOf(done);
      if (news) target.tell(news);
      return done;
    });
    this.told = telling.catch(() => undefined);
    return telling;
  }

  private async report(target: ReviewTarget, action: Direction | 'reject', reports: FileReport[]) {
    target.notice(describeReports(action, reports));
    const faults = reports.filter((report) => !succeeded(report));
    // The panel may be closed, and a failure must not go unseen.
    if (faults.length > 0) void vscode.window.showWarningMessage(describeReports(action, faults));
    const conflicts = faults.filter((report) => report.outcome === 'conflict');
    for (const { place, proposal } of conflicts.slice(0, MAX_CONFLICT_TABS)) {
      await this.diffs.showConflict(place, proposal, existsSync(place.real));
    }
  }

  private async offerRecovery(file: TornFile) {
    const message = l10n.t(
      'A write to {0} was interrupted, so it may be damaged.',
      file.place.shown,
    );
    if (!this.isNew(message)) return;
    const [restore, leave] = [l10n.t('Restore It'), l10n.t('Leave It')];
    const choice = await vscode.window.showWarningMessage(message, restore, leave);
    if (!choice) return;
    await (choice === restore ? file.recover() : file.dismiss()).catch(
      (error) => void vscode.window.showErrorMessage(getErrorMessage(error)),
    );
    this.warned.delete(message);
    await this.refresh();
  }

  private isNew(warning: string): boolean {
    return !this.warned.has(warning) && Boolean(this.warned.add(warning));
  }

  private async named(path: string | undefined): Promise<Selection | undefined> {
    if (path === undefined) return {};
    await this.refresh();
    const file = this.pending.find(({ place }) => place.shown === path);
    // A path that is no longer pending selects nothing.
    return { real: file?.place.real ?? path };
  }

  private async fileAt(uri?: vscode.Uri): Promise<Selection | undefined> {
    await this.refresh();
    const file = findPending(this.pending, uri);
    return file && { real: file.place.real };
  }

  private async hunkAt(uri?: vscode.Uri, given?: Hunk): Promise<Selection | undefined> {
    await this.refresh();
    const file = findPending(this.pending, uri);
    const hunk = file && (given ?? hunkAtCursor(file));
    if (file && hunk) return { real: file.place.real, hunk };
    return void vscode.window.showInformationMessage(l10n.t('The cursor is not in a change.'));
  }
}

function sayRunningElsewhere(): void {
  void vscode.window.showInformationMessage(
    l10n.t('Another window is running this conversation. Review its changes there.'),
  );
}

function sayNothingRejected(): void {
  void vscode.window.showWarningMessage(
    l10n.t('Nothing was rejected: those changes have been kept or altered since.'),
  );
}
