import type { IncomingHttpHeaders } from 'node:http';

export type Format = 'anthropic' | 'openai' | 'openai-compatible';

/** One turn. Consecutive user-side messages are one turn in every format. */
export interface SeenMessage {
  role: 'user' | 'assistant';
  /** Text blocks, joined by line breaks. */
  text: string;
  thinking: string;
  /** Those in the turn's results count too, wherever the format puts them. */
  images: number;
  /** Each of those images. */
  imageData: { mediaType: string; base64: string }[];
  calls: { id: string; name: string; input: unknown }[];
  /** Only the Anthropic format has a flag for `isError`. */
  results: { id: string; text: string; isError?: boolean }[];
}

// Tests look into bodies of three formats, valid or not.
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Json = any;

export interface SeenRequest {
  format: Format;
  system: string;
  tools: string[];
  messages: SeenMessage[];
  body: Json;
  headers: IncomingHttpHeaders;
  /** Resolves when the answer has ended or the client has gone. */
  closed: Promise<void>;
}

export interface HttpFault {
  status: number;
  message?: string;
  type?: string;
  code?: string;
  /** The field of the request that is blamed. */
  param?: string;
  headers?: Record<string, string>;
  /** Replaces the format's own error body. */
  body?: unknown;
}

export interface ScriptedReply {
  thinking?: string;
  text?: string;
  /** A string `input` is sent as it is, so it may be broken JSON. */
  calls?: { name: string; input: unknown; id?: string }[];
  stop?: 'end' | 'length' | 'refusal';
  /** The server's own word for why the reply ended. With `null` it gives none. */
  reason?: string | null;
  /** Chat Completions sends thinking and text as lists of parts, as Mistral does. */
  asParts?: true;
  /** By default, one token for every four characters. */
  usage?: Partial<Tokens>;
  /** Characters in a delta, 16 by default. */
  chunkSize?: number;
  /** The pause after each frame. */
  delayMs?: number;
  /** Nothing is sent until this resolves. */
  gate?: Promise<unknown>;
  /** Streams the content, then stays open: for good, or until the promise resolves. */
  hang?: true | Promise<unknown>;
  /** After the content: `drop` cuts the socket, `early-end` closes it, `overloaded` reports. */
  fault?: 'drop' | 'early-end' | 'overloaded' | 'html' | HttpFault;
  /** Sent in place of the content: an object as one event, a string as raw bytes. */
  frames?: (object | string)[];
}

export interface Tokens {
  input: number;
  output: number;
  cacheRead: number;
  cost?: number;
  /** Output that Chat Completions counts only in the total, as Gemini does its thinking. */
  unlisted?: number;
  /** What the user's own key was charged behind OpenRouter. */
  upstreamCost?: number;
}

/** A scripted reply with its defaults filled in. */
export interface Answer extends Pick<
  ScriptedReply,
  'thinking' | 'text' | 'stop' | 'reason' | 'asParts'
> {
  serial: number;
  calls: { id: string; name: string; json: string }[];
  usage: Tokens;
  pieces(text: string): string[];
}

export interface Wire {
  format: Format;
  /** Throws a `Refusal` for what the real API would not take. */
  read(body: Json): Pick<SeenRequest, 'system' | 'tools' | 'messages'>;
  write(answer: Answer, body: Json): { content: object[]; ending: (object | string)[] };
  overloaded: object;
  overflow(tokens: number, limit: number): HttpFault;
  errorBody(fault: HttpFault): unknown;
}

export class Refusal extends Error {}

export function demand(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Refusal(message);
}

export function forbid(body: Json, ...parameters: string[]): void {
  for (const name of parameters) demand(!(name in body), `Unsupported parameter: ${name}`);
}

/** The last turn if it has this role, or else a new one. */
export function turn(messages: SeenMessage[], role: SeenMessage['role']): SeenMessage {
  if (messages.at(-1)?.role !== role) {
    messages.push({
      role,
      text: '',
      thinking: '',
      images: 0,
      imageData: [],
      calls: [],
      results: [],
    });
  }
  return messages.at(-1)!;
}

export function addText(message: SeenMessage, text: unknown): void {
  demand(typeof text === 'string' && text.trim(), 'text content blocks must be non-empty');
  message.text += (message.text && '\n') + text;
}

/** The turns in which something other than a result has come. */
const pastResults = new WeakSet<SeenMessage>();

export function addImage(message: SeenMessage, dataUrl: unknown, inResult = false): void {
  const [, mediaType, base64] =
    /^data:(image\/(?:png|jpeg|gif|webp));base64,([A-Za-z\d+/]+=*)$/.exec(String(dataUrl)) ?? [];
  demand(mediaType && base64, 'The data is not a valid base64 picture.');
  message.images = message.imageData.push({ mediaType, base64 });
  if (!inResult) pastResults.add(message);
}

export function addResult(message: SeenMessage, result: SeenMessage['results'][number]): void {
  demand(!message.text && !pastResults.has(message), 'tool results must come first in their turn');
  message.results.push(result);
}

export function parseArguments(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    throw new Refusal('tool call arguments must be valid JSON');
  }
}

/** The rules that all three formats share. */
export function checkTurns(messages: SeenMessage[], tools: string[]): void {
  demand(messages[0]?.role === 'user', 'the conversation must start with a user message');
  demand(messages.at(-1)?.role === 'user', 'the conversation must end with a user message');
  demand(new Set(tools).size === tools.length, 'tool names must be unique');
  const calls = messages.flatMap((message) => message.calls);
  for (const name of [...tools, ...calls.map((call) => call.name)]) {
    demand(/^[\w-]{1,64}$/.test(name), `invalid tool name: ${name}`);
  }
  demand(new Set(calls.map(({ id }) => id)).size === calls.length, 'call ids must be unique');
  const ids = (items: { id: string }[] = []) => String(items.map(({ id }) => id).sort());
  messages.forEach(({ results }, index) => {
    const asked = ids(messages[index - 1]?.calls);
    demand(asked === ids(results), `calls [${asked}] are followed by results [${ids(results)}]`);
  });
}
