import type { Entry, Mode } from './conversation/entry';
import type { RunEvent } from './kernel/events';
import type { ImageBlock, Usage } from './kernel/message';
import type { Fix } from './providers/errors';
import type { Effort } from './providers/profile';
import type { Answer, Question } from './workspace/question';

export type { Effects, Entry, Mode } from './conversation/entry';
export type { Block, Message, ToolCall, ToolResult, Usage } from './kernel/message';
export type { Compaction } from './memory/strategy';
export type { Fix } from './providers/errors';
export type { Effort } from './providers/profile';
export type { ToolDetails } from './tools/details';
export type { FolderMap } from './workspace/folder-map';
export type { Answer, FileDiff, Question } from './workspace/question';

/** A chip in the input. */
export type Attachment = { id: string; label: string } & (
  | { kind: 'file' | 'folder'; uri: string }
  | { kind: 'symbol'; uri: string; startLine: number; endLine: number }
  | { kind: 'problems' }
  | { kind: 'selection' | 'paste'; text: string }
  | ({ kind: 'image' } & Pick<ImageBlock, 'mediaType' | 'base64'>)
);

export interface Draft {
  text: string;
  attachments: Attachment[];
}

/** `index` is the entry's place in the log. Live events are never stored. */
export type Update =
  { index: number; entry: Entry } | { live: RunEvent; at: number; thread?: string };

/** A part of the log. */
export interface Page {
  updates: Update[];
  /** There is more before it. */
  earlier: boolean;
  /** The last run that began before it. */
  firstRun?: string;
}

/** All that the panel shows and the log does not hold. Always sent whole. */
export interface Status {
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
  queue: { id: string; text: string }[];
  /** The agent's edits that have been neither kept nor rejected. */
  changes: { path: string; added: number; removed: number }[];
  /** The ids of the runs that were undone and can be redone. */
  undone: string[];
  /** The ids of the runs that the journal has dropped for room. */
  expired: string[];
  /** The ids of all conversations that this window is running. */
  runningChats: string[];
  jobs: { id: string; command: string; startedAt: number }[];
  /** Faults that do not stop the chat, such as a dead MCP server or a bad agent file. */
  warnings: string[];
  sendKey: 'enter' | 'ctrlEnter';
}

export interface HistoryItem {
  id: string;
  title: string;
  updatedAt: number;
  /** The text around a search hit. */
  excerpt?: string;
  /** Why it cannot be opened. */
  problem?: string;
}

export type ToPanel =
  /** The code for Markdown, before the first updates, for a page that started without it. */
  | { type: 'formatter'; script: string }
  /** Replaces the transcript with the newest entries, and what is streaming after them. */
  | ({ type: 'show'; conversation: string } & Page)
  | { type: 'updates'; updates: Update[] }
  /** Answers `earlier`, with entries that go before those shown. */
  | ({ type: 'earlier' } & Page)
  /** Answers `later`, with entries that go after those shown. */
  | { type: 'later'; updates: Update[]; later: boolean }
  | { type: 'status'; status: Status }
  /** Replaces the input: on opening a conversation, and when a message is taken up for editing. */
  | { type: 'draft'; draft: Draft }
  /** Answers `draft`, once this text is on disk. */
  | { type: 'draftSaved'; text: string }
  /** Answers `send`. Without an error the message is stored, and the input may forget it. */
  | { type: 'sent'; error?: string }
  | { type: 'attach'; attachments: Attachment[] }
  | { type: 'focus' }
  | { type: 'mentions'; query: string; items: { attachment: Attachment; detail: string }[] }
  | { type: 'citations'; exists: Record<string, boolean> }
  | { type: 'openHistory' }
  | { type: 'history'; query: string; items: HistoryItem[] };

export type FromPanel =
  | { type: 'ready'; hasFormatter: boolean }
  /** Asks for `show` again, after paging back has dropped the newest rows. */
  | { type: 'latest' }
  | { type: 'earlier'; before: number }
  | { type: 'later'; after: number }
  | { type: 'draft'; draft: Draft }
  /** During a run the message is queued. */
  | { type: 'send'; draft: Draft }
  | { type: 'stop' }
  /** Both Retry and Continue. It also sends what is queued. */
  | { type: 'resume' }
  | { type: 'answer'; id: string; answer: Answer }
  | { type: 'previewEdit'; id: string; path: string }
  /** Without text, removes the message from the queue. */
  | { type: 'editQueued'; id: string; text?: string }
  /** From a user message, the fork ends before it and it becomes the draft. Else after the entry. */
  | { type: 'fork'; index?: number }
  | { type: 'choose'; mode: Mode; agent?: string }
  | { type: 'chooseProfile'; name: string }
  | { type: 'chooseEffort'; effort?: Effort }
  | { type: 'command'; name: Fix | 'newChat' | 'analyzeFolder' | 'compact' | 'editNotes' }
  | { type: 'inspect'; index: number }
  | { type: 'findMentions'; query: string }
  /** URIs of files or folders that were dropped on the panel. */
  | { type: 'drop'; uris: string[] }
  /** Each is `path:line` or `path:line-line`. */
  | { type: 'checkCitations'; citations: string[] }
  /** Takes a citation, or a path alone. */
  | { type: 'open'; citation: string }
  | { type: 'copy' | 'insert' | 'saveMarkdown'; text: string }
  /** Without a path, acts on every changed file. */
  | { type: 'review'; action: 'open' | 'keep' | 'reject'; path?: string }
  | { type: 'undo' | 'redo'; run: string }
  | { type: 'stopJob'; id: string }
  | { type: 'searchHistory'; query: string }
  | { type: 'openChat' | 'deleteChat' | 'exportChat'; id: string }
  | { type: 'renameChat'; id: string; title: string };

/** Only a transcript holds Markdown, so an empty conversation opens without the code for it. */
export function needsFormatter(message: ToPanel): boolean {
  return 'updates' in message && message.updates.length > 0;
}

/** The id of the last run that begins among `entries`, subagents aside. */
export function lastRunIn(entries: Entry[]): string | undefined {
  const last = entries.findLast((entry) => entry.type === 'run' && !entry.thread);
  return last?.type === 'run' ? last.id : undefined;
}

/** The work is not done, and the user did not ask for that. */
export function endedEarly({ outcome }: Extract<Entry, { type: 'end' }>): boolean {
  return outcome !== 'done' && outcome !== 'stopped';
}
