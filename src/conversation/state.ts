import type { Usage } from '../kernel/message';
import { Context } from './log/context';
import type { Entry, Mode, Queued } from './log/entry';
import type { Log } from './log/log';
import { addUsage, getUsage } from './log/totals';

/** Where a conversation stands, folded from its log. */
export class ConversationState {
  readonly context = new Context();
  /** Empty until the first message. */
  title = '';
  mode: Mode = 'agent';
  agent?: string;
  queue: Queued[] = [];
  usage?: Usage;
  /** What the run under way has cost, as far as prices are known. */
  runCost = 0;

  constructor(log: Log) {
    for (const entry of log.entries) this.apply(entry);
    log.follow((entry) => this.apply(entry));
  }

  private apply(entry: Entry): void {
    const usage = getUsage(entry);
    this.context.apply(entry);
    this.usage = addUsage(this.usage, usage);
    this.runCost += usage?.cost ?? 0;
    if (entry.type === 'title') this.title = entry.title;
    else if (entry.type === 'choices') ({ mode: this.mode, agent: this.agent } = entry);
    else if (entry.type === 'queue') this.queue = entry.items;
    else if (entry.type === 'end' && !entry.thread) this.runCost = 0;
    else if (entry.type === 'message' && entry.queued) {
      this.queue = this.queue.filter(({ id }) => id !== entry.queued);
    }
  }
}
