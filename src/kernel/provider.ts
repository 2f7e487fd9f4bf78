import type { ReplyEvent } from './events';
import type { Block, Message, Usage } from './message';

export interface ToolSpec {
  name: string;
  description: string;
  /** A JSON Schema with an object at its root. */
  schema: Record<string, unknown>;
}

export interface Request {
  system: string;
  tools: readonly ToolSpec[];
  /** Never mutated, so a provider may cache what it derives from each message. */
  messages: readonly Message[];
  /** The same for every request of one conversation. */
  cacheKey?: string;
}

export interface Reply {
  blocks: Block[];
  stop: 'end' | 'length' | 'refusal';
  usage?: Usage;
}

export interface ReplyOptions {
  signal: AbortSignal;
  emit: (event: ReplyEvent) => void;
}

export interface Provider {
  /** Resolves only with a reply that arrived whole. Rejects promptly once `signal` aborts. */
  reply(request: Request, options: ReplyOptions): Promise<Reply>;
}

/** Thrown by a provider when the request does not fit the model's context window. */
export class Overflow extends Error {}
