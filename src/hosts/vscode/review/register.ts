import * as vscode from 'vscode';
import type { Project } from '../../../app/project';
import { listOwners } from '../../../app/review/owners';
import type { Direction } from '../../../changes/changes';
import { registerCommands } from '../commands/register';
import { listen } from '../listen';
import type { ActiveConversation } from '../panel/active-conversation';
import { clearUndoHistory } from './clear-history';
import type { EditorReview } from './editor-review';

/** Adds the review's commands, and keeps it up to date. */
export function registerReview(
  project: Project,
  editorReview: EditorReview,
  active: ActiveConversation,
): vscode.Disposable {
  const { review, conversations } = project;
  /** The user has opened a conversation since the last change, and so means that one. */
  let prefersShown = false;
  /** The latest changes may be from before New Chat, or from another extension's run. */
  const reverseLatest = async (direction: Direction) => {
    const latest = await review.findLatest(direction, prefersShown ? active.current : undefined);
    const [owner] = listOwners(conversations, latest ? [latest] : [], active.current);
    if (owner && owner !== active.current) active.switchTo(owner);
    editorReview.show(await review.reverse(direction, { run: latest?.run, from: active.current }));
  };
  void review.refresh();
  return vscode.Disposable.from(
    editorReview,
    registerCommands({
      reviewChanges: () => editorReview.open(),
      undoRun: () => reverseLatest('undo'),
      redoRun: () => reverseLatest('redo'),
      clearUndoHistory: () => clearUndoHistory(review),
    }),
    listen(review.changes, 'written', (by) => by === 'run' && (prefersShown = false)),
    active.onDidSwitch(() => (prefersShown = true)),
    active.onDidEndRun(() => review.refresh()),
    listen(project, 'change', () => {
      if (conversations.waiting.length === 0) editorReview.diffs.closePreviews();
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(() => review.refresh()),
    vscode.window.onDidEndTerminalShellExecution(() => review.refresh()),
    // Another window may have kept or rejected changes.
    vscode.window.onDidChangeWindowState(({ focused }) => focused && review.refresh()),
  );
}
