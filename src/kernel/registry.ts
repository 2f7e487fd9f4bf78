import { deadline } from './deadline';
import { getErrorMessage, type Emit } from './events';
import { unknownOutcome } from './memory';
import { createResult, type ToolCall, type ToolResult } from './message';
import { Denied, onlyReads, type Tool, type ToolContext, type ToolOutput } from './tool';

const TIMEOUT_MS = 30_000;
const GRACE_MS = 2_000;

/** A call that has been looked up and parsed. */
export interface Prepared {
  call: ToolCall;
  tool: Pick<Tool, 'run' | 'runMany' | 'batch' | 'timeoutMs'>;
  input?: unknown;
  readOnly: boolean;
}

export type Group = [Prepared, ...Prepared[]];

export class Registry {
  private readonly tools: Map<string, Tool>;

  constructor(
    tools: readonly Tool[],
    private readonly graceMs = GRACE_MS,
  ) {
    this.tools = new Map(tools.map((tool) => [tool.name, tool]));
  }

  prepare(call: ToolCall): Prepared {
    const refuse = (text: string): Prepared => {
      return { call, tool: { run: () => Promise.reject(new Error(text)) }, readOnly: true };
    };
    if (call.cut) return refuse('Not run: the token limit cut this call off. Use smaller pieces.');
    const tool = this.tools.get(call.name);
    if (!tool) {
      return refuse(`No tool is named ${call.name}. Tools: ${[...this.tools.keys()].join(', ')}.`);
    }
    try {
      const input: unknown = JSON.parse(call.input || '{}');
      return { call, tool, input, readOnly: onlyReads(tool, input) };
    } catch (error) {
      const advice = `Send one JSON object that fits ${JSON.stringify(tool.schema)}`;
      return refuse(`Bad input (${getErrorMessage(error)}). ${advice}`);
    }
  }

  /** Runs one call, or the calls of one batch. Gives a result for each, and never rejects. */
  async run(batch: Group, stop: AbortSignal, emit: Emit): Promise<ToolResult[]> {
    const [{ call: first, tool, input }] = batch;
    const calls = batch.map(({ call }) => call);
    const controller = new AbortController();
    const { signal } = controller;
    const limitMs = tool.timeoutMs ?? TIMEOUT_MS;
    let grace: ReturnType<typeof setTimeout> | undefined;
    let giveUp: (results: ToolResult[]) => void;
    const abandoned = new Promise<ToolResult[]>((resolve) => (giveUp = resolve));
    const abort = (): void => {
      grace ??= setTimeout(() => giveUp(calls.map(unknownOutcome)), this.graceMs);
      controller.abort();
    };
    const clock = deadline(limitMs, abort);
    // A copy, since Node warns of a leak when many reads listen to `stop` itself.
    const ownStop = AbortSignal.any([stop]);
    ownStop.addEventListener('abort', abort);

    const output = (text: string): void => {
      if (!signal.aborted) emit({ type: 'tool_output', callId: first.id, text });
    };
    const context: ToolContext = { callId: first.id, signal, output, untimed: clock.untimed };
    const fail = (call: ToolCall, error: unknown): ToolResult => {
      if (stop.aborted) return createResult(call, 'stopped', 'The run was stopped.');
      if (signal.aborted) return createResult(call, 'error', `Timed out after ${limitMs / 1e3} s.`);
      if (!(error instanceof Denied)) return createResult(call, 'error', getErrorMessage(error));
      const { message, details } = error;
      return { ...createResult(call, 'denied', message), ...(details ? { details } : {}) };
    };
    const settle = (call: ToolCall, done: ToolOutput | Error = new Error('No result.')) =>
      done instanceof Error ? fail(call, done) : { ...createResult(call, 'ok', ''), ...done };
    const attempt = async (): Promise<ToolResult[]> => {
      try {
        stop.throwIfAborted();
        if (!tool.runMany) return [settle(first, await tool.run(input, context))];
        const parsed = batch.map(({ call, input }) => ({ id: call.id, name: call.name, input }));
        const outputs = await tool.runMany(parsed, context);
        return calls.map((call, at) => settle(call, outputs[at]));
      } catch (error) {
        return calls.map((call) => fail(call, error));
      }
    };
    const results = await Promise.race([attempt(), abandoned]);
    ownStop.removeEventListener('abort', abort);
    clock.cancel();
    clearTimeout(grace);
    controller.abort('finished');
    return results;
  }
}
