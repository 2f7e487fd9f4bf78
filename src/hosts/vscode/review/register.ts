import * as vscode from 'vscode';
import type { Origin } from '../../../changes/journal/entries';
import type { Journals } from '../../../changes/journals';
import type { Direction } from '../../../changes/undo';
import type { Conversation } from '../../../conversation/conversation';
import type { Questions } from '../../../conversation/questions';
import type { ConversationStore } from '../../../conversation/store/store';
import { registerCommands } from '../commands/register';
import type { ActiveConversation } from '../panel/active-conversation';
import type { Listener } from './listeners';
import { Review } from './review';

interface Services {
  journals: Journals;
  conversations: ConversationStore;
  questions: Questions;
  onDidChange: vscode.Event<void>;
}

export function createReview(
  active: ActiveConversation,
  services: Services,
  reveal: () => void,
): Review {
  const listeners = new WeakMap<Conversation, Listener>();
  return new Review(services.journals, {
    listShownRuns: () => listRuns(active.current),
    find(origin) {
      const conversation = findConversation(active, services, origin);
      if (!conversation) return undefined;
      const listener = listeners.get(conversation) ?? createListener(conversation);
      listeners.set(conversation, listener);
      return listener;
    },
    reveal,
  });
}

/** Adds the review's commands, and keeps it up to date. */
export function registerReview(
  review: Review,
  active: ActiveConversation,
  services: Services,
): vscode.Disposable {
  const { journals, questions } = services;
  /** The user has opened a conversation since the last change, and so means that one. */
  let prefersShown = false;
  journals.on('done', ({ by }) => (by === 'edit' || by === 'command') && (prefersShown = false));
  /** The latest changes may be from before New Chat, or from another extension's run. */
  const reverseLatest = async (direction: Direction) => {
    const runs = await review.listRuns(direction);
    const shown = new Set(listRuns(active.current));
    const isShown = ({ run, conversation }: Origin) =>
      shown.has(run) || conversation === active.current.log.id;
    const latest = (prefersShown ? runs.findLast(isShown) : undefined) ?? runs.at(-1);
    const conversation = latest && findConversation(active, services, latest);
    if (conversation && conversation !== active.current) active.switchTo(conversation);
    return review.reverse(direction, latest?.run);
  };
  // Without a journal, this touches no workspace file.
  void review.refresh();
  return vscode.Disposable.from(
    review,
    registerCommands({
      reviewChanges: () => review.open(),
      undoRun: () => reverseLatest('undo'),
      redoRun: () => reverseLatest('redo'),
    }),
    active.onDidSwitch(() => (prefersShown = true)),
    active.onDidEndRun(() => review.refresh()),
    services.onDidChange(() => questions.waiting.length === 0 && review.closePreviews()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => review.refresh()),
    // Another window may have kept or rejected changes.
    vscode.window.onDidChangeWindowState(({ focused }) => focused && review.refresh()),
  );
}

function listRuns({ log }: Conversation): string[] {
  return log.entries.flatMap((entry) => (entry.type === 'run' && !entry.thread ? entry.id : []));
}

function findConversation({ current }: ActiveConversation, services: Services, origin: Origin) {
  const own = origin.conversation ? services.conversations.open(origin.conversation) : undefined;
  if (own?.running || own?.log.elsewhere) return own;
  // A fork goes on with the files as the original left them, even after runs that it left out.
  const [header] = current.log.entries;
  const isFork = header?.type === 'header' && header.forkOf === origin.conversation;
  if (isFork || listRuns(current).includes(origin.run)) return current;
  // A deleted conversation opens empty.
  return own?.state.title ? own : undefined;
}

function createListener(conversation: Conversation): Listener {
  return {
    tell: (news, label) => conversation.tell(news, label),
    notice: (text) => conversation.notice(text),
    get running() {
      return conversation.running;
    },
    get elsewhere() {
      return conversation.log.elsewhere;
    },
  };
}
