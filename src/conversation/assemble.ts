import * as l10n from '@vscode/l10n';
import type { Agent } from '../agents/agent';
import type { Project } from '../agents/project';
import { instructionsOf, roleOf, systemOf } from '../agents/prompt';
import { abortable } from '../common/within';
import type { RunEvent } from '../kernel/events';
import type { Message } from '../kernel/message';
import type { Provider } from '../kernel/provider';
import { Registry } from '../kernel/registry';
import type { Run } from '../kernel/scheduler';
import type { Tool } from '../kernel/tool';
import { withCompaction, type Compactor } from '../memory/compaction';
import { importanceStrategy } from '../memory/importance';
import { isNews } from '../memory/news';
import { withRunawayGuard } from '../memory/runaway-guard';
import type { Strategy } from '../memory/strategy';
import { summaryStrategy } from '../memory/summary';
import { windowStrategy } from '../memory/window';
import { withCost } from '../providers/cost';
import { ProviderError } from '../providers/errors';
import type { ToolKit } from '../tools/tool-kit';
import { openWorkspace } from '../workspace/door';
import type { Files } from '../workspace/file-writer';
import type { Journal } from '../workspace/journal';
import type { Setup } from './entry';
import type { Log } from './log';
import { LogMemory } from './log-memory';
import { withReadOnly } from './permissions';
import type { Connection, Services, Settings } from './services';
import { withSpendingCap, withUsageRecorded } from './spending';
import type { State } from './state';
import type { Thread } from './thread';
import { builtInTools, maxResultChars, READING_TOOLS } from './toolset';
import type { Trace } from './tracing';

/** The conversation, as a run sees it. */
export interface Home {
  readonly services: Services;
  readonly log: Log;
  readonly state: State;
  readonly journal: Journal;
  /** The user said "Allow edits in this conversation". It is never stored. */
  editsAllowed: boolean;
  deliverQueue(which?: (message: Message) => boolean): void;
  showLive(event: RunEvent, thread?: string): void;
  whileCompacting<T>(work: Promise<T>): Promise<T>;
}

/** What the main agent and its subagents share in one run. */
export interface Scope {
  id: string;
  home: Home;
  settings: Settings;
  files: Files;
  project: Project;
  notes: string[];
  outsideTools: Tool[];
  /** What the user sends now is meant for this run's model and agent. */
  takesMessages(): boolean;
}

/** One agent's part in a run. */
export interface Seat {
  agent: Agent;
  thread: Thread;
  connection: Connection;
  signal: AbortSignal;
  /** The names that every agent above this one may use. Unset means all. */
  allowed?: string[];
  readOnly: () => boolean;
  trace?: Trace;
}

export function onlyReading({ tools }: Agent, { outsideTools }: Scope): boolean {
  const outside = outsideTools.filter((tool) => tool.readOnly === true).map(({ name }) => name);
  return tools?.every((name) => [...READING_TOOLS, ...outside].includes(name)) ?? false;
}

/** Plugs everything into the kernel's three interfaces, and logs the setup if it is new. */
export function assemble(scope: Scope, seat: Seat, delegate: Tool[]): Omit<Run, 'maxSteps'> {
  const { home, settings, project, files } = scope;
  const { thread } = seat;
  const tools = toolsFor(scope, seat, delegate);
  const role = roleOf(seat.agent, {
    roots: files.reader.roots.map(({ name }) => name),
    readOnly: seat.readOnly(),
    shell: tools.some(({ name }) => name === 'run_command')
      ? home.services.shell.description
      : undefined,
  });
  const instructions = instructionsOf(settings.systemPrompt, project);
  const setup: Setup = {
    role,
    instructions,
    system: systemOf(role, instructions, scope.notes),
    tools: tools.map(({ name, description, schema }) => ({ name, description, schema })),
  };
  const deliver = () => home.deliverQueue(scope.takesMessages() ? undefined : isNews);
  const betweenSteps = thread.id ? undefined : deliver;
  const memory = new LogMemory(home.log, thread.context, thread.id, betweenSteps);
  memory.adopt(setup);
  const provider = providerFor(home, seat);
  const compactor = compactorFor(home, seat, provider, memory, setup);
  return {
    provider,
    registry: new Registry(tools),
    memory: withRunawayGuard(withCompaction(memory, compactor)),
    signal: seat.signal,
    listener(event) {
      if (event.type === 'step') thread.readings.deliver();
      memory.watch(event);
      home.showLive(event, thread.id);
    },
  };
}

export function providerFor(home: Home, seat: Pick<Seat, 'connection' | 'trace'>): Provider {
  const { provider, profile } = seat.connection;
  // One from another extension may ignore Stop.
  const stoppable: Provider = {
    reply(request, { signal, emit }) {
      const untilStopped: typeof emit = (event) => void (signal.aborted || emit(event));
      return abortable(provider.reply(request, { signal, emit: untilStopped }), signal);
    },
  };
  const priced = withCost(stoppable, profile);
  const traced = seat.trace?.provider(priced, profile) ?? priced;
  return withSpendingCap(traced, home.services.settings().spendingCap, () => home.state.runCost);
}

export function compactorFor(
  home: Home,
  { thread, connection }: Pick<Seat, 'thread' | 'connection'>,
  provider: Provider,
  memory: LogMemory,
  setup?: Setup,
): Compactor {
  const name = home.services.settings().strategy;
  const window = connection.contextWindow;
  const counted = withUsageRecorded(provider, (usage) => memory.write({ type: 'usage', usage }));
  const builtIn = new Map([
    ['summary', summaryStrategy(counted, window / 2)],
    ['importance', importanceStrategy],
    ['window', windowStrategy],
  ]);
  const strategy: Strategy = {
    compact(...request) {
      const chosen = builtIn.get(name) ?? home.services.strategy(name);
      if (chosen) return chosen.compact(...request);
      throw new Error(l10n.t('No memory is named "{0}". Check loupe.context.strategy.', name));
    },
  };
  return {
    name,
    strategy,
    window,
    measure: () => thread.context.measure(),
    isHopeless: (error) => error instanceof ProviderError && error.blocksAll === true,
    async record(work) {
      memory.compacted(await home.whileCompacting(work), setup);
      thread.forget();
    },
  };
}

function toolsFor(scope: Scope, seat: Seat, delegate: Tool[]): Tool[] {
  const { home, files, settings, project } = scope;
  const { services, journal } = home;
  const { thread, readOnly, allowed, trace } = seat;
  const kit: ToolKit = {
    readings: thread.readings,
    maxResultChars: maxResultChars(seat.connection.contextWindow),
    workspace: (call) =>
      openWorkspace({
        ...files,
        journal,
        call,
        run: scope.id,
        ask: services.ask,
        permission: () => (readOnly() ? 'read-only' : home.editsAllowed ? 'auto' : settings.edits),
        onAlways: () => (home.editsAllowed = true),
      }),
  };
  for (const { path, text } of project.instructions) thread.told.set(path, text);
  const builtIn = builtInTools(services, files, kit, services.trusted() ? thread.told : undefined);
  return [...builtIn, ...delegate, ...scope.outsideTools]
    .filter((tool) => (allowed?.includes(tool.name) ?? true) && (tool.readOnly || !readOnly()))
    .map((tool) => withReadOnly(tool, readOnly))
    .map((tool) => trace?.tool(tool) ?? tool);
}
