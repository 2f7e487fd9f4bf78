import type { RunEvent } from '../kernel/events';
import type { CallTitle } from '../tools/details';
import type { Entry } from './log/entry';

const MAX_OUTPUT_CHARS = 16_000;

export interface EntryUpdate {
  /** The entry's place in the log. */
  index: number;
  entry: Entry;
  /** One for each call in it. */
  titles?: CallTitle[];
}

/** What the panel is told. Live events are never stored. */
export type Update = EntryUpdate | { live: RunEvent; at: number; thread?: string };

/** Adds an update to a list, joining streamed pieces so that the list stays short. */
export function coalesce(updates: Update[], update: Update): void {
  const last = updates.at(-1);
  if (last && 'live' in last && 'live' in update && last.thread === update.thread) {
    const [a, b] = [last.live, update.live];
    const sameCall = a.type !== 'tool_output' || ('callId' in b && a.callId === b.callId);
    if (a.type === b.type && 'text' in a && 'text' in b && sameCall) {
      const text = (a.text + b.text).slice(a.type === 'tool_output' ? -MAX_OUTPUT_CHARS : 0);
      updates[updates.length - 1] = { ...last, live: { ...a, text } };
      return;
    }
  }
  updates.push(update);
}

/** What is streaming now and is not yet in the log, for a panel that opens in the middle. */
export class LiveTail {
  private readonly threads = new Map<string | undefined, Update[]>();

  add(update: Update): void {
    if ('entry' in update) {
      const { entry } = update;
      const replied = entry.type === 'message' && entry.message.role === 'assistant';
      if (replied || entry.type === 'end') this.threads.delete(entry.thread);
      return;
    }
    const { live, thread } = update;
    let updates = live.type === 'step' ? [] : (this.threads.get(thread) ?? []);
    if (live.type === 'tool_end') {
      updates = updates.filter((past) => getCallId(past) !== live.result.callId);
    } else coalesce(updates, update);
    this.threads.set(thread, updates);
  }

  get updates(): Update[] {
    return [...this.threads.values()].flat();
  }

  clear(): void {
    this.threads.clear();
  }
}

function getCallId(update: Update): string | undefined {
  if (!('live' in update)) return undefined;
  if (update.live.type === 'tool_start') return update.live.call.id;
  return update.live.type === 'tool_output' ? update.live.callId : undefined;
}

export interface QueuedMessage {
  id: string;
  text: string;
  /** The labels of its attachments. */
  attached: string[];
}
