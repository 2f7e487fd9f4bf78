import {
  endedEarly,
  type Attachment,
  type Draft,
  type Entry,
  type Message,
  type Status,
  type ToPanel,
  type Update,
} from '../protocol';
import { describeEnd, describeQuestion } from './labels';
import {
  FOLLOWING_ENTRIES,
  withEarlier,
  withLater,
  withoutNewest,
  withoutOldest,
  type LogWindow,
} from './log-window';
import { callKey, MAIN, replyOf, typedText, type Reply, type Stored } from './rows';

export const OUTPUT_CHARS = 20_000;
const RECALLED_MESSAGES = 50;
const ANNOUNCEMENTS = 3;

export interface RunningCall {
  since: number;
  output: string;
}

export interface Announcement {
  id: string;
  text: string;
  isMarkdown?: boolean;
}

export interface State extends LogWindow {
  conversation?: string;
  status?: Status;
  following: boolean;
  /** The latest run failed or paused while the user was reading further up. */
  endedUnseen: boolean;
  /** The replies being written, by thread. */
  replies: Record<string, Reply>;
  /** By `callKey`. */
  calls: Record<string, RunningCall>;
  draft: Draft;
  /** The draft as the host last gave it, which need not be sent back. */
  restored?: Draft;
  /** What an earlier page held in its input, and did not see stored. */
  rescued?: string;
  /** Posted, and not yet acknowledged. */
  sending?: Draft;
  inputError?: string;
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
  | ToPanel
  | { type: 'type' | 'suggest' | 'rescue'; text: string }
  | { type: 'detach'; id: string }
  | { type: 'refuse'; error: string }
  | { type: 'sending' }
  | { type: 'follow'; following: boolean }
  | { type: 'closeHistory' };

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
} satisfies Partial<State>;

export const initial: State = {
  ...emptyTranscript,
  earlier: false,
  draft: { text: '', attachments: [] },
  announcements: [],
  history: false,
  focusRequests: 0,
};

export function reduce(state: State, action: Action): State {
  const { draft } = state;
  const edited = (change: Partial<Draft>): State => ({
    ...state,
    draft: { ...draft, ...change },
    inputError: undefined,
  });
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
      return announce(next, { id: question.id, text: describeQuestion(question.question) });
    }
    case 'draft': {
      // What was typed while the panel loaded, or rescued, goes after the stored draft.
      const early = state.restored ? initial.draft : draft;
      const stored = action.draft.text;
      const text = isKnown(early.text, stored, state) ? stored : bothTexts(stored, early.text);
      const attachments = joined(action.draft.attachments, early.attachments);
      const merged = early === initial.draft ? action.draft : { text, attachments };
      return { ...edited({}), draft: merged, restored: action.draft };
    }
    case 'type':
      return edited({ text: action.text });
    case 'rescue': {
      const next = { ...edited({ text: action.text }), rescued: action.text };
      return isKnown(action.text, '', next) ? state : next;
    }
    case 'suggest':
      return edited({ text: `${draft.text}\n${action.text}`.trimStart() });
    case 'attach':
      return {
        ...edited({ attachments: joined(draft.attachments, action.attachments) }),
        history: false,
      };
    case 'detach':
      return edited({ attachments: draft.attachments.filter(({ id }) => id !== action.id) });
    case 'refuse':
      return { ...state, inputError: action.error };
    case 'sending':
      return { ...state, sending: draft, inputError: undefined };
    case 'sent': {
      const rest = action.error || !state.sending ? draft : without(draft, state.sending);
      // The host has emptied its copy, and a command such as /new may have moved it on since.
      const restored = rest.text || rest.attachments.length ? state.restored : rest;
      return { ...state, draft: rest, restored, sending: undefined, inputError: action.error };
    }
    case 'follow':
      return {
        ...state,
        following: action.following,
        endedUnseen: state.endedUnseen && !action.following,
      };
    case 'openHistory':
      return { ...state, history: true };
    case 'focus':
      return { ...state, history: false, focusRequests: state.focusRequests + 1 };
    case 'closeHistory':
      return { ...state, history: false };
    // Whoever needs these listens for them.
    case 'draftSaved':
    case 'formatter':
    case 'mentions':
    case 'citations':
    case 'history':
      return state;
    default:
      action satisfies never;
      return state;
  }
}

/** The editor stores the page's state late, so rescued text may since have been saved or sent. */
function isKnown(text: string, stored: string, { rescued, said, status }: State): boolean {
  const known = [stored, ...said.slice(-1), ...(status?.queue ?? []).map((item) => item.text)];
  return text === rescued && known.some((each) => each.startsWith(text));
}

/** Neither replaces the other, since another window may have written the stored one. */
function bothTexts(stored: string, typed: string): string {
  if (typed.startsWith(stored)) return typed;
  return typed && /\S$/.test(stored) ? `${stored}\n${typed}` : stored + typed;
}

function joined(old: Attachment[], added: Attachment[]): Attachment[] {
  return [...new Map([...old, ...added].map((chip) => [chip.id, chip])).values()];
}

function without({ text, attachments }: Draft, sent: Draft): Draft {
  return {
    text: text.startsWith(sent.text) ? text.slice(sent.text.length) : text,
    attachments: attachments.filter((chip) => !sent.attachments.includes(chip)),
  };
}

function announce(state: State, announcement: Announcement): State {
  const others = state.announcements.filter((old) => old.id !== announcement.id);
  return { ...state, announcements: [...others, announcement].slice(-ANNOUNCEMENTS) };
}

function withUpdates(state: State, updates: Update[]): State {
  const next = updates.reduce(
    (now, update) => ('live' in update ? withLive(now, update) : withEntry(now, update)),
    state,
  );
  if (next.entries === state.entries) return next;
  return next.following ? withoutOldest(next, FOLLOWING_ENTRIES) : withoutNewest(next);
}

function withEntry(state: State, { index, entry }: Stored): State {
  if (index <= (state.entries.at(-1)?.index ?? -1)) return state;
  const isReply = entry.type === 'message' && entry.message.role === 'assistant';
  const key = isReply ? state.replies[entry.thread ?? MAIN]?.key : undefined;
  const entries = state.later ? state.entries : [...state.entries, { index, entry, key }];
  return settle({ ...state, entries }, entry);
}

/** Lets a stored entry take the place of what was live. */
function settle(state: State, entry: Entry): State {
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

function settleMessage(state: State, message: Message, thread = MAIN): State {
  if (message.role === 'assistant') {
    const answer = thread === MAIN ? replyOf(message).text : state.answer;
    return { ...state, replies: omit(state.replies, thread), answer };
  }
  const [first] = message.blocks;
  if (first?.type === 'tool_result') {
    return { ...state, calls: omit(state.calls, callKey(thread, first.callId)) };
  }
  const text = typedText(message);
  if (!text || thread !== MAIN) return state;
  const said = [...state.said.filter((old) => old !== text), text];
  return { ...state, said: said.slice(-RECALLED_MESSAGES) };
}

function withLive(state: State, update: Extract<Update, { live: unknown }>): State {
  const { live, at, thread = MAIN } = update;
  const open = state.replies[thread];
  const key = open?.key ?? `${state.entries.at(-1)?.index} ${at}`;
  const blank: Reply = { kind: 'reply', key, text: '', thinking: '', calls: [] };
  const writing = (reply: Reply) => ({ ...state, replies: { ...state.replies, [thread]: reply } });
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
