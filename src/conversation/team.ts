import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import * as l10n from '@vscode/l10n';
import pLimit from 'p-limit';
import type { Agent } from '../agents/agent';
import { clip } from '../common/clip';
import { abortable } from '../common/within';
import { messageOf } from '../kernel/events';
import { userMessage, type Message } from '../kernel/message';
import { run, type Ending } from '../kernel/scheduler';
import type { Tool, ToolOutput } from '../kernel/tool';
import { news } from '../memory/news';
import { delegateTool, type Delegate } from '../tools/delegate';
import { assemble, onlyReading, type Scope, type Seat } from './assemble';
import { Context } from './context';
import { endEntry } from './ending';
import type { Entry } from './entry';
import { Thread } from './thread';
import { maxResultChars } from './toolset';
import { totalsOf } from './totals';

const MAX_DEPTH = 2;
const MAX_AT_ONCE = 4;
const MAX_PER_RUN = 24;
const MAX_LISTED_CHARS = 1_000;

interface Errand {
  agent: Agent;
  task: string;
  signal: AbortSignal;
  callId?: string;
  maxSteps?: number;
}

/** The agents of one run. They share its log, journal, approvals and spending cap. */
export class Team {
  /** One limit for each depth, so that a parent never holds the place its child waits for. */
  private readonly limits = Array.from({ length: MAX_DEPTH }, () => pLimit(MAX_AT_ONCE));
  private readonly started: Promise<unknown>[] = [];

  constructor(private readonly scope: Scope) {}

  /** The seat that `agent` gets below `above`, which can only be narrower. */
  narrowed(above: Omit<Seat, 'agent'>, agent: Agent): Seat {
    const reading = onlyReading(agent, this.scope);
    const allowed = agent.tools?.filter((name) => above.allowed?.includes(name) ?? true);
    return {
      ...above,
      agent,
      allowed: allowed ?? above.allowed,
      readOnly: () => reading || above.readOnly(),
    };
  }

  async work(seat: Seat, maxSteps = this.scope.settings.maxSteps): Promise<Ending> {
    // Each call that runs side by side listens to it.
    setMaxListeners(Infinity, seat.signal);
    return run({ ...assemble(this.scope, seat, this.delegateTool(seat)), maxSteps });
  }

  /** After Stop a parent may give up on a subagent, which must still end before the run does. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.started);
  }

  /** Runs a subagent with a fresh context, and gives only its answer. */
  async delegate(parent: Seat, errand: Errand): Promise<ToolOutput> {
    const limit = this.limits[parent.thread.depth];
    if (!limit || this.started.length >= MAX_PER_RUN) {
      throw new Error(`This run has used its ${MAX_PER_RUN} subagents. Do the rest yourself.`);
    }
    const { entries } = this.scope.home.log;
    const start = entries.length;
    const running = limit(() => this.runBelow(parent, errand));
    this.started.push(running);
    const { outcome, text, cause } = await running;
    const answer = clip(text.trim(), maxResultChars(parent.connection.contextWindow));
    if (outcome === 'done') return { text: answer || 'The agent gave no answer.' };
    const why = cause ? messageOf(cause) : outcome;
    const status = outcome === 'stopped' ? 'stopped' : 'error';
    // One that may write runs alone, so the entries are its own.
    const acts = this.narrowed(parent, errand.agent).readOnly() ? '' : actsIn(entries.slice(start));
    return { status, text: `The agent did not finish (${why}). ${acts}${answer}`.trim() };
  }

  private delegateTool(seat: Seat): Tool[] {
    if (seat.thread.depth >= MAX_DEPTH) return [];
    const delegates = this.scope.project.agents.map((agent): Delegate => {
      const readOnly = this.narrowed(seat, agent).readOnly();
      // What was scheduled beside other reads stays a read, whatever the mode becomes.
      const parent = { ...seat, readOnly: () => readOnly || seat.readOnly() };
      return {
        ...agent,
        readOnly,
        run: (task, { signal, callId }) => this.delegate(parent, { agent, task, signal, callId }),
      };
    });
    return [delegateTool(delegates)];
  }

  private async runBelow(parent: Seat, errand: Errand): Promise<Ending> {
    const { agent, task, signal, callId, maxSteps } = errand;
    const { log, services } = this.scope.home;
    signal.throwIfAborted();
    const connection = agent.profile
      ? await abortable(services.connect(agent.profile), signal)
      : parent.connection;
    const id = randomUUID();
    const thread = new Thread(new Context(id), id, parent.thread.depth + 1);
    const trace = parent.trace?.child(agent.name);
    const seat = this.narrowed({ ...parent, thread, connection, signal, trace }, agent);
    const say = (message: Message) => log.append({ type: 'message', message, thread: id });
    const unfollow = log.follow((entry) => thread.context.apply(entry));
    try {
      const about = { id, agent: agent.name, task, callId, profile: connection.profile };
      log.append({ type: 'delegation', ...about, thread: parent.thread.id });
      say(userMessage(task));
      let ending = await this.work(seat, maxSteps);
      if (ending.outcome === 'max_steps') {
        say(news('No steps are left. Answer now, without tools.', l10n.t('Out of steps')));
        ending = await this.work(seat, 1);
      }
      log.append({ ...endEntry(ending), thread: id });
      await trace?.end(ending.outcome);
      return ending;
    } finally {
      unfollow();
    }
  }
}

function actsIn(entries: Entry[]): string {
  const { edited = [], changedByCommands = [] } = totalsOf(entries).effects ?? {};
  const changed = [...new Set([...edited, ...changedByCommands])].join(', ');
  const files = changed && `It changed ${clip(changed, MAX_LISTED_CHARS)}. `;
  return `${files}It may have done part of the task: check before repeating it. `;
}
