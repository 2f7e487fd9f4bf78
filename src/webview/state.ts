import {
  endedEarly,
  getTypedText,
  type Entry,
  type Message,
  type Offers,
  type Question,
  type Status,
  type ToPanel,
  type Update,
} from '../protocol';
import { EMPTY_DRAFT, reduceDraft, type DraftAction, type DraftState } from './composer/draft';
import {
  FOLLOWING_ENTRIES,
  withEarlier,
  withLater,
  withoutNewest,
  withoutOldest,
  type LogWindow,
} from './transcript/log-window';
import { callKey, MAIN, readReply, type IndexedEntry, type ReplyRow } from './transcript/rows';
import { describeEnd } from './ui/labels';

export const OUTPUT_CHARS = 20_000;
const RECALLED_MESSAGES = 50;
const ANNOUNCEMENTS = 3;

export interface RunningCall {
  since: number;
  output: string;
}

export type Announcement = { id: string } & (
  { text: string; isMarkdown: boolean } | { question: Question }
);

export interface PanelState extends LogWindow {
  conversation?: string;
  status?: Status;
  following: boolean;
  /** The latest run failed or paused while the user was reading further up. */
  endedUnseen: boolean;
  /** The replies being written, by thread. */
  replies: Record<string, ReplyRow>;
  /** By `callKey`. */
  calls: Record<string, RunningCall>;
  draft: DraftState;
  offers: Offers;
  /** What the user has said, oldest first. */
  said: string[];
  /** The latest reply of this run, to be read out when it ends. */
  answer: string;
  announcements: Announcement[];
  history: boolean;
  /** How often the host has asked for the input to take focus. */
  focusRequests: number;
}

export type Action =
  ToPanel | DraftAction | { type: 'follow'; following: boolean } | { type: 'closeHistory' };

export type Dispatch = (action: Action) => void;

const emptyTranscript = {
  entries: [],
  later: false,
  following: true,
  endedUnseen: false,
  replies: {},
  calls: {},
  said: [],
  answer: '',
} satisfies Partial<PanelState>;

export const initial: PanelState = {
  ...emptyTranscript,
  earlier: false,
  draft: EMPTY_DRAFT,
  offers: {},
  announcements: [],
  history: false,
  focusRequests: 0,
};

export function reduce(state: PanelState, action: Action): PanelState {
  switch (action.type) {
    case 'show': {
      const { conversation, earlier, firstRun, updates } = action;
      const history = state.history && conversation === (state.conversation ?? conversation);
      const blank = { ...state, ...emptyTranscript, conversation, earlier, firstRun, history };
      return { ...withUpdates(blank, updates), announcements: state.announcements };
    }
    case 'updates':
      return withUpdates(state, action.updates);
    case 'earlier':
      return withEarlier(state, action);
    case 'later':
      return withLater(state, action.updates, action.later);
    case 'status': {
      const [question] = action.status.questions;
      const next = { ...state, status: action.status };
      if (!question || question.id === state.status?.questions[0]?.id) return next;
      return announce(next, { id: question.id, question: question.question });
    }
    case 'attach':
      return { ...state, draft: reduceDraft(state.draft, action), history: false };
    case 'draft':
    case 'draftSaved':
    case 'rescue':
    case 'type':
    case 'suggest':
    case 'detach':
    case 'refuse':
    case 'sending':
    case 'sent':
      return { ...state, draft: reduceDraft(state.draft, action) };
    case 'follow':
      return {
        ...state,
        following: action.following,
        endedUnseen: state.endedUnseen && !action.following,
      };
    case 'offers':
      return { ...state, offers: action.offers };
    case 'openHistory':
      return { ...state, history: true };
    case 'focus':
      return { ...state, history: false, focusRequests: state.focusRequests + 1 };
    case 'closeHistory':
      return { ...state, history: false };
    // Whoever needs these listens for them.

    case 'mentions':
    case 'citations':
    case 'citationPreview':
    case 'history':
      return state;
  }
}

function announce(state: PanelState, announcement: Announcement): PanelState {
  const others = state.announcements.filter((old) => old.id !== announcement.id);
  return { ...state, announcements: [...others, announcement].slice(-ANNOUNCEMENTS) };
}

function withUpdates(state: PanelState, updates: Update[]): PanelState {
  const next = updates.reduce(
    (now, update) => ('live' in update ? withLive(now, update) : withEntry(now, update)),
    state,
  );
  if (next.entries === state.entries) return next;
  return next.following ? withoutOldest(next, FOLLOWING_ENTRIES) : withoutNewest(next);
}

function withEntry(state: PanelState, update: IndexedEntry): PanelState {
  const { index, entry } = update;
  if (index <= (state.entries.at(-1)?.index ?? -1)) return state;
  const isReply = entry.type === 'message' && entry.message.role === 'assistant';
  const key = isReply ? state.replies[entry.thread ?? MAIN]?.key : undefined;
  const entries = state.later ? state.entries : [...state.entries, { ...update, key }];
  return settle({ ...state, entries }, entry);
}

/** Lets a stored entry take the place of what was live. */
function settle(state: PanelState, entry: Entry): PanelState {
  if (entry.type === 'message') return settleMessage(state, entry.message, entry.thread);
  if (entry.type === 'run') return { ...state, endedUnseen: false };
  if (entry.type !== 'end') return state;
  if (entry.thread) return { ...state, replies: omit(state.replies, entry.thread) };
  const isMarkdown = entry.outcome === 'done';
  const spoken = {
    id: `end ${entry.at}`,
    text: isMarkdown ? state.answer : describeEnd(entry),
    isMarkdown,
  };
  const endedUnseen = !state.following && endedEarly(entry);
  return announce({ ...state, replies: {}, calls: {}, answer: '', endedUnseen }, spoken);
}

function settleMessage(state: PanelState, message: Message, thread = MAIN): PanelState {
  if (message.role === 'assistant') {
    const answer = thread === MAIN ? readReply(message).text : state.answer;
    return { ...state, replies: omit(state.replies, thread), answer };
  }
  const [first] = message.blocks;
  if (first?.type === 'tool_result') {
    return { ...state, calls: omit(state.calls, callKey(thread, first.callId)) };
  }
  const text = getTypedText(message);
  if (!text || thread !== MAIN) return state;
  const said = [...state.said.filter((old) => old !== text), text];
  return { ...state, said: said.slice(-RECALLED_MESSAGES) };
}

function withLive(state: PanelState, update: Extract<Update, { live: unknown }>): PanelState {
  const { live, at, thread = MAIN } = update;
  const open = state.replies[thread];
  const key = open?.key ?? `${state.entries.at(-1)?.index} ${at}`;
  const blank: ReplyRow = { kind: 'reply', key, text: '', thinking: '', calls: [] };
  const writing = (reply: ReplyRow) => ({
    ...state,
    replies: { ...state.replies, [thread]: reply },
  });
  switch (live.type) {
    case 'step':
      return writing(blank);
    case 'text':
    case 'thinking': {
      const reply = open ?? blank;
      return writing({ ...reply, retry: undefined, [live.type]: reply[live.type] + live.text });
    }
    case 'retry':
      return writing({ ...blank, retry: { ...live, until: at + live.delayMs } });
    case 'silence':
      return open ? writing({ ...open, silentSince: live.ms ? at - live.ms : undefined }) : state;
    case 'tool_start': {
      const call = { since: at, output: '' };
      return { ...state, calls: { ...state.calls, [callKey(thread, live.call.id)]: call } };
    }
    case 'tool_output': {
      const id = callKey(thread, live.callId);
      const { since = at, output = '' } = state.calls[id] ?? {};
      const call = { since, output: (output + live.text).slice(-OUTPUT_CHARS) };
      return { ...state, calls: { ...state.calls, [id]: call } };
    }
    case 'error':
      return { ...state, replies: omit(state.replies, thread) };
    case 'tool_end':
      return state;
  }
}

function omit<T>(record: Record<string, T>, key: string): Record<string, T> {
  const { [key]: dropped, ...rest } = record;
  return dropped ? rest : record;
}
