import { setMaxListeners } from 'node:events';
import * as l10n from '@vscode/l10n';
import { withNestedInstructions } from '../../agents/nested-instructions';
import { buildSystemPrompt, describeRole, joinInstructions } from '../../agents/prompt';
import { openWorkspace } from '../../changes/workspace/open';
import type { Provider } from '../../kernel/provider';
import { Registry } from '../../kernel/registry';
import { run as runLoop, type Ending } from '../../kernel/scheduler';
import type { Tool, ToolContext } from '../../kernel/tool';
import { withCompaction, type Compactor } from '../../memory/compaction/compaction';
import { importanceStrategy } from '../../memory/compaction/importance';
import type { Strategy } from '../../memory/compaction/strategy';
import { summaryStrategy } from '../../memory/compaction/summary';
import { windowStrategy } from '../../memory/compaction/window';
import { isNews, news } from '../../memory/news';
import { withRunawayGuard } from '../../memory/runaway-guard';
import { Policy } from '../../policy/policy';
import { withCost } from '../../providers/catalog/cost';
import { ProviderError } from '../../providers/transport/errors';
import { getMaxResultChars } from '../../tools/context';
import type { Delegate } from '../../tools/delegate';
import { listServerInstructions } from '../../tools/mcp/instructions';
import { createBuiltInTools, findTool } from '../../tools/table';
import { describeTasks } from '../../tools/update-tasks';
import type { Setup } from '../log/entry';
import { LogMemory } from '../log/log-memory';
import type { RunContext, RunOwner, Thread, Worker } from './context';
import { withLearningLogged } from './learning';
import { withConsent, withReadOnly } from './permissions';
import { withSilenceShown } from './silence';
import { withSpendingCap, withUsageRecorded } from './spending';

const MAX_RECALL_CHARS = 5_000;

/** Plugs everything into the kernel's three interfaces, logs the setup if it is new, and loops. */
export function runAgent(
  run: RunContext,
  worker: Worker,
  delegates: Delegate[],
  maxSteps = run.settings.maxSteps,
): Promise<Ending> {
  const { conversation, settings, customizations, files } = run;
  const { thread } = worker;
  const tools = createTools(run, worker, delegates);
  const role = describeRole(worker.agent, {
    roots: files.reader.roots.map(({ name }) => name),
    mode:
      thread.depth === 0 && conversation.state.mode === 'plan'
        ? 'plan'
        : worker.readOnly()
          ? 'ask'
          : 'agent',
    shell: tools.some(({ name }) => name === 'run_command')
      ? conversation.services.shell.description
      : undefined,
  });
  const instructions = joinInstructions(
    settings.systemPrompt,
    customizations,
    listServerInstructions(tools),
  );
  const setup: Setup = {
    role,
    instructions,
    system: buildSystemPrompt(role, instructions, run.notes),
    tools: tools.map(({ name, description, schema }) => ({ name, description, schema })),
  };
  const deliver = () => conversation.deliverQueue(run.takesMessages() ? undefined : isNews);
  const betweenSteps = thread.id ? undefined : deliver;
  const memory = new LogMemory(conversation.log, thread.context, thread.id, betweenSteps);
  memory.adopt(setup);
  const provider = wrapProvider(conversation, worker);
  const compactor = createCompactor(conversation, worker, provider, memory, setup);
  // Each call that runs side by side listens to it.
  setMaxListeners(Infinity, worker.signal);
  return runLoop({
    maxSteps,
    provider,
    registry: new Registry(tools),
    memory: withRunawayGuard(withCompaction(memory, compactor)),
    signal: worker.signal,
    listener(event) {
      if (event.type === 'step') thread.readings.deliver();
      memory.watch(event);
      conversation.showLive(event, thread.id);
    },
  });
}

export function wrapProvider(
  conversation: RunOwner,
  worker: Pick<Worker, 'connection' | 'trace'> & { thread?: Thread },
): Provider {
  const { connection, thread } = worker;
  const { profile } = connection;
  const learning = withLearningLogged(connection, conversation.log, thread?.id);
  const priced = withCost(withSilenceShown(learning, conversation.silentRequests), profile);
  const traced = worker.trace?.provider(priced, profile) ?? priced;
  return withSpendingCap(
    traced,
    conversation.services.settings().spendingCap,
    () => conversation.state.runCost,
  );
}

export function createCompactor(
  conversation: RunOwner,
  { thread, connection }: Pick<Worker, 'thread' | 'connection'>,
  provider: Provider,
  memory: LogMemory,
  setup?: Setup,
): Compactor {
  const name = conversation.services.settings().strategy;

  const counted = withUsageRecorded(provider, (usage) => memory.write({ type: 'usage', usage }));
  const strategy: Strategy = {
    compact(...request) {
      const builtIn = new Map([
        ['summary', summaryStrategy(counted, connection.contextWindow / 2)],
        ['importance', importanceStrategy],
        ['window', windowStrategy],
      ]);
      const chosen = builtIn.get(name) ?? conversation.services.strategy(name);
      if (chosen) return chosen.compact(...request);
      throw new Error(l10n.t('No memory is named "{0}". Check loupe.context.strategy.', name));
    },
  };
  return {
    name,
    strategy,
    // It can shrink in the middle of a run.
    get window() {
      return connection.contextWindow;
    },
    measure: () => thread.context.measure(),
    isHopeless: (error) => error instanceof ProviderError && error.blocksAll === true,
    async record(work) {
      memory.compacted(await conversation.whileCompacting(work), setup);
      thread.forget();
      const { tasks } = conversation.state;
      if (thread.depth > 0 || tasks.every(({ status }) => status === 'done')) return;
      memory.write({
        type: 'message',
        message: news(describeTasks(tasks), l10n.t('Kept the task list')),
      });
    },
  };
}

function createTools(run: RunContext, worker: Worker, delegates: Delegate[]): Tool[] {
  const { conversation, files, customizations } = run;
  const { services } = conversation;
  const { thread, readOnly, allowed, trace } = worker;
  const maxResultChars = getMaxResultChars(worker.connection.contextWindow);
  const { ask } = conversation.questions;
  const policy = new Policy({
    guards: () => ({ ...services.settings(), isReadOnly: readOnly() }),
    grants: conversation.grants,
    ask,
    save: (setting, items) => services.allow(setting, items),
  });
  const wasTerminalBusy = (since: number) => services.wasTerminalBusy?.(since) ?? false;
  const origin = { run: run.id, conversation: conversation.log.id };
  const workspace = (call: ToolContext) =>
    openWorkspace({ ...files, journals: services.journals, call, origin, policy, wasTerminalBusy });
  const builtIn = createBuiltInTools({
    ...files,
    maxResultChars,
    delegates,
    isSubagent: thread.depth > 0,
    askUser: thread.depth > 0 || conversation.isUnattended ? undefined : ask,
    readings: thread.readings,
    ask,
    policy,
    conversation: origin.conversation,
    workspace,
    shell: services.shell,
    readOnly,
    isSandboxOff: () => services.settings().sandbox === 'off',
    onJobEnd: (...report) => conversation.reportJob(...report),
    recall: (query, signal) =>
      services.recall(query, Math.min(maxResultChars, MAX_RECALL_CHARS), signal),
    remember: (note) => services.notes.add(note, files.editor.unsavedFiles()),
  });
  for (const { path, text } of customizations.instructions) thread.told.set(path, text);
  const instructed = services.trusted()
    ? builtIn.map((tool) => withNestedInstructions(tool, files.reader, thread.told))
    : builtIn;
  const canSandbox = services.trusted() && services.shell.hasSandbox;
  const canRead = (tool: Tool) =>
    findTool(tool.name)?.access === 'run' ? canSandbox : tool.readOnly;
  return [...instructed, ...run.outsideTools.map((tool) => withConsent(tool, policy, workspace))]
    .filter((tool) => (allowed?.includes(tool.name) ?? true) && (!readOnly() || canRead(tool)))
    .map((tool) => withReadOnly(tool, readOnly))
    .map((tool) => trace?.tool(tool) ?? tool);
}
