import * as l10n from '@vscode/l10n';
import type { RunEvent } from '../../kernel/events';
import type { Memory } from '../../kernel/memory';
import type { Message } from '../../kernel/message';
import type { Request } from '../../kernel/provider';
import type { Compaction } from '../../memory/compaction/strategy';
import { findLatest, news } from '../../memory/news';
import type { Context } from './context';
import type { EntryBody, Setup } from './entry';
import type { Log } from './log';

/** The kernel's memory for one thread of a log. */
export class LogMemory implements Memory {
  private readonly startedAt = new Map<string, number>();

  constructor(
    private readonly log: Log,
    private readonly context: Context,
    private readonly thread?: string,
    /** Runs when messages can be added without parting a request from its reply. */
    private readonly betweenSteps?: () => void,
  ) {}

  load(): Promise<Request> {
    this.betweenSteps?.();
    // No API takes a request that ends with the model's own words.
    if (this.context.messages.at(-1)?.role === 'assistant') {
      this.write({ type: 'message', message: news('Continue.', l10n.t('Continued')) });
    }
    return Promise.resolve(this.context.request(this.thread ?? this.log.id));
  }

  append(message: Message): Promise<void> {
    const [first] = message.blocks;
    const key = first?.type === 'tool_result' ? `call ${first.callId}` : message.role;
    const since = this.startedAt.get(key);
    this.startedAt.delete(key);
    this.write({ type: 'message', message, ms: since && Date.now() - since });
    return Promise.resolve();
  }

  /** Notes when steps and calls start, for the timeline. */
  watch(event: RunEvent): void {
    if (event.type === 'step') this.startedAt.set('assistant', Date.now());
    if (event.type === 'tool_start') this.startedAt.set(`call ${event.call.id}`, Date.now());
  }

  /** A new role or tool set is a boundary. New instructions are only appended, to spare the cache. */
  adopt(wanted: Setup): void {
    let { setup } = this.context;
    const sameTools = JSON.stringify(setup?.tools) === JSON.stringify(wanted.tools);
    if (setup?.role !== wanted.role || !sameTools) {
      setup = wanted;
      this.write({ type: 'setup', ...setup });
    }
    const told = findLatest(this.context.messages, 'instructions') ?? announce(setup);
    if (announce(wanted) === told) return;
    const message = news(announce(wanted), l10n.t('The instructions changed.'), 'instructions');
    this.write({ type: 'message', message });
  }

  /** The prefix is lost anyway, so the system prompt is brought up to date with it. */
  compacted(compaction: Compaction, wanted?: Setup): void {
    this.write({ type: 'compaction', ...compaction });
    if (wanted && wanted.system !== this.context.setup?.system) {
      this.write({ type: 'setup', ...wanted });
    }
  }

  write(body: EntryBody): void {
    this.log.append({ ...body, thread: this.thread });
  }
}

function announce({ instructions }: Setup): string {
  return `These replace all earlier standing instructions:\n${instructions || '(none)'}`;
}
