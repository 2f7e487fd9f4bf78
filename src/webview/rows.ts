import type { Entry, Message, ToolCall, ToolResult } from '../protocol';

/** The thread of the conversation itself, as against a subagent's. */
export const MAIN = '';

export type End = Extract<Entry, { type: 'end' }>;

export interface Stored {
  index: number;
  entry: Entry;
  /** The key that a reply had while it streamed, so that it keeps its DOM. */
  key?: string;
}

/** `call` is missing when the window starts between a call and its result. */
export interface Call {
  key: string;
  call?: ToolCall;
  result?: ToolResult;
  threads: Thread[];
}

export interface Reply {
  kind: 'reply';
  key: string;
  /** Unset while it streams. */
  index?: number;
  text: string;
  thinking: string;
  calls: Call[];
  retry?: { attempt: number; until: number; cause: string };
}

export interface Thread {
  kind: 'thread';
  key: string;
  agent?: string;
  task?: string;
  rows: Row[];
  outcome?: End['outcome'];
}

export interface Ending {
  kind: 'end';
  key: string;
  end: End;
  run?: string;
  /** No run has started since. */
  last: boolean;
}

export type Row =
  | Reply
  | Thread
  | Ending
  | ({ kind: 'call' } & Call)
  | { kind: 'entry'; key: string; index: number; entry: Entry };

export function callKey(thread: string, id: string): string {
  return `${thread}/${id}`;
}

export function typedText({ blocks }: Message): string {
  return blocks.flatMap((b) => (b.type === 'text' && !b.origin ? b.text : [])).join('\n\n');
}

export function replyOf({ blocks }: Message): Pick<Reply, 'text' | 'thinking'> {
  return {
    text: blocks.flatMap((b) => (b.type === 'text' ? b.text : [])).join(''),
    thinking: blocks.flatMap((b) => (b.type === 'thinking' && b.text) || []).join('\n\n'),
  };
}

/** Arranges a window on the log as a tree: results under calls, and subagents under both. */
export function rowsOf(entries: Stored[], run?: string): Row[] {
  const main: Thread = { kind: 'thread', key: MAIN, rows: [] };
  const threads = new Map([[MAIN, main]]);
  const calls = new Map<string, Call>();
  let ending: Ending | undefined;

  const open = (key: string, under: Row[], about?: Pick<Thread, 'agent' | 'task'>): Thread => {
    const thread: Thread = { kind: 'thread', key, rows: [], ...about };
    threads.set(key, thread);
    under.push(thread);
    return thread;
  };

  for (const { index, entry, key = String(index) } of entries) {
    const id = entry.thread ?? MAIN;
    const thread = threads.get(id) ?? open(id, main.rows);
    const first = entry.type === 'message' ? entry.message.blocks[0] : undefined;

    if (entry.type === 'delegation') {
      const call = entry.callId ? calls.get(callKey(id, entry.callId)) : undefined;
      open(entry.id, call?.threads ?? thread.rows, { agent: entry.agent, task: entry.task });
    } else if (entry.type === 'message' && entry.message.role === 'assistant') {
      const made = entry.message.blocks
        .filter((block) => block.type === 'tool_call')
        .map((call): Call => ({ key: callKey(id, call.id), call, threads: [] }));
      for (const call of made) calls.set(call.key, call);
      thread.rows.push({ kind: 'reply', key, index, ...replyOf(entry.message), calls: made });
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

function isShown(entry: Entry): boolean {
  if (entry.type === 'run') return entry.routed === true;
  return ['message', 'map', 'compaction', 'notice'].includes(entry.type);
}
