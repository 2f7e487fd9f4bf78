import { getErrorMessage, isolate, type Emit, type Listener } from './events';
import { pairResults, type Memory } from './memory';
import { createResult, getCalls, getText, type Message, type ToolCall } from './message';
import { Overflow, type Provider, type Reply } from './provider';
import type { Group, Prepared, Registry } from './registry';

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
  const runBatch = async (batch: Group): Promise<void> => {
    const notRun = `Not run: ${refused ? 'refused' : 'stopped'}.`;
    let results = batch.map(({ call }) => createResult(call, 'stopped', notRun));
    if (!refused && !signal.aborted) {
      for (const { call } of batch) emit({ type: 'tool_start', call });
      results = await registry.run(batch, signal, emit);
    }
    for (const result of results) {
      await memory.append({ role: 'user', blocks: [result] });
      emit({ type: 'tool_end', result });
    }
  };
  for (const group of groupCalls(calls.map((call) => registry.prepare(call)))) {
    const running = group[0].readOnly ? group.map((read) => runBatch([read])) : [runBatch(group)];
    for (const one of await Promise.allSettled(running)) if ('reason' in one) throw one.reason;
  }
}

/** For example, read read edit edit command become [read read] [edit edit] [command]. */
function groupCalls(calls: Prepared[]): Group[] {
  const getKey = ({ readOnly, tool }: Prepared) => readOnly || (tool.runMany && tool.batch);
  const groups: Group[] = [];
  for (const call of calls) {
    const last = groups.at(-1);
    if (last && getKey(call) && getKey(call) === getKey(last[0])) last.push(call);
    else groups.push([call]);
  }
  return groups;
}
