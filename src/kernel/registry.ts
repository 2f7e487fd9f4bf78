import { getErrorMessage, type RunEvent } from './events';
import { unknownOutcome } from './memory';
import { createResult, type ToolCall, type ToolResult } from './message';
import { Denied, onlyReads, type Join, type Tool } from './tool';

const TIMEOUT_MS = 30_000;
const GRACE_MS = 2_000;

/** A call that has been looked up and parsed. `run` never rejects. */
export interface Prepared {
  /** Consecutive calls of one group run side by side. Without one, it runs alone. */
  group?: string;
  run(stop: AbortSignal, emit: (event: RunEvent) => void, join?: Join): Promise<ToolResult>;
}

export class Registry {
  private readonly tools: Map<string, Tool>;

  constructor(
    tools: readonly Tool[],
    private readonly graceMs = GRACE_MS,
  ) {
    this.tools = new Map(tools.map((tool) => [tool.name, tool]));
  }

  prepare(call: ToolCall): Prepared {
    const refuse = (text: string): Prepared => ({
      group: 'read',
      run: () => Promise.resolve(createResult(call, 'error', text)),
    });
    if (call.cut) return refuse('Not run: the token limit cut this call off. Use smaller pieces.');
    const tool = this.tools.get(call.name);
    if (!tool) {
      return refuse(`No tool is named ${call.name}. Tools: ${[...this.tools.keys()].join(', ')}.`);
    }
    try {
      const input: unknown = JSON.parse(call.input || '{}');
      return {
        group: onlyReads(tool, input) ? 'read' : tool.batch,
        run: (stop, emit, join) => this.execute(tool, call, input, stop, emit, join),
      };
    } catch (error) {
      const schema = JSON.stringify(tool.schema);
      return refuse(
        `Bad input (${getErrorMessage(error)}). Send one JSON object that fits ${schema}`,
      );
    }
  }

  private async execute(
    tool: Tool,
    call: ToolCall,
    input: unknown,
    stop: AbortSignal,
    emit: (event: RunEvent) => void,
    join?: Join,
  ): Promise<ToolResult> {
    const controller = new AbortController();
    const { signal } = controller;
    const limitMs = tool.timeoutMs ?? TIMEOUT_MS;
    let grace: ReturnType<typeof setTimeout> | undefined;
    let giveUp: (result: ToolResult) => void;
    const abandoned = new Promise<ToolResult>((resolve) => (giveUp = resolve));
    const abort = (): void => {
      grace ??= setTimeout(() => giveUp(unknownOutcome(call)), this.graceMs);
      controller.abort();
    };
    const clock = deadline(limitMs, abort);
    // Not on `stop` itself, where Node would take a listener for each of many reads for a leak.
    const ownStop = AbortSignal.any([stop]);
    ownStop.addEventListener('abort', abort);

    const attempt = async (): Promise<ToolResult> => {
      const output = (text: string): void => {
        if (!signal.aborted) emit({ type: 'tool_output', callId: call.id, text });
      };
      try {
        stop.throwIfAborted();
        const done = await tool.run(input, { callId: call.id, signal, output, join, ...clock });
        return { type: 'tool_result', callId: call.id, status: 'ok', ...done };
      } catch (error) {
        if (stop.aborted) return createResult(call, 'stopped', 'The run was stopped.');
        if (signal.aborted)
          return createResult(call, 'error', `Timed out after ${limitMs / 1000} s.`);
        return createResult(
          call,
          error instanceof Denied ? 'denied' : 'error',
          getErrorMessage(error),
        );
      }
    };
    const result = await Promise.race([attempt(), abandoned]);
    ownStop.removeEventListener('abort', abort);
    clock.cancel();
    clearTimeout(grace);
    controller.abort('finished');
    return result;
  }
}

/** A timer that stands still while any `untimed` wait is pending. */
function deadline(limitMs: number, expire: () => void) {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let leftMs = limitMs;
  let since = 0;
  let waits = 1;
  const resume = (): void => {
    if (--waits > 0 || leftMs === Infinity) return;
    since = Date.now();
    timer = setTimeout(expire, leftMs);
  };
  const pause = (): void => {
    if (waits++ === 0) leftMs -= Date.now() - since;
    clearTimeout(timer);
  };
  resume();
  const untimed = <T>(waiting: Promise<T>): Promise<T> => {
    pause();
    return waiting.finally(resume);
  };
  return { untimed, cancel: pause };
}
