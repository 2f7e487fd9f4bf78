import { randomUUID } from 'node:crypto';
import * as l10n from '@vscode/l10n';
import pLimit from 'p-limit';
import type { Agent } from '../../agents/agent';
import { clip } from '../../common/clip';
import { abortable } from '../../common/within';
import { getErrorMessage } from '../../kernel/events';
import { userMessage, type Message } from '../../kernel/message';
import type { Ending } from '../../kernel/scheduler';
import type { ToolOutput } from '../../kernel/tool';
import { news } from '../../memory/news';
import { getMaxResultChars } from '../../tools/context';
import type { Delegate } from '../../tools/delegate';
import { Context } from '../log/context';
import type { Entry } from '../log/entry';
import { sumTotals } from '../log/totals';
import { runAgent } from './assemble';
import { createWorker, Thread, type RunContext, type Worker } from './context';
import { createEndEntry } from './ending';

const MAX_DEPTH = 2;
const MAX_AT_ONCE = 4;
const MAX_PER_RUN = 24;
const MAX_LISTED_CHARS = 1_000;

interface Delegation {
  agent: Agent;
  task: string;
  signal: AbortSignal;
  callId?: string;
  maxSteps?: number;
}

/** The subagents of one run. They share its log, undo, approvals and spending cap. */
export class Subagents {
  /** One limit for each depth, so that a parent never holds the place its child waits for. */
  private readonly limits = Array.from({ length: MAX_DEPTH }, () => pLimit(MAX_AT_ONCE));
  private readonly started: Promise<unknown>[] = [];

  constructor(private readonly run: RunContext) {}

  /** After Stop a parent may give up on a subagent, which must still end before the run does. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.started);
  }

  /** Runs a subagent with a fresh context, and gives only its answer. */
  async delegate(parent: Worker, delegation: Delegation): Promise<ToolOutput> {
    const limit = this.limits[parent.thread.depth];
    if (!limit || this.started.length >= MAX_PER_RUN) {
      throw new Error(`This run has used its ${MAX_PER_RUN} subagents. Do the rest yourself.`);
    }
    const { entries } = this.run.conversation.log;
    const start = entries.length;
    const running = limit(() => this.runBelow(parent, delegation));
    this.started.push(running);
    const { outcome, text, cause } = await running;
    const answer = clip(text.trim(), getMaxResultChars(parent.connection.contextWindow));
    if (outcome === 'done') return { text: answer || 'The agent gave no answer.' };
    const why = cause ? getErrorMessage(cause) : outcome;
    const status = outcome === 'stopped' ? 'stopped' : 'error';
    // One that may write runs alone, so the entries are its own.
    const acts = createWorker(this.run, parent, delegation.agent).readOnly()
      ? ''
      : describeChanges(entries.slice(start));
    return { status, text: `The agent did not finish (${why}). ${acts}${answer}`.trim() };
  }

  /** The agents that `worker` may give a task to. */
  listDelegates(worker: Worker): Delegate[] {
    if (worker.thread.depth >= MAX_DEPTH) return [];
    return this.run.customizations.agents.map((agent) => {
      const readOnly = createWorker(this.run, worker, agent).readOnly();
      // What was scheduled beside other reads stays a read, whatever the mode becomes.
      const parent = { ...worker, readOnly: () => readOnly || worker.readOnly() };
      return {
        ...agent,
        readOnly,
        run: (task, { signal, callId }) => this.delegate(parent, { agent, task, signal, callId }),
      };
    });
  }

  private async runBelow(parent: Worker, delegation: Delegation): Promise<Ending> {
    const { agent, task, signal, callId, maxSteps } = delegation;
    const { log, services } = this.run.conversation;
    signal.throwIfAborted();
    const connection = agent.profile
      ? await abortable(services.connect(agent.profile), signal)
      : parent.connection;
    const id = randomUUID();
    const thread = new Thread(new Context(id), id, parent.thread.depth + 1);
    const trace = parent.trace?.child(agent.name);
    const worker = createWorker(this.run, { ...parent, thread, connection, signal, trace }, agent);
    const delegates = this.listDelegates(worker);
    const say = (message: Message) => log.append({ type: 'message', message, thread: id });
    const unfollow = log.follow((entry) => thread.context.apply(entry));
    try {
      const about = { id, agent: agent.name, task, callId, profile: connection.profile };
      log.append({ type: 'delegation', ...about, thread: parent.thread.id });
      say(userMessage(task));
      let ending = await runAgent(this.run, worker, delegates, maxSteps);
      if (ending.outcome === 'max_steps') {
        say(news('No steps are left. Answer now, without tools.', l10n.t('Out of steps')));
        ending = await runAgent(this.run, worker, delegates, 1);
      }
      log.append({ ...createEndEntry(ending), thread: id });
      await trace?.end(ending.outcome);
      return ending;
    } finally {
      unfollow();
    }
  }
}

function describeChanges(entries: Entry[]): string {
  const { edited = [], changedByCommands = [] } = sumTotals(entries).effects ?? {};
  const list = (lead: string, paths: string[]) =>
    paths.length > 0 ? `${lead} ${clip(paths.join(', '), MAX_LISTED_CHARS)}. ` : '';
  const files =
    list('It changed', edited) + list('While its commands ran, these changed:', changedByCommands);
  return `${files}It may have done part of the task: check before repeating it. `;
}
