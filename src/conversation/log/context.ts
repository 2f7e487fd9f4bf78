import type { Message } from '../../kernel/message';
import type { Request } from '../../kernel/provider';
import { estimate, estimateAll, estimateFixed } from '../../memory/estimate';
import { withoutThinking } from '../../providers/request';
import type { Entry, Setup } from './entry';

/** What the model sees in one thread, folded from the log. Between boundaries it only grows. */
export class Context {
  setup?: Setup;
  messages: Message[] = [];
  private estimated = 0;
  private scale = 1;

  constructor(private readonly thread?: string) {}

  static of(entries: readonly Entry[], thread?: string): Context {
    const context = new Context(thread);
    for (const entry of entries) context.apply(entry);
    return context;
  }

  apply(entry: Entry): void {
    if (entry.thread !== this.thread) return;
    if (entry.type === 'message') {
      const counted = entry.message.usage?.input;
      // Bounded below, since a server that silently truncates reports too few tokens.
      if (counted && this.estimated) this.scale = clamp(counted / this.estimated, 0.75, 3);
      this.messages.push(entry.message);
      this.estimated += estimate(entry.message);
    } else if (entry.type === 'setup') {
      this.setup = entry;
      this.restart(this.messages);
    } else if (entry.type === 'learned' && entry.dropsThinking) {
      this.restart(this.messages);
    } else if (entry.type === 'compaction') {
      const { messages } = this;
      this.restart(entry.kept.flatMap((k) => (typeof k === 'number' ? (messages[k] ?? []) : k)));
    }
  }

  request(cacheKey: string): Request {
    const { system = '', tools = [] } = this.setup ?? {};
    return { system, tools, messages: this.messages, cacheKey };
  }

  measure(): { tokens: number; scale: number } {
    return { tokens: Math.round(this.estimated * this.scale), scale: this.scale };
  }

  /** Thinking is signed over all that came before it, so none outlives a boundary. */
  private restart(messages: Message[]): void {
    this.messages = messages.map(withoutThinking).filter(({ blocks }) => blocks.length);
    this.estimated = estimateAll(this.messages) + (this.setup ? estimateFixed(this.setup) : 0);
  }
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}
