import * as vscode from 'vscode';
import { getDetails } from '../../conversation/log/totals';
import type { Questions } from '../../conversation/questions';
import type { ConversationStore } from '../../conversation/store/store';
import { registerCommands } from '../commands/register';
import type { ActiveConversation } from '../panel/active-conversation';
import { Review } from './review';

export function createReview(active: ActiveConversation): Review {
  return new Review(() => {
    const { current } = active;
    return {
      journal: current.journal,
      running: current.running,
      elsewhere: current.log.elsewhere,
      tell: (news) => current.tell(news),
      notice: (text) => current.notice(text),
    };
  });
}

/** Adds the review's commands, and keeps it up to date. */
export function registerReview(
  review: Review,
  active: ActiveConversation,
  services: {
    conversations: ConversationStore;
    questions: Questions;
    onDidChange: vscode.Event<void>;
  },
): vscode.Disposable {
  const { conversations, questions } = services;
  /** The id of the conversation that edited last, until the user opens another that can undo. */
  let lastEditor: string | undefined;
  conversations.on('opened', (conversation) =>
    conversation.on('update', (update) => {
      if ('entry' in update && getDetails(update.entry)?.kind === 'edit')
        lastEditor = conversation.log.id;
    }),
  );
  /** The latest edits may be from before New Chat, or from another extension's run. */
  const inLatest = (act: () => Promise<void>) => () => {
    const editor = lastEditor && conversations.open(lastEditor);
    // A deleted conversation opens empty.
    if (editor && editor !== active.current && editor.state.title) active.switchTo(editor);
    return act();
  };
  return vscode.Disposable.from(
    review,
    registerCommands({
      reviewChanges: inLatest(() => review.open()),
      undoRun: inLatest(() => review.undo()),
      redoRun: inLatest(() => review.redo()),
    }),
    active.onDidSwitch(() => {
      const { log, journal } = active.current;
      if (log.id !== lastEditor && journal.exists) lastEditor = undefined;
    }),
    active.onDidUpdate(
      (update) => 'entry' in update && getDetails(update.entry) && review.refresh(),
    ),
    active.onDidEndRun(() => review.refresh()),
    services.onDidChange(() => questions.waiting.length === 0 && review.closePreviews()),
    // Keeping changes in another window leaves no trace in the log.
    vscode.window.onDidChangeWindowState(({ focused }) => focused && review.refresh()),
  );
}
