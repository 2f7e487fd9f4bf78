import type { CallTitle, Entry, EntryUpdate, Message, ToolCall, ToolResult } from '../../protocol';

/** The thread of the conversation itself, as against a subagent's. */
export const MAIN = '';

export type End = Extract<Entry, { type: 'end' }>;

export interface IndexedEntry extends EntryUpdate {
  /** The key that a reply had while it streamed, so that it keeps its DOM. */
  key?: string;
}

/** `call` is missing when the window starts between a call and its result. */
export interface CallRow {
  key: string;
  call?: ToolCall;
  title?: CallTitle;
  result?: ToolResult;
  threads: ThreadRow[];
  /** The place in the log of the reply that made it. */
  replyIndex?: number;
}

export interface ReplyRow {
  kind: 'reply';
  key: string;
  /** Unset while it streams. */
  index?: number;
  text: string;
  thinking: string;
  calls: CallRow[];
  retry?: { attempt: number; until: number; cause: string };
  /** Since when the provider has sent nothing, once that is unusually long. */
  silentSince?: number;
}

export interface ThreadRow {
  kind: 'thread';
  key: string;
  agent?: string;
  task?: string;
  rows: Row[];
  outcome?: End['outcome'];
}

export interface EndingRow {
  kind: 'end';
  key: string;
  end: End;
  run?: string;
  /** No run has started since. */
  last: boolean;
}

export type ShownEntry = Extract<
  Entry,
  { type: 'message' | 'map' | 'compaction' | 'notice' | 'job' | 'run' }
>;

export type Row =
  | ReplyRow
  | ThreadRow
  | EndingRow
  | ({ kind: 'call' } & CallRow)
  | { kind: 'entry'; key: string; index: number; entry: ShownEntry };

export function callKey(thread: string, id: string): string {
  return `${thread}/${id}`;
}

export function readReply({ blocks }: Message): Pick<ReplyRow, 'text' | 'thinking'> {
  return {
    text: blocks.flatMap((b) => (b.type === 'text' ? b.text : [])).join(''),
    thinking: blocks.flatMap((b) => (b.type === 'thinking' && b.text) || []).join('\n\n'),
  };
}

/** News is written for the model. The user sees only its label, if it has one. */
export function listNews({ blocks }: Message): string[] {
  return blocks.flatMap((b) => (b.type === 'text' && b.origin === 'news' && b.label) || []);
}

/** Arranges a window on the log as a tree: results under calls, and subagents under both. */
export function buildRows(entries: IndexedEntry[], run?: string): Row[] {
  const main: ThreadRow = { kind: 'thread', key: MAIN, rows: [] };
  const threads = new Map([[MAIN, main]]);
  const calls = new Map<string, CallRow>();
  let ending: EndingRow | undefined;

  const open = (
    key: string,
    under: Row[],
    about?: Pick<ThreadRow, 'agent' | 'task'>,
  ): ThreadRow => {
    const thread: ThreadRow = { kind: 'thread', key, rows: [], ...about };
    threads.set(key, thread);
    under.push(thread);
    return thread;
  };

  for (const { index, entry, titles, key = String(index) } of entries) {
    const id = entry.thread ?? MAIN;
    const thread = threads.get(id) ?? open(id, main.rows);
    const first = entry.type === 'message' ? entry.message.blocks[0] : undefined;

    if (entry.type === 'delegation') {
      const call = entry.callId ? calls.get(callKey(id, entry.callId)) : undefined;
      open(entry.id, call?.threads ?? thread.rows, { agent: entry.agent, task: entry.task });
    } else if (entry.type === 'message' && entry.message.role === 'assistant') {
      const made = entry.message.blocks
        .filter((block) => block.type === 'tool_call')
        .map((call, at): CallRow => ({
          key: callKey(id, call.id),
          call,
          title: titles?.[at],
          threads: [],
        }));
      for (const call of made) calls.set(call.key, call);
      thread.rows.push({ kind: 'reply', key, index, ...readReply(entry.message), calls: made });
      if (thread !== main && made.length === 0) thread.outcome = 'done';
    } else if (first?.type === 'tool_result') {
      const call = calls.get(callKey(id, first.callId));
      if (call) call.result = first;
      else thread.rows.push({ kind: 'call', key, result: first, threads: [] });
    } else if (entry.type === 'end' && thread === main) {
      main.rows.push((ending = { kind: 'end', key, end: entry, run, last: true }));
      for (const unfinished of threads.values()) unfinished.outcome ??= 'stopped';
    } else if (entry.type === 'end') {
      thread.outcome = entry.outcome;
      if (entry.outcome !== 'done') thread.rows.push({ kind: 'end', key, end: entry, last: false });
    } else {
      if (entry.type === 'run' && thread === main) {
        run = entry.id;
        if (ending) ending.last = false;
      }
      if (isShown(entry)) thread.rows.push({ kind: 'entry', key, index, entry });
    }
  }
  return main.rows;
}

function isShown(entry: Entry): entry is ShownEntry {
  switch (entry.type) {
    case 'message':
      return entry.message.blocks.some((b) => b.type !== 'text' || b.origin !== 'news' || b.label);
    case 'map':
    case 'compaction':
    case 'notice':
    case 'job':
      return true;
    case 'run':
      return entry.routed === true;
    case 'header':
    case 'title':
    case 'choices':
    case 'setup':
    case 'usage':
    case 'queue':
    case 'learned':
    case 'plan':
    case 'forked':
    case 'provisional':
    case 'delegation':
    case 'end':
      return false;
  }
}
