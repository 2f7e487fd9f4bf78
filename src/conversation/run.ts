import { randomUUID } from 'node:crypto';
import * as l10n from '@vscode/l10n';
import { AUTO, CODE_ANALYZER, DEFAULT_AGENT, type Agent } from '../agents/agent';
import { ANALYSER_STEPS, analyserTask, mergedReports } from '../agents/analysis';
import { emptyProject, loadProject } from '../agents/project';
import { route } from '../agents/router';
import { messageOf } from '../kernel/events';
import type { Ending } from '../kernel/scheduler';
import { compact } from '../memory/compaction';
import { typedText } from '../memory/news';
import { compactorFor, providerFor, type Home, type Scope, type Seat } from './assemble';
import { endEntry } from './ending';
import { LogMemory } from './log-memory';
import { withConsent } from './permissions';
import { openEntries } from './recovery';
import { withUsageRecorded } from './spending';
import { Team } from './team';
import type { Thread } from './thread';
import { maxResultChars } from './toolset';
import { totalsOf } from './totals';
import type { Trace } from './tracing';

/** The analysers' reports together take at most this share of the window. */
const REPORTS_SHARE = 0.3;
const MAX_REPORT_TOKENS = 1_500;

/** One run, from its `run` entry to its `end`. It throws only if the end cannot be stored. */
export async function performRun(home: Home, thread: Thread, signal: AbortSignal): Promise<Ending> {
  const { log } = home;
  const id = randomUUID();
  let trace: Trace | undefined;
  let ending: Ending;
  try {
    trace = await startTracing(home);
    ending = await lead(home, id, { thread, signal, trace });
  } catch (cause) {
    ending = { outcome: 'stopped', text: '' };
    if (!signal.aborted) {
      ending = { outcome: 'error', text: '', cause };
      home.showLive({ type: 'error', message: messageOf(cause) });
    }
  }
  await trace?.end(ending.outcome, (error) =>
    log.append({ type: 'notice', text: messageOf(error) }),
  );
  const entries = openEntries(log);
  if (!entries.some((entry) => entry.type === 'run')) log.append({ type: 'run', id });
  if (ending.outcome === 'done' && !ending.text.trim()) {
    log.append({ type: 'notice', text: l10n.t('The model ended without an answer.') });
  }
  log.append({ ...endEntry(ending), ...totalsOf(entries) });
  return ending;
}

export async function compactNow(home: Home, thread: Thread, signal: AbortSignal): Promise<void> {
  const connection = await home.services.connect();
  const memory = new LogMemory(home.log, thread.context);
  const provider = providerFor(home, { connection });
  const compactor = compactorFor(home, { thread, connection }, provider, memory);
  await compactor.record(compact(thread.context.request(home.log.id), compactor, signal));
}

async function lead(home: Home, id: string, start: Pick<Seat, 'thread' | 'signal' | 'trace'>) {
  const { services, state, log } = home;
  const { signal } = start;
  const settings = services.settings();
  const files = services.files();
  const readOnly = () => state.mode === 'ask' || !services.trusted();
  const [active, project, notes] = await Promise.all([
    services.connect(),
    services.trusted() ? loadProject(files.reader) : emptyProject(),
    services.notes.list().catch((error) => {
      log.append({ type: 'notice', text: messageOf(error) });
      return [];
    }),
  ]);
  const agent = await chooseAgent(home, project.agents, { ...start, connection: active });
  const connection = agent.profile ? await services.connect(agent.profile) : active;
  const resultChars = maxResultChars(connection.contextWindow);
  const outside = await services.outsideTools(readOnly(), resultChars, signal);
  const outsideTools = outside.map((tool) => withConsent(tool, services));
  signal.throwIfAborted();
  log.append({
    type: 'run',
    id,
    profile: connection.profile,
    ...(state.agent && { agent: agent.name }),
    ...(state.agent === AUTO && { routed: true }),
  });

  const scope: Scope = { id, home, settings, files, project, notes, outsideTools };
  const team = new Team(scope);
  const seat = team.narrowed({ ...start, connection, readOnly, allowed: settings.tools }, agent);
  await fanOut(home, team, seat);
  return team.work(seat);
}

async function chooseAgent(
  home: Home,
  agents: Agent[],
  seat: Pick<Seat, 'connection' | 'signal' | 'trace'>,
): Promise<Agent> {
  const { log, state } = home;
  let name = state.agent ?? DEFAULT_AGENT.name;
  if (name === AUTO) {
    const task = openEntries(log)
      .map((entry) => (entry.type === 'message' ? typedText(entry.message) : ''))
      .join('\n');
    const last = log.entries.findLast((entry) => entry.type === 'run');
    // Continuing is no new task, so the agent that began it goes on.
    if (task.trim() || !last?.routed) {
      const provider = withUsageRecorded(providerFor(home, seat), (usage) =>
        log.append({ type: 'usage', usage }),
      );
      const latest = state.context.messages.map(typedText).findLast(Boolean) ?? '';
      return route(task.trim() || latest, agents, provider, seat.signal);
    }
    name = last.agent ?? DEFAULT_AGENT.name;
  }
  const agent = [DEFAULT_AGENT, ...agents].find((each) => each.name === name);
  if (agent) return agent;
  const names = agents.map((each) => each.name).join(', ');
  throw new Error(l10n.t('No agent is named "{0}". Choose one of: {1}.', name, names));
}

/** Shares a large folder among analysers, unless their reports or an answer are there already. */
async function fanOut({ log }: Home, team: Team, seat: Seat): Promise<void> {
  const parts = log.entries.find((entry) => entry.type === 'map')?.parts;
  if (!parts || !seat.thread.context.messages.every(typedText)) return;
  const share = (seat.connection.contextWindow * REPORTS_SHARE) / parts.length;
  const tokens = Math.min(share, MAX_REPORT_TOKENS);
  const errand = { agent: CODE_ANALYZER, signal: seat.signal, maxSteps: ANALYSER_STEPS };
  const settled = await Promise.allSettled(
    parts.map((paths) =>
      team.delegate(seat, { ...errand, task: analyserTask(paths, Math.round(tokens / 2)) }),
    ),
  );
  seat.signal.throwIfAborted();
  const reports = settled.flatMap((one) => (one.status === 'fulfilled' ? one.value : []));
  // With nothing to merge, the main agent meets the same fault and reports it with its cure.
  if (reports.every(({ status }) => status)) return;
  const texts = reports.map(({ text }) => text);
  log.append({ type: 'message', message: mergedReports(texts, tokens) });
}

async function startTracing({ services, log, state }: Home): Promise<Trace | undefined> {
  const { otel } = services.settings();
  if (!otel.endpoint) return undefined;
  const { startTrace } = await import('./tracing');
  return startTrace({ ...otel, conversation: log.id, agent: state.agent });
}
