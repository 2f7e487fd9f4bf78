import { existsSync } from 'node:fs';
import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Outcome, Review } from '../../../app/review/review';
import type { Hunk, Obstacle, Selection } from '../../../changes/changes';
import type { Conversation } from '../../../conversation/conversation';
import type { ReviewRequest } from '../../../protocol';
import { withErrorsShown } from '../commands/register';
import { isOwnMove } from '../editor/moves';
import { listen } from '../listen';
import { findPending, goToHunk, hunkAtCursor } from './cursor';
import { DiffViews } from './diff-views';
import { HunkMarks } from './hunk-marks';

const MAX_CONFLICT_TABS = 5;

interface Panel {
  getShown(): Conversation;
  switchTo(conversation: Conversation): void;
  /** Brings it into view, where a question waits. */
  reveal(): void;
}

/** The review in the editor: marks and commands in files, and diff views. */
export class EditorReview implements vscode.Disposable {
  readonly diffs: DiffViews;
  private marks?: HunkMarks;
  /** By the editor's paths. */
  private watched = new Set<string>();
  private readonly resources: vscode.Disposable;

  /** With another `prefix` for its commands, a second one can live beside the extension's own. */
  constructor(
    private readonly review: Review,
    private readonly panel: Panel,
    private readonly prefix = 'loupe',
  ) {
    this.diffs = new DiffViews(`${prefix}-review`);
    const step = (by: 1 | -1) => review.refresh().then(() => goToHunk(review.status.pending, by));
    const commands: Record<string, (uri?: vscode.Uri, hunk?: Hunk) => unknown> = {
      keepHunk: async (uri, hunk) => this.keep(await this.selectHunk(uri, hunk)),
      rejectHunk: async (uri, hunk) => this.reject(await this.selectHunk(uri, hunk)),
      keepFile: async (uri) => this.keep(await this.selectFile(uri)),
      rejectFile: async (uri) => this.reject(await this.selectFile(uri)),
      nextHunk: () => step(1),
      previousHunk: () => step(-1),
    };
    this.resources = vscode.Disposable.from(
      this.diffs,
      listen(review, 'change', () => this.draw()),
      vscode.workspace.onDidRenameFiles(withErrorsShown((event) => this.follow(event))),
      ...Object.entries(commands).map(([name, run]) =>
        vscode.commands.registerCommand(`${prefix}.${name}`, withErrorsShown(run)),
      ),
    );
  }

  async handle(request: ReviewRequest): Promise<void> {
    const { review } = this;
    const from = this.panel.getShown();
    switch (request.type) {
      case 'undo':
      case 'redo':
        return this.show(await review.reverse(request.type, { run: request.run, from }));
      case 'agree':
        return this.show(await review.agree(request.id, request));
      case 'goBack':
        return this.show(await review.goBack(from, request.index));
      case 'undoLeftOut':
        return this.show(await review.reverseLeftOut('undo', from));
      case 'redoLeftOut':
        return this.show(await review.reverseLeftOut('redo', from));
      case 'review':
        return this.act(request);
    }
  }

  show(outcome: Outcome | undefined): void {
    if (outcome?.isBlocked) this.panel.reveal();
    if (outcome?.next) this.panel.switchTo(outcome.next);
  }

  private async act(request: ReviewRequest & { type: 'review' }): Promise<void> {
    const { review } = this;
    const { action, path } = request;
    switch (action) {
      case 'open':
        return this.open(path);
      case 'keep':
      case 'reject':
        return this[action](await review.select(path));
      case 'compare':
        return this.compare(
          review.blocked?.plan.obstacles.filter(({ place }) => place.shown === path),
        );
      case 'dismiss':
        return review.dismiss();
    }
  }

  /** Without a path, opens every changed file. */
  async open(path?: string): Promise<void> {
    await this.review.refresh();
    const { pending } = this.review.status;
    const files = pending.filter(({ place }) => (path ?? place.shown) === place.shown);
    if (files.length > 0) return this.diffs.showPending(files);
    void vscode.window.showInformationMessage(l10n.t('There are no changes to review.'));
  }

  dispose(): void {
    this.resources.dispose();
    this.marks?.dispose();
  }

  private async keep(selection?: Selection) {
    if (!selection) return;
    const { pending } = this.review.status;
    await this.review.keep(selection);
    for (const { place, text } of selection.hunk ? [] : pending)
      if ((selection.real ?? place.real) === place.real) this.diffs.updateBaseline(place, text);
  }

  private async reject(selection?: Selection) {
    if (!selection) return;
    const outcome = await this.review.reject(selection, this.panel.getShown());
    this.show(outcome);
    await this.compare(outcome.obstacles);
  }

  private draw() {
    const { review, prefix } = this;
    const { pending, watched } = review.status;
    const paths = watched.flatMap(({ path, real }) => [path, real]);
    this.watched = new Set(paths.map((path) => vscode.Uri.file(path).fsPath));
    for (const { place, baseline } of pending) this.diffs.updateBaseline(place, baseline);
    if (watched.length === 0) {
      this.marks?.dispose();
      this.marks = undefined;
      return;
    }
    this.marks ??= new HunkMarks({
      prefix,
      gitFolders: review.status.gitFolders,
      findPending: (uri) => findPending(review.status.pending, uri),
      isUnderReview: ({ scheme, fsPath }) => scheme === 'file' && this.watched.has(fsPath),
      onStale: () => void review.refresh(),
    });
    this.marks.draw();
  }

  private async follow({ files }: vscode.FileRenameEvent) {
    const moves = files
      .filter(({ newUri }) => !isOwnMove(newUri))
      .map(({ oldUri, newUri }) => ({ from: oldUri.fsPath, to: newUri.fsPath }));
    if (moves.length === 0) return;
    await this.review.changes.follow(moves);
    await this.review.refresh();
  }

  private async compare(obstacles: Obstacle[] = []) {
    const conflicts = obstacles.filter(({ proposal }) => proposal !== undefined);
    for (const { place, proposal = '' } of conflicts.slice(0, MAX_CONFLICT_TABS))
      await this.diffs.showConflict(place, proposal, existsSync(place.real));
  }

  private async selectFile(uri?: vscode.Uri): Promise<Selection | undefined> {
    await this.review.refresh();
    const file = findPending(this.review.status.pending, uri);
    return file && { real: file.place.real };
  }

  private async selectHunk(uri?: vscode.Uri, given?: Hunk): Promise<Selection | undefined> {
    await this.review.refresh();
    const file = findPending(this.review.status.pending, uri);
    const hunk = file && (given ?? hunkAtCursor(file));
    if (file && hunk) return { real: file.place.real, hunk };
    return void vscode.window.showInformationMessage(l10n.t('The cursor is not in a change.'));
  }
}
