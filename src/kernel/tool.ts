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
  join?: Join;
}

/** Once each call of a batch has joined or ended, runs `work` once, on their parts in order. */
export type Join = <P, R>(part: P, work: (parts: P[]) => Promise<R[]>) => Promise<R>;

export type ToolOutput = Pick<ToolResult, 'text'> & Partial<Omit<ToolResult, 'type' | 'callId'>>;

export interface Tool extends ToolSpec {
  /** Calls that change nothing run side by side. A function decides for each input. */
  readOnly: boolean | ((input: unknown) => boolean);
  /** Consecutive calls with the same one start together, and get `join`. */
  batch?: string;
  /** 30 seconds when unset. `Infinity` leaves the deadline to the tool. */
  timeoutMs?: number;
  /** `input` is parsed JSON and otherwise unchecked. The model reads the message of a throw. */
  run(input: unknown, context: ToolContext): Promise<ToolOutput>;
}

/** Thrown inside a tool when a person or a rule says no. */
export class Denied extends Error {}

export function onlyReads(tool: Tool, input: unknown): boolean {
  return typeof tool.readOnly === 'function' ? tool.readOnly(input) : tool.readOnly;
}
