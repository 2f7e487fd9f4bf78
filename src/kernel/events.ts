import type { ToolCall, ToolResult } from './message';

/** What a provider reports while it writes a reply. */
export type ReplyEvent =
  | { type: 'text'; text: string }
  | { type: 'thinking'; text: string }
  /** Nothing has arrived for `ms`. With 0, something just has. */
  | { type: 'silence'; ms: number }
  /** All that this step streamed so far is void. */
  | { type: 'retry'; attempt: number; delayMs: number; cause: string };

export type RunEvent =
  | ReplyEvent
  | { type: 'step' }
  | { type: 'tool_start'; call: ToolCall }
  | { type: 'tool_output'; callId: string; text: string }
  | { type: 'tool_end'; result: ToolResult }
  | { type: 'error'; message: string };

export type Emit = (event: RunEvent) => void;
export type Listener = (event: RunEvent) => unknown;

/** The listener is never waited for, and its failures are its own. */
export function isolate(listener: Listener | undefined): Emit {
  return (event) => {
    try {
      const returned = listener?.(event);
      if (returned instanceof Promise) returned.catch(() => undefined);
    } catch {
      // A broken listener must not break the run.
    }
  };
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toError(cause: unknown): Error {
  return cause instanceof Error ? cause : new Error(getErrorMessage(cause));
}
