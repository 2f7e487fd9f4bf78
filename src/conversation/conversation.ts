import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import * as l10n from '@vscode/l10n';
import { getErrorMessage, type RunEvent } from '../kernel/events';
import type { Message } from '../kernel/message';
import type { Ending } from '../kernel/scheduler';
import { getTypedText, isNews, isTyped, news } from '../memory/news';
import type { Grants } from '../policy/decide';
import type { JobEnd } from '../tools/shell/details';
import type { Mode, Queued } from './log/entry';
import type { Log } from './log/log';
import { isUnfinished, recover } from './log/recovery';
import { Questions } from './questions';
import { Thread, type RunOwner } from './run/context';
import type { ForcedStop } from './run/ending';
import { compactNow, performRun } from './run/run';
import type { Services } from './services';
import { ConversationState } from './state';
import { createTitle, listAttached } from './title';
import { toUpdate } from './to-update';
import { LiveTail, type QueuedMessage, type Update } from './updates';

type JobReport = [end: JobEnd, output: string, news?: string];

/** A log with its queue and at most one run. `change` covers what no update shows. */
export class Conversation
  extends EventEmitter<{ update: [Update]; change: []; job: JobReport }>
  implements RunOwner
{
  readonly state: ConversationState;

  readonly live = new LiveTail();
  readonly questions = new Questions();
  readonly silentRequests = new Set<AbortController>();
  isUnattended = false;
  /** What went wrong and could not be written to the log. */
  fault?: string;
  readonly thread: Thread;
  /** The queued message that the user is editing. It and those after it wait. */
  private editing?: { id: string; missedRun?: true };
  private compactions = 0;
  private busy?: { controller: AbortController; done: Promise<Ending> };

  constructor(
    readonly log: Log,
    readonly services: Services,
    readonly grants: Grants,
  ) {
    super();
    this.state = new ConversationState(log);
    this.thread = new Thread(this.state.context);

    log.follow((entry, index) => this.publish(toUpdate(entry, index)));
    this.refresh();
  }

  get running(): boolean {
    return Boolean(this.busy);
  }

  get compacting(): boolean {
    return this.compactions > 0;
  }

  /** Takes in what another window wrote, and ends a run that a crash left open. */
  refresh(): void {
    if (this.running) return;
    try {
      this.log.catchUp();
      if (isUnfinished(this.log) && !this.log.elsewhere) this.withLogLocked(() => undefined);
    } catch (error) {
      this.fault = getErrorMessage(error);
    }
  }

  /** Stores the message or throws. During a run it waits in the queue for the next step. */
  send(message: Message): Promise<Ending> {
    return this.withLogLocked(() => {
      if (!this.state.hasBegun) this.log.append({ type: 'title', title: createTitle(message) });
      this.add(message);
      return this.resume();
    });
  }

  /** Runs on from the log: after sending, a failure, a pause or a crash. Never rejects. */
  resume(): Promise<Ending> {
    return this.runExclusively(async (signal) => {
      let ending: Ending;
      do {
        this.deliverQueue();
        ending = await performRun(this, this.thread, signal);
        this.deliverQueue(isNews);
      } while (ending.outcome === 'done' && this.listDeliverable().length > 0);
      if (this.editing && ending.outcome === 'done') this.editing.missedRun = true;
      return ending;
    });
  }

  async compact(): Promise<void> {
    if (this.running) throw new Error(l10n.t('Stop the run first.'));
    if (!this.state.context.setup) throw new Error(l10n.t('There is nothing to compact yet.'));
    const waiting = new Set(this.state.queue.map(({ id }) => id));
    const { outcome } = await this.runExclusively(async (signal) => {
      const failure = await compactNow(this, this.thread, signal).catch(getErrorMessage);
      if (failure && !signal.aborted) this.notice(failure);
      this.deliverQueue(isNews);
      return { outcome: signal.aborted ? 'stopped' : 'done', text: '' };
    });
    const wasSentMeanwhile = this.state.queue.some(({ id }) => !waiting.has(id));
    if (outcome === 'done' && wasSentMeanwhile) await this.resume();
  }

  /** The queue stays as it is. */
  async stop(reason?: ForcedStop): Promise<void> {
    this.busy?.controller.abort(reason);
    await this.busy?.done;
  }

  choose(mode: Mode, agent?: string): void {
    this.log.append({ type: 'choices', mode, agent });
  }

  /** Tells the model, at its next step. */
  tell(text: string, label?: string): void {
    this.withLogLocked(() => this.add(news(text, label)));
  }

  /** A job may outlive this object, so the store hands its end to the one that is in use. */
  reportJob(...report: JobReport): void {
    // Writing would bring a deleted conversation back.
    if (existsSync(this.log.folder)) this.emit('job', ...report);
  }

  logJob(...[end, output, text]: JobReport): void {
    try {
      this.withLogLocked(() => {
        this.log.append({ type: 'job', end, output });
        if (text) this.add(news(text));
      });
    } catch (error) {
      this.fault = getErrorMessage(error);
      this.emit('change');
    }
  }

  notice(text: string): void {
    this.log.append({ type: 'notice', text });
  }

  /** Without text, removes the message. */
  editQueued(id: string, text?: string): void {
    const edit = ({ message }: Queued): Queued[] => {
      if (!text?.trim()) return [];
      const attachments = message.blocks.filter((block) => !isTyped(block));
      return [{ id, message: { ...message, blocks: [...attachments, { type: 'text', text }] } }];
    };
    this.withLogLocked(() => {
      const { queue } = this.state;
      if (!queue.some((item) => item.id === id)) {
        throw new Error(l10n.t('That message has already been sent.'));
      }
      this.log.append({ type: 'queue', items: queue.flatMap((q) => (q.id === id ? edit(q) : q)) });
    });
  }

  /** Keeps a queued message back while it is edited. Without an id, lets it go. */
  holdQueued(id?: string): void {
    const isOverdue = this.editing?.missedRun && this.state.queue.length > 0;
    this.editing = id === undefined ? undefined : { id };
    if (isOverdue && !this.editing) void this.resume();
  }

  /** What waits in the queue, as the user sees it. */
  get queue(): QueuedMessage[] {
    const spoken = this.state.queue.filter(({ message }) => !isNews(message));
    return spoken.map(({ id, message }) => ({
      id,
      text: getTypedText(message),
      attached: listAttached(message),
    }));
  }

  deliverQueue(which: (message: Message) => boolean = () => true): void {
    for (const { id, message } of this.listDeliverable()) {
      if (which(message)) this.log.append({ type: 'message', message, queued: id });
    }
  }

  showLive(live: RunEvent, thread?: string): void {
    this.publish({ live, thread, at: Date.now() });
  }

  async whileCompacting<T>(work: Promise<T>): Promise<T> {
    this.compactions++;
    this.emit('change');
    return work.finally(() => {
      this.compactions--;
      this.emit('change');
    });
  }

  private listDeliverable(): Queued[] {
    const { queue } = this.state;
    const first = queue.findIndex(({ id }) => id === this.editing?.id);
    return queue.filter(({ message }, at) => first < 0 || at < first || isNews(message));
  }

  /** A reply is signed over all that came before it, so nothing may slip in while one is written. */
  private add(message: Message): void {
    if (this.running) {
      const items = [...this.state.queue, { id: randomUUID(), message }];
      return this.log.append({ type: 'queue', items });
    }
    if (!isNews(message)) this.deliverQueue();
    this.log.append({ type: 'message', message });
  }

  /** Acts as the log's only writer, on a log that is whole. */
  private withLogLocked<T>(act: () => T): T {
    const outermost = !this.log.isLockedHere;
    const release = this.log.lock();
    try {
      if (outermost) recover(this.log);
      return act();
    } finally {
      release();
    }
  }

  private runExclusively(work: (signal: AbortSignal) => Promise<Ending>): Promise<Ending> {
    if (this.busy) return this.busy.done;
    const release = this.withLogLocked(() => this.log.lock());
    const controller = new AbortController();
    const done = work(controller.signal)
      .catch((cause): Ending => {
        this.fault = getErrorMessage(cause);
        return { outcome: 'error', text: '', cause };
      })
      .finally(() => {
        release();
        this.busy = undefined;
        this.live.clear();
        this.emit('change');
      });
    this.busy = { controller, done };
    this.fault = undefined;
    this.emit('change');
    return done;
  }

  private publish(update: Update): void {
    this.live.add(update);
    this.emit('update', update);
  }
}
