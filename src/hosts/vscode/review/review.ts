import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Origin } from '../../../changes/journal/entries';
import type { TrackedFolder } from '../../../changes/journal/tracked-folder';
import type { Journals } from '../../../changes/journals';
import type { Hunk } from '../../../changes/line-diff';
import type { Obstacle } from '../../../changes/revert';
import { findMissing, followMoves, listMissing } from '../../../changes/review/moves';
import { keep, reject, type Selection } from '../../../changes/review/pending';
import { findUncoveredRun, listRuns } from '../../../changes/review/run-status';
import type { ReviewRequest, ReviewStatus } from '../../../changes/summary';
import { reverse, type Direction, type Reversal } from '../../../changes/undo';
import type { Preview } from '../../../common/question';
import { withErrorsShown } from '../commands/register';
import { isOwnMove } from '../editor/moves';
import { openFiles } from '../editor/open-files';
import { findPending, goToHunk, hunkAtCursor } from './cursor';
import { DiffViews } from './diff-views';
import type { Conversations } from './listeners';
import { Overview } from './overview';
import { describeOutcome, tellOfRejection, tellOfReversal, type News } from './reports';

const MAX_CONFLICT_TABS = 5;
const MAX_LISTED_OBSTACLES = 100;

/** Keeping, rejecting, undoing and redoing the agent's changes. Paths are as shown to the user. */
export class Review implements vscode.Disposable {
  /** Settles once the model has the news of what is being taken back. */
  told: Promise<unknown> = Promise.resolve();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly diffs: DiffViews;
  private readonly overview: Overview;
  private readonly resources: vscode.Disposable;
  private blocked?: Reversal & { direction: Direction; run: string };
  private lastBlockedRun?: string;

  /** With another `prefix` for its commands, a second one can live beside the extension's own. */
  constructor(
    private readonly journals: Journals,
    private readonly conversations: Conversations,
    prefix = 'loupe',
  ) {
    this.diffs = new DiffViews(`${prefix}-review`);
    this.overview = new Overview(journals, conversations, this.diffs, prefix, () =>
      this.changed.fire(),
    );
    const step = (by: 1 | -1) => this.refresh().then(() => goToHunk(this.overview.pending, by));
    const commands: Record<string, (uri?: vscode.Uri, hunk?: Hunk) => unknown> = {
      keepHunk: (uri, hunk) => this.act('keep', this.selectHunk(uri, hunk)),
      rejectHunk: (uri, hunk) => this.act('reject', this.selectHunk(uri, hunk)),
      keepFile: (uri) => this.act('keep', this.selectFile(uri)),
      rejectFile: (uri) => this.act('reject', this.selectFile(uri)),
      nextHunk: () => step(1),
      previousHunk: () => step(-1),
    };
    // What the user was asked may no longer be true.
    const onDone = () => (this.setBlocked(undefined), void this.refresh());
    journals.on('done', onDone);
    this.resources = vscode.Disposable.from(
      this.changed,
      this.diffs,
      this.overview,
      { dispose: () => journals.off('done', onDone) },
      vscode.workspace.onDidRenameFiles(withErrorsShown((event) => this.follow(event))),
      ...Object.entries(commands).map(([name, run]) =>
        vscode.commands.registerCommand(`${prefix}.${name}`, withErrorsShown(run)),
      ),
    );
  }

  get summary(): ReviewStatus {
    if (!this.blocked) return this.overview.status;
    const { direction, run, warnings, hasRest } = this.blocked;
    const obstacles = this.blocked.obstacles.slice(0, MAX_LISTED_OBSTACLES).map((each) => ({
      path: each.place.shown,
      reason: each.reason,
      canCompare: each.proposal !== undefined,
    }));
    return { ...this.overview.status, blocked: { direction, run, warnings, hasRest, obstacles } };
  }

  /** The ids of the conversations whose changes wait for review. */
  get unreviewed(): Set<string> {
    const origins = this.overview.pending.flatMap((file) => file.origins);
    return new Set(origins.map(({ conversation }) => conversation));
  }

  /** Reads the journals and the files again. It never rejects. */
  refresh(): Promise<void> {
    return this.overview.refresh();
  }

  async open(path?: string): Promise<void> {
    await this.refresh();
    const files = this.overview.pending.filter(
      ({ place }) => (path ?? place.shown) === place.shown,
    );
    if (files.length > 0) return this.diffs.showPending(files);
    void vscode.window.showInformationMessage(l10n.t('There are no changes to review.'));
  }

  async handle(request: ReviewRequest): Promise<void> {
    if (request.type !== 'review') return this.reverse(request.type, request.run, request.rest);
    switch (request.action) {
      case 'open':
      case 'keep':
      case 'reject':
        return this[request.action](request.path);
      case 'compare':
        return this.compare(
          this.blocked?.obstacles.filter(({ place }) => place.shown === request.path),
        );
      case 'dismiss':
        return this.setBlocked(undefined);
    }
  }

  keep(path?: string): Promise<void> {
    return this.act('keep', this.selectPath(path));
  }

  reject(path?: string): Promise<void> {
    return this.act('reject', this.selectPath(path));
  }

  /** The runs that have something to undo, or to redo, the latest last. */
  listRuns(direction: Direction): Promise<Origin[]> {
    return this.inJournals((folders) => {
      // Whoever means that run must hear why it cannot be, and not lose the one before it instead.
      const uncovered = direction === 'undo' ? findUncoveredRun(folders) : undefined;
      const isDue = uncovered && uncovered.run !== this.lastBlockedRun;
      return Promise.resolve([...listRuns(folders, direction), ...(isDue ? [uncovered] : [])]);
    });
  }

  /** Without a run, the latest. With `rest`, it leaves what stands in the way instead of asking. */
  async reverse(direction: Direction, chosen?: string, rest = false): Promise<void> {
    const origin = (await this.listRuns(direction)).findLast(({ run }) => (chosen ?? run) === run);
    if (!origin)
      return inform(
        direction === 'undo'
          ? l10n.t('There is nothing to undo.')
          : l10n.t('There is nothing to redo.'),
      );
    const listener = this.conversations.find(origin);
    if (listener?.elsewhere)
      return inform(
        l10n.t('Another window is running this conversation. Review its changes there.'),
      );
    const isRejection = origin.run === this.overview.status.rejected?.run;
    if (listener?.running && !isRejection) return inform(l10n.t('Stop the run first.'));
    // The user agreed to leave these obstacles, and no others.
    const agreed = rest && this.blocked?.run === origin.run ? this.blocked : undefined;
    const reversing = this.inJournals(async (folders) => {
      for (const folder of folders)
        await findMissing(folder, openFiles().reader, listMissing(folder, origin.run));
      const whole = await reverse(folders, direction, origin.run);
      const isAgreed =
        whole.hasRest && agreed && isDeepStrictEqual(describeHold(whole), describeHold(agreed));
      return isAgreed ? reverse(folders, direction, origin.run, true) : whole;
    });
    const result = await this.tell(reversing, (done) => [
      [origin],
      tellOfReversal(direction, done),
    ]);
    this.setBlocked(result.isBlocked ? { ...result, direction, run: origin.run } : undefined);
    if (result.isBlocked) this.conversations.reveal();
    else listener?.notice(describeOutcome(direction, result));
    // The panel may be closed, and a failure must not go unseen.
    const failures = result.obstacles.filter(
      ({ place }) => !agreed?.obstacles.some((known) => known.place.real === place.real),
    );
    if (!result.isBlocked && failures.length > 0)
      void vscode.window.showWarningMessage(
        describeOutcome(direction, { reports: [], obstacles: failures }),
      );
    await this.refresh();
  }

  preview(preview: Preview): Promise<void> {
    return this.diffs.showPreview(preview);
  }

  closePreviews(): void {
    this.diffs.closePreviews();
  }

  dispose(): void {
    this.resources.dispose();
  }

  private inJournals<T>(work: (folders: TrackedFolder[]) => Promise<T>): Promise<T> {
    return this.journals.open(openFiles(), work);
  }

  private setBlocked(blocked: Review['blocked']) {
    if (blocked === this.blocked) return;
    this.blocked = blocked;
    this.lastBlockedRun = blocked?.run ?? this.lastBlockedRun;
    this.changed.fire();
  }

  private async follow({ files }: vscode.FileRenameEvent) {
    const moves = files
      .filter(({ newUri }) => !isOwnMove(newUri))
      .map(({ oldUri, newUri }) => ({ from: oldUri.fsPath, to: newUri.fsPath }));
    if (moves.length === 0) return;
    await this.inJournals(async (folders) => {
      for (const folder of folders) await followMoves(folder, openFiles().reader, moves);
    });
    await this.refresh();
  }

  private async act(action: 'keep' | 'reject', selecting: Promise<Selection | undefined>) {
    const selection = await selecting;
    if (!selection) return;
    if (action === 'keep') {
      const before = this.overview.pending;
      await this.inJournals((folders) => keep(folders, selection));
      for (const { place, text } of before)
        if (!selection.hunk && (selection.real ?? place.real) === place.real)
          this.diffs.updateBaseline(place, text);
      return this.refresh();
    }
    const rejecting = this.inJournals((folders) => reject(folders, selection));
    const result = await this.tell(rejecting, (done) => [done.origins, tellOfRejection(done)]);
    const { reports, obstacles } = result;
    if (obstacles.length > 0) {
      void vscode.window.showWarningMessage(describeOutcome('reject', { reports: [], obstacles }));
      await this.compare(obstacles);
    } else if (reports.length === 0) {
      void vscode.window.showWarningMessage(
        l10n.t('Nothing was rejected: those changes have been kept or altered since.'),
      );
    }
    if (obstacles.length > 0 || reports.some(({ outcome }) => outcome === 'unsaved'))
      for (const listener of this.findListeners(result.origins))
        listener.notice(describeOutcome('reject', result));
    await this.refresh();
  }

  private tell<T>(work: Promise<T>, describe: (done: T) => [Origin[], News | undefined]) {
    const telling = work.then((done) => {
      const [origins, news] = describe(done);
      if (news)
        for (const listener of this.findListeners(origins)) listener.tell(news.text, news.label);
      return done;
    });
    this.told = telling.catch(() => undefined);
    return telling;
  }

  private findListeners(origins: Origin[]) {
    const distinct = new Map(origins.map((origin) => [origin.run, origin]));
    const all = new Set([...distinct.values()].map((origin) => this.conversations.find(origin)));
    return [...all].flatMap((listener) => (listener && !listener.elsewhere ? listener : []));
  }

  private async compare(obstacles: Obstacle[] = []) {
    const conflicts = obstacles.filter(({ proposal }) => proposal !== undefined);
    for (const { place, proposal = '' } of conflicts.slice(0, MAX_CONFLICT_TABS))
      await this.diffs.showConflict(place, proposal, existsSync(place.real));
  }

  private async selectPath(path: string | undefined): Promise<Selection | undefined> {
    if (path === undefined) return {};
    await this.refresh();
    const file = this.overview.pending.find(({ place }) => place.shown === path);
    // A path that is no longer pending selects nothing.
    return { real: file?.place.real ?? path };
  }

  private async selectFile(uri?: vscode.Uri): Promise<Selection | undefined> {
    await this.refresh();
    const file = findPending(this.overview.pending, uri);
    return file && { real: file.place.real };
  }

  private async selectHunk(uri?: vscode.Uri, given?: Hunk): Promise<Selection | undefined> {
    await this.refresh();
    const file = findPending(this.overview.pending, uri);
    const hunk = file && (given ?? hunkAtCursor(file));
    if (file && hunk) return { real: file.place.real, hunk };
    return void inform(l10n.t('The cursor is not in a change.'));
  }
}

function describeHold({ obstacles, warnings }: Reversal): string[] {
  return [...obstacles.map(({ place }) => place.real), ...warnings];
}

function inform(message: string): void {
  void vscode.window.showInformationMessage(message);
}
