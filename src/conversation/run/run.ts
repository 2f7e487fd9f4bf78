import { randomUUID } from 'node:crypto';
import { AUTO, DEFAULT_AGENT, type Agent } from '../../agents/agent';
import { loadCustomizations } from '../../agents/load-customizations';
import { noCustomizations, type Customizations } from '../../agents/customizations';
import { abortable } from '../../common/within';
import type { FileAccess } from '../../files/types';
import { getErrorMessage } from '../../kernel/events';
import type { Ending } from '../../kernel/scheduler';
import { compact } from '../../memory/compaction/compaction';
import { getMaxResultChars } from '../../tools/context';
import type { Mode } from '../log/entry';
import { LogMemory } from '../log/log-memory';
import type { Trace } from '../tracing/tracing';
import { createCompactor, runAgent, wrapProvider } from './assemble';
import { chooseAgent } from './choose-agent';
import { createWorker, type RunContext, type RunOwner, type Thread } from './context';
import { ForcedStop, logEnding, withAdvice } from './ending';
import { fanOut } from './fan-out';
import { noteOnce } from './learning';
import { warnIfUncapped } from './spending';
import { Subagents } from './subagents';

/** One run, from its `run` entry to its `end`. It throws only if the end cannot be stored. */
export async function performRun(
  conversation: RunOwner,
  thread: Thread,
  signal: AbortSignal,
): Promise<Ending> {
  const { services, state, log } = conversation;
  const id = randomUUID();
  const notify = (error: unknown) => log.append({ type: 'notice', text: getErrorMessage(error) });
  const readOnly = () => state.mode !== 'agent' || !services.trusted();
  let trace: Trace | undefined;
  let agent: Agent | undefined;
  let ending: Ending;
  const isPlanning = state.mode === 'plan';
  try {
    trace = await startTracing(conversation);
    const settings = services.settings();
    const files = services.files();
    const choices = readChoices(conversation);
    const customizations = await readCustomizations(conversation, files);
    const notes = (await services.notes.list().catch(notify)) ?? [];

    if (services.trusted()) await abortable(services.shell.prepare(settings.sandbox), signal);

    agent = await chooseAgent(conversation, customizations.agents, { signal, trace });
    const connection = await abortable(services.connect(agent.profile), signal);
    const resultChars = getMaxResultChars(connection.contextWindow);
    const outsideTools = await services.outsideTools(readOnly(), resultChars, signal);
    signal.throwIfAborted();
    log.append({
      type: 'run',
      id,
      profile: connection.profile,
      ...(state.agent && { agent: agent.name }),
      ...(state.agent === AUTO && { routed: true }),
    });

    noteOnce(log, connection.advice);

    // The router may pick another agent for another task.
    const isRouted = choices.agent === AUTO && agent !== DEFAULT_AGENT;
    const run: RunContext = {
      id,
      conversation,
      settings,
      files,
      customizations,
      notes,
      outsideTools,
      takesMessages: () => !isRouted && stillServes(choices, readChoices(conversation)),
    };
    const rights = { readOnly, allowed: settings.tools };
    const worker = createWorker(run, { thread, connection, signal, trace, ...rights }, agent);
    const subagents = new Subagents(run);
    await fanOut(conversation, subagents, worker);
    ending = withAdvice(await runAgent(run, worker, subagents.listDelegates(worker)), connection);
    await subagents.settled();
    if (isPlanning && ending.outcome === 'done' && ending.text.trim()) {
      log.append({ type: 'plan', text: ending.text.trim() });
    }
    warnIfUncapped(log, connection.profile, settings.spendingCap);
  } catch (cause) {
    ending = signal.aborted
      ? { outcome: 'stopped', text: '' }
      : { outcome: 'error', text: '', cause };
    if (!signal.aborted) conversation.showLive({ type: 'error', message: getErrorMessage(cause) });
  }
  await trace?.end(ending.outcome, notify);
  const isForced = ending.outcome === 'stopped' && signal.reason instanceof ForcedStop;
  logEnding(log, id, isForced ? { ...ending, cause: signal.reason } : ending, agent);
  return ending;
}

export async function compactNow(
  conversation: RunOwner,
  thread: Thread,
  signal: AbortSignal,
): Promise<void> {
  const { services, state, log } = conversation;
  const { agents } = await readCustomizations(conversation, services.files());
  const profile = agents.find(({ name }) => name === state.agent)?.profile;
  const connection = await abortable(services.connect(profile), signal);
  const memory = new LogMemory(log, thread.context);
  const provider = wrapProvider(conversation, { connection });
  const compactor = createCompactor(conversation, { thread, connection }, provider, memory);
  await compactor.record(compact(thread.context.request(log.id), compactor, signal));
}

async function readCustomizations(
  { services }: RunOwner,
  { reader }: FileAccess,
): Promise<Customizations> {
  return services.trusted() ? loadCustomizations(reader) : noCustomizations();
}

interface Choices {
  profile?: string;
  agent?: string;
  mode: Mode;
}

function readChoices({ services, state: { agent, mode } }: RunOwner): Choices {
  return { profile: services.activeProfile(), agent, mode };
}

/** A run can lose tools to Ask, but it gains none. */
function stillServes(then: Choices, now: Choices): boolean {
  const hasTools = now.mode === then.mode || now.mode === 'ask';
  return hasTools && now.profile === then.profile && now.agent === then.agent;
}

async function startTracing({ services, log, state }: RunOwner): Promise<Trace | undefined> {
  const { otel } = services.settings();
  if (!otel.endpoint) return undefined;
  const { startTrace } = await import('../tracing/tracing');
  return startTrace({
    ...otel,
    headers: services.traceHeaders,
    conversation: log.id,
    agent: state.agent,
  });
}
