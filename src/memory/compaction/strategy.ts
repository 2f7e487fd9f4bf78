import type { Message } from '../../kernel/message';

export interface CompactOptions {
  /** What the returned messages should add up to, at most. */
  targetTokens: number;
  estimate: (message: Message) => number;
  signal: AbortSignal;
}

/** Decides what stays when the context is full. */
export interface Strategy {
  /** Returns the messages to keep, as the same objects, and any new ones, in order. */
  compact(messages: readonly Message[], options: CompactOptions): Promise<Message[]>;
}

export interface Compaction {
  /** A built-in strategy, a registered memory, or `trim` when the chosen one failed. */
  strategy: string;
  /** Replaces all the context before it. A number stands for that message of it, unchanged. */
  kept: (number | Message)[];
  /** Estimates, in tokens. */
  before: number;
  after: number;
  /** Why the chosen strategy was not used. */
  fallback?: string;
}
