import type { EntryBody } from '../../src/conversation/log/entry';
import { toUpdate } from '../../src/conversation/to-update';
import type { RunEvent } from '../../src/kernel/events';
import type { Block, Status, ToolCall, ToolResult, Update } from '../../src/protocol';

export type Body = EntryBody & { thread?: string };

export const IDLE: Status = {
  title: '',
  running: false,
  compacting: false,
  elsewhere: false,
  trusted: true,
  mode: 'agent',
  agents: [{ name: 'file_reader', description: 'Reads files and reports' }],
  slashes: [
    { name: 'compact', description: 'Free up the context', kind: 'command' },
    { name: 'code_analyzer', description: 'Explains how code works', kind: 'agent' },
    { name: 'release', description: 'Cut a release', kind: 'skill' },
  ],
  profiles: ['Claude Sonnet', 'Ollama'],
  model: { profile: 'Claude Sonnet', id: 'claude-sonnet' },
  context: { used: 46_000, window: 200_000 },
  questions: [],
  queue: [],
  tasks: [],
  changes: [],
  runs: {},
  runningChats: [],
  jobs: [],
  jobEnds: {},
  warnings: [],
  sendKey: 'enter',
};

function message(role: 'user' | 'assistant', parts: (string | Block)[]): Body {
  const blocks = parts.map((text): Block =>
    typeof text === 'string' ? { type: 'text', text } : text,
  );
  return { type: 'message', message: { role, blocks } };
}

export const user = (...parts: (string | Block)[]) => message('user', parts);
export const reply = (...parts: (string | Block)[]) => message('assistant', parts);
export const within = (thread: string, ...bodies: Body[]) =>
  bodies.map((body) => ({ ...body, thread }));

export function call(id: string, name: string, input: object): ToolCall {
  return { type: 'tool_call', id, name, input: JSON.stringify(input) };
}

export function result(callId: string, text: string, more?: Partial<ToolResult>): Body {
  return user({ type: 'tool_result', callId, status: 'ok', text, ...more });
}

export function stored(bodies: Body[], from = 0): Update[] {
  return bodies.map((body, i) => toUpdate({ ...body, at: from + i }, from + i));
}

export function live(...events: RunEvent[]): Update[] {
  return events.map((event) => ({ live: event, at: Date.now() }));
}

export function chatter(messages: number): Body[] {
  return Array.from({ length: messages }, (_, i) =>
    i % 2 ? reply(`Answer ${i}, with **bold** text and \`code\`.`) : user(`Question ${i}`),
  );
}
