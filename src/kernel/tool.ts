import type { ToolResult } from './message';
import type { ToolSpec } from './provider';

export interface ToolContext {
  callId: string;
  /** Aborts on Stop, on time-out, and when the call is over. */
  signal: AbortSignal;
  /** Shows live output. The model does not see it. */
  output: (text: string) => void;
  /** Stops the clock while `waiting` is pending, for a wait on a person. */
  untimed: <T>(waiting: Promise<T>) => Promise<T>;
}

export type ToolOutput = Pick<ToolResult, 'text'> & Partial<Omit<ToolResult, 'type' | 'callId'>>;

export type ParsedCall = { id: string; name: string; input: unknown };

/** Gives an output or an error for each call, in order. `context` is the first call's. */
export type RunMany = (
  calls: ParsedCall[],
  context: ToolContext,
) => Promise<(ToolOutput | Error)[]>;

export interface Tool extends ToolSpec {
  /** Calls that change nothing run side by side. A function decides for each input. */
  readOnly: boolean | ((input: unknown) => boolean);
  /** 30 seconds when unset. `Infinity` leaves the deadline to the tool. */
  timeoutMs?: number;
  /** `input` is parsed JSON and otherwise unchecked. The model reads the message of a throw. */
  run(input: unknown, context: ToolContext): Promise<ToolOutput>;
  /** Used in place of `run`, with all the consecutive calls of tools that have the same `batch`. */
  runMany?: RunMany;
  batch?: string;
}

/** Thrown inside a tool when a person or a rule says no. */
export class Denied extends Error {
  constructor(
    message: string,
    readonly details?: ToolResult['details'],
  ) {
    super(message);
  }
}

export function onlyReads(tool: Tool, input: unknown): boolean {
  return typeof tool.readOnly === 'function' ? tool.readOnly(input) : tool.readOnly;
}
