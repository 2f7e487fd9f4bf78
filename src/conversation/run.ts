import { randomUUID } from 'node:crypto';
import * as l10n from '@vscode/l10n';
import { AUTO, DEFAULT_AGENT, type Agent } from '../agents/agent';
import { loadProject } from '../agents/load-project';
import { emptyProject, type Project } from '../agents/project';
import { abortable } from '../common/within';
import { messageOf } from '../kernel/events';
import type { Ending } from '../kernel/scheduler';
import { compact } from '../memory/compaction';
import type { Files } from '../workspace/file-writer';
import { compactorFor, providerFor, type Home, type Scope, type Seat } from './assemble';
import { chooseAgent } from './choose-agent';
import { endEntry, withFixFor } from './ending';
import { fanOut } from './fan-out';
import { ForcedStop } from './forced-stop';
import { LogMemory } from './log-memory';
import { withConsent } from './permissions';
import { openEntries } from './recovery';
import { warnIfUncapped } from './spending';
import { Team } from './team';
import type { Thread } from './thread';
import { maxResultChars } from './toolset';
import { totalsOf } from './totals';
import type { Trace } from './tracing';

/** One run, from its `run` entry to its `end`. It throws only if the end cannot be stored. */
export async function performRun(home: Home, thread: Thread, signal: AbortSignal): Promise<Ending> {
  const { log } = home;
  const id = randomUUID();
  let trace: Trace | undefined;
  let ending: Ending;
  let agent: Agent | undefined;
  try {
    trace = await startTracing(home);
    ending = await lead(home, id, { thread, signal, trace }, (chosen) => (agent = chosen));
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
  const forced = ending.outcome === 'stopped' && signal.reason instanceof ForcedStop;
  const end = endEntry(forced ? { ...ending, cause: signal.reason } : ending);
  log.append({ ...withFixFor(agent, end), ...totalsOf(entries) });
  return ending;
}

export async function compactNow(home: Home, thread: Thread, signal: AbortSignal): Promise<void> {
  const { agents } = await projectOf(home, await home.services.files());
  const profile = agents.find(({ name }) => name === home.state.agent)?.profile;
  const connection = await abortable(home.services.connect(profile), signal);
  const memory = new LogMemory(home.log, thread.context);
  const provider = providerFor(home, { connection });
  const compactor = compactorFor(home, { thread, connection }, provider, memory);
  await compactor.record(compact(thread.context.request(home.log.id), compactor, signal));
}

async function projectOf({ services }: Home, { reader }: Files): Promise<Project> {
  return services.trusted() ? loadProject(reader) : emptyProject();
}

async function lead(
  home: Home,
  id: string,
  start: Pick<Seat, 'thread' | 'signal' | 'trace'>,
  onChosen: (agent: Agent) => void,
) {
  const { services, state, log } = home;
  const { signal } = start;
  const settings = services.settings();
  const files = await services.files();
  const readOnly = () => state.mode === 'ask' || !services.trusted();
  const activeProfile = services.activeProfile();
  const [project, notes] = await Promise.all([
    projectOf(home, files),
    services.notes.list().catch((error) => {
      log.append({ type: 'notice', text: messageOf(error) });
      return [];
    }),
  ]);
  const chosen = { mode: state.mode, agent: state.agent };
  const agent = await chooseAgent(home, project.agents, start);
  onChosen(agent);
  const connection = await abortable(services.connect(agent.profile), signal);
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

  const takesMessages = () =>
    services.activeProfile() === activeProfile &&
    state.agent === chosen.agent &&
    // A run gains no tools, and the router may pick another agent for another task.
    (chosen.mode === 'agent' || state.mode === 'ask') &&
    (chosen.agent !== AUTO || agent === DEFAULT_AGENT);
  const scope: Scope = { id, home, settings, files, project, notes, outsideTools, takesMessages };
  const team = new Team(scope);
  const seat = team.narrowed({ ...start, connection, readOnly, allowed: settings.tools }, agent);
  await fanOut(home, team, seat);
  const ending = await team.work(seat);
  await team.settled();
  warnIfUncapped(log, connection.profile, settings.spendingCap);
  return ending;
}

async function startTracing({ services, log, state }: Home): Promise<Trace | undefined> {
  const { otel } = services.settings();
  if (!otel.endpoint) return undefined;
  const { startTrace } = await import('./tracing');
  return startTrace({ ...otel, conversation: log.id, agent: state.agent });
}
