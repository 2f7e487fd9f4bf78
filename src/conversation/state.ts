import type { Usage } from '../kernel/message';
import { isFromUser } from '../memory/news';
import type { JobEnd } from '../tools/shell/details';
import type { Task } from '../tools/update-tasks';
import { Context } from './log/context';
import type { Entry, Forked, Mode, Queued } from './log/entry';
import type { Log } from './log/log';
import { addUsage, getDetails, getUsage } from './log/totals';

/** Where a conversation stands, folded from its log. */
export class ConversationState {
  readonly context = new Context();
  /** It has a place in History, and a draft of its own. */
  hasBegun = false;
  title = '';
  mode: Mode = 'agent';
  agent?: string;
  queue: Queued[] = [];
  usage?: Usage;
  tasks: Task[] = [];
  readonly jobEnds: Record<string, JobEnd> = {};
  /** Until the next run. */
  plan?: string;
  isProvisional = false;
  /** The id of the conversation that this is a fork of, and the runs that it left out. */
  forkOf?: string;
  leftOut: string[] = [];
  /** Set in a fork until its own first run. */
  justForked?: Forked;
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
    if (entry.thread) return;
    switch (entry.type) {
      case 'title':
        this.title = entry.title;
        this.hasBegun = true;
        break;
      case 'choices':
        ({ mode: this.mode, agent: this.agent } = entry);
        break;
      case 'queue':
        this.queue = entry.items;
        break;
      case 'job':
        this.jobEnds[entry.end.job] = entry.end;
        break;
      case 'plan':
        this.plan = entry.text;
        break;
      case 'header':
        this.forkOf = entry.forkOf;
        break;
      case 'forked':
        this.leftOut = entry.leftOut;
        this.justForked = entry;
        break;
      case 'provisional':
        this.isProvisional = true;
        break;
      case 'run':
        this.plan = this.justForked = undefined;
        this.isProvisional = false;
        if (this.tasks.every(({ status }) => status === 'done')) this.tasks = [];
        break;
      case 'message': {
        if (isFromUser(entry.message)) this.isProvisional = false;
        const details = getDetails(entry);
        if (details?.kind === 'tasks') this.tasks = details.tasks;
        if (entry.queued) this.queue = this.queue.filter(({ id }) => id !== entry.queued);
        break;
      }
      case 'end':
        this.runCost = 0;
        break;
      case 'setup':
      case 'compaction':
      case 'usage':
      case 'learned':
      case 'map':
      case 'delegation':
      case 'notice':
    }
  }
}
