import { getErrorMessage, isolate, type Listener, type RunEvent } from './events';
import { pairResults, type Memory } from './memory';
import { createResult, getCalls, getText, type Message, type ToolCall } from './message';
import { Overflow, type Provider, type Reply } from './provider';
import type { Prepared, Registry } from './registry';
import type { Join } from './tool';

export type Outcome =
  'done' | 'stopped' | 'max_steps' | 'paused' | 'truncated' | 'refused' | 'error';

export interface Ending {
  outcome: Outcome;
  /** The text of the last reply. */
  text: string;
  /** What was thrown, for `paused` and `error`. */
  cause?: unknown;
}

/** Thrown by a memory or a provider to hand the run back to the user, who may continue it. */
export class Pause extends Error {}

export interface RunOptions {
  provider: Provider;
  registry: Registry;
  memory: Memory;
  signal: AbortSignal;
  maxSteps: number;
  listener?: Listener;
}

type Emit = (event: RunEvent) => void;

/** Continues from what memory holds, so that sending, retrying and recovering are one path. */
export async function run(options: RunOptions): Promise<Ending> {
  const { memory, signal, maxSteps } = options;
  const emit = isolate(options.listener);
  let text = '';
  try {
    for (let step = 0; step < maxSteps && !signal.aborted; step++) {
      const { stop, ...content } = await nextReply(options, emit);
      const reply: Message = { role: 'assistant', ...content };
      const calls = getCalls(reply);
      text = getText(reply);
      await memory.append(reply);
      await runCalls(calls, stop === 'refusal', options, emit);
      if (stop === 'refusal') return { outcome: 'refused', text };
      if (calls.length === 0 && !signal.aborted) {
        return { outcome: stop === 'length' ? 'truncated' : 'done', text };
      }
    }
    return { outcome: signal.aborted ? 'stopped' : 'max_steps', text };
  } catch (cause) {
    if (signal.aborted) return { outcome: 'stopped', text };
    if (cause instanceof Pause) return { outcome: 'paused', text, cause };
    emit({ type: 'error', message: getErrorMessage(cause) });
    return { outcome: 'error', text, cause };
  }
}

async function nextReply(options: RunOptions, emit: Emit, overflow = false): Promise<Reply> {
  const { provider, memory, signal } = options;
  const request = await memory.load({ signal, overflow });
  let streamed = '';
  emit({ type: 'step' });
  try {
    signal.throwIfAborted();
    return await provider.reply(
      { ...request, messages: pairResults(request.messages) },
      {
        signal,
        emit(event) {
          if (event.type === 'text') streamed += event.text;
          if (event.type === 'retry') streamed = '';
          emit(event);
        },
      },
    );
  } catch (error) {
    // The user has read this much, so it stays in the conversation.
    if (signal.aborted && streamed.trim()) {
      return { blocks: [{ type: 'text', text: streamed }], stop: 'end' };
    }
    if (error instanceof Overflow && !overflow) return nextReply(options, emit, true);
    throw error;
  }
}

async function runCalls(calls: ToolCall[], refused: boolean, options: RunOptions, emit: Emit) {
  const { registry, memory, signal } = options;
  const groups: [ToolCall, Prepared][][] = [];
  for (const call of calls) {
    const [prepared, last] = [registry.prepare(call), groups.at(-1)];
    if (prepared.group && prepared.group === last?.[0]?.[1].group) last.push([call, prepared]);
    else groups.push([[call, prepared]]);
  }
  for (const group of groups) {
    const batch = openBatch(group.length);
    const settling = group.map(async ([call, prepared], at) => {
      let result = createResult(call, 'stopped', `Not run: ${refused ? 'refused' : 'stopped'}.`);
      if (!refused && !signal.aborted) {
        emit({ type: 'tool_start', call });
        result = await prepared.run(signal, emit, batch.join(at));
      }
      batch.leave(at);
      await memory.append({ role: 'user', blocks: [result] });
      emit({ type: 'tool_end', result });
    });
    for (const one of await Promise.allSettled(settling)) if ('reason' in one) throw one.reason;
  }
}

function openBatch(size: number) {
  const [parts, arrived] = [new Map<number, unknown>(), new Set<number>()];
  let [start, results]: [(() => void)?, Promise<unknown[]>?] = [];
  const full = new Promise<void>((resolve) => (start = resolve));
  const leave = (at: number) => arrived.add(at).size === size && start?.();
  const join =
    (at: number): Join =>
    async <P, R>(part: P, work: (parts: P[]) => Promise<R[]>) => {
      parts.set(at, part);
      leave(at);
      await full;
      const order = [...parts.keys()].sort((a, b) => a - b);
      results ??= work(order.map((each) => parts.get(each) as P));
      return (await results)[order.indexOf(at)] as R;
    };
  return { join, leave };
}
