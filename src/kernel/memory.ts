import { createResult, getCalls, type Message, type ToolCall, type ToolResult } from './message';
import type { Request } from './provider';

export interface Memory {
  /** What to send at the next step. `overflow` says that the last answer was too large. */
  load(step: { signal: AbortSignal; overflow: boolean }): Promise<Request>;
  /** Must not resolve before the message would survive a crash. */
  append(message: Message): Promise<void>;
}

export function unknownOutcome(call: ToolCall): ToolResult {
  const text = 'Outcome unknown: this call was interrupted. Check its effects before repeating it.';
  return createResult(call, 'unknown', text);
}

/**
 * The one repair pass before sending. Results are stored one by one as they finish; here each
 * reply is followed by a single message that holds one result per call, in call order.
 */
export function pairResults(messages: readonly Message[]): Message[] {
  const results = new Map<string, Message>();
  for (const message of messages) {
    const first = message.blocks[0];
    if (first?.type === 'tool_result') results.set(first.callId, message);
  }
  const answer = (call: ToolCall): Message =>
    results.get(call.id) ?? { role: 'user', blocks: [unknownOutcome(call)] };
  const sendable: Message[] = [];
  for (const message of messages) {
    if (!message.blocks[0] || message.blocks[0].type === 'tool_result') continue;
    const answers = getCalls(message).map(answer);
    if (answers.length <= 1) sendable.push(message, ...answers);
    else sendable.push(message, { role: 'user', blocks: answers.flatMap(({ blocks }) => blocks) });
  }
  return sendable;
}
