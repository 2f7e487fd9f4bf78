import type { ReviewRequest, ReviewStatus } from '../changes/summary';
import type { Answer } from '../common/question';
import type { Entry, Mode } from '../conversation/log/entry';
import type { Attachment, Draft, Revision, StoredDraft } from '../conversation/store/draft';
import type { HistoryItem } from '../conversation/store/history';
import type { QueuedMessage, Update } from '../conversation/updates';
import type { Usage } from '../kernel/message';
import type { Effort } from '../providers/profile';
import type { Fix } from '../providers/transport/errors';
import type { UserAnswer } from '../tools/ask-user';
import type { Question } from '../tools/details';
import type { JobEnd, JobStatus } from '../tools/shell/details';
import type { Task } from '../tools/update-tasks';
import type { CitationReply, CitationRequest } from '../citations/types';

export type {
  Answer,
  Attachment,
  Draft,
  Effort,
  Entry,
  Fix,
  HistoryItem,
  Mode,
  Question,
  Revision,
  StoredDraft,
  Update,
  Usage,
};
export type * from '../changes/summary';
export type { EditDetails, EditQuestion } from '../changes/change';
export type { FileDiff } from '../changes/file-diff';
export type { Effects } from '../conversation/log/entry';
export type { EntryUpdate } from '../conversation/updates';
export type { Block, Message, ToolCall, ToolResult } from '../kernel/message';
export type { FolderMap } from '../map/folder-map';
export type { Compaction } from '../memory/compaction/strategy';
export type { ToolDetails, ToolQuestion } from '../tools/details';
export type * from '../tools/shell/details';
export * from '../conversation/verdict';
export { getTypedText } from '../memory/news';
export type { QueuedMessage, Task, UserAnswer };
export type { AnswerDetails, UserQuestion } from '../tools/ask-user';
export type { TasksDetails } from '../tools/update-tasks';
export type { SearchDetails } from '../tools/read/details';
export type { CallTitle } from '../tools/details';

/** A part of the log. */
export interface Page {
  updates: Update[];
  /** There is more before it. */
  earlier: boolean;
  /** The last run that began before it. */
  firstRun?: string;
}

/** All that the panel shows and the log does not hold. Always sent whole. */
export interface Status extends ReviewStatus {
  title: string;
  running: boolean;
  compacting: boolean;
  /** Another window is running this conversation, so it can only be read or forked. */
  elsewhere: boolean;
  trusted: boolean;
  mode: Mode;
  /** Unset for the default agent; otherwise `auto` or a name from `agents`. */
  agent?: string;
  agents: { name: string; description: string }[];
  /** What `/` offers. Each is sent as ordinary text that starts with `/name`. */
  slashes: { name: string; description: string; kind: 'command' | 'agent' | 'skill' }[];
  profiles: string[];
  /** Unset until a model is chosen. With `isAgents`, the chosen agent names it. */
  model?: { profile: string; id: string; effort?: Effort; vision?: boolean; isAgents?: boolean };
  context?: { used: number; window: number };
  /** The whole conversation's. */
  usage?: Usage;
  questions: { id: string; question: Question; callId?: string }[];
  queue: QueuedMessage[];
  tasks: Task[];
  /** Set while there is one to implement. */
  plan?: string;
  /** The ids of all conversations that this window is running. */
  runningChats: string[];
  jobs: JobStatus[];
  /** How the background jobs of this conversation ended, by their ids. */
  jobEnds: Record<string, JobEnd>;
  /** Faults that do not stop the chat, such as a dead MCP server or a bad agent file. */
  warnings: string[];
  sendKey: 'enter' | 'ctrlEnter';
}

/** A chip that the host proposes. */
export interface Offer {
  id: string;
  label: string;
}

export interface Offers {
  /** Goes with the next message unless it is removed. */
  editor?: Offer;
  /** A command that failed. It goes only if it is picked. */
  terminal?: Offer;
}

export type ToPanel =
  /** Replaces the transcript with the newest entries, and what is streaming after them. */
  | ({ type: 'show'; conversation: string } & Page)
  | { type: 'updates'; updates: Update[] }
  /** Answers `earlier`, with entries that go before those shown. */
  | ({ type: 'earlier' } & Page)
  /** Answers `later`, with entries that go after those shown. */
  | { type: 'later'; updates: Update[]; later: boolean }
  | { type: 'status'; status: Status }
  /** Replaces the input: on opening a conversation, and when a message is taken up for editing. */
  | { type: 'draft'; draft: StoredDraft; writer: string }
  /** Answers `draft`, once this revision is on disk. */
  | { type: 'draftSaved'; revision: Revision }
  /** Answers `send`. Without an error the message is stored, and the input may forget it. */
  | { type: 'sent'; error?: string }
  | { type: 'attach'; attachments: Attachment[] }
  | { type: 'offers'; offers: Offers }
  | { type: 'focus' }
  | { type: 'mentions'; query: string; items: { attachment: Attachment; detail: string }[] }
  | CitationReply
  | { type: 'openHistory' }
  | { type: 'history'; query: string; items: HistoryItem[] };

export type FromPanel =
  | { type: 'ready' }
  /** Asks for `show` again, after paging back has dropped the newest rows. */
  | { type: 'latest' }
  | { type: 'earlier'; before: number }
  | { type: 'later'; after: number }
  | { type: 'draft'; draft: Required<StoredDraft> }
  /** During a run the message is queued. */
  | { type: 'send'; draft: Draft }
  | { type: 'stop' }
  /** Sends again the requests whose model has gone silent. */
  | { type: 'retrySilent' }
  /** Both Retry and Continue. It also sends what is queued. */
  | { type: 'resume' }
  | { type: 'answer'; id: string; answer: UserAnswer }
  | { type: 'previewEdit'; id: string; path: string }
  /** Without text, removes the message from the queue. */
  | { type: 'editQueued'; id: string; text?: string }
  /** Keeps a queued message back while it is edited. Without an id, lets it go. */
  | { type: 'holdQueued'; id?: string }
  | { type: 'editPlan'; text: string }
  | { type: 'implement' }
  | { type: 'removeEditorContext'; id: string }
  | { type: 'attachTerminal' | 'dismissTerminal' }
  /** From a user message, the fork ends before it and it becomes the draft. Else after the entry. */
  | { type: 'fork'; index?: number }
  | { type: 'choose'; mode: Mode; agent?: string }
  | { type: 'chooseProfile'; name: string }
  | { type: 'chooseEffort'; effort?: Effort }
  | {
      type: 'command';
      name: Fix | 'newChat' | 'analyzeFolder' | 'showMap' | 'compact' | 'editNotes';
    }
  | { type: 'inspect'; index: number }
  | { type: 'findMentions'; query: string }
  /** URIs of files or folders that were dropped on the panel. */
  | { type: 'drop'; uris: string[] }
  | CitationRequest
  | { type: 'showMap'; folder: string }
  | { type: 'copy' | 'insert' | 'saveMarkdown'; text: string }
  | ReviewRequest
  | { type: 'stopJob'; id: string }
  /** With `elsewhere`, in the other workspaces. */
  | { type: 'searchHistory'; query: string; elsewhere?: boolean }
  | { type: 'openChat' | 'deleteChat' | 'exportChat'; id: string }
  | { type: 'renameChat'; id: string; title: string };

/** The id of the last run that begins among `entries`, subagents aside. */
export function findLastRun(entries: Entry[]): string | undefined {
  const last = entries.findLast((entry) => entry.type === 'run' && !entry.thread);
  return last?.type === 'run' ? last.id : undefined;
}

/** The work is not done, and the user did not ask for that. */
export function endedEarly({ outcome }: Extract<Entry, { type: 'end' }>): boolean {
  return outcome !== 'done' && outcome !== 'stopped';
}
