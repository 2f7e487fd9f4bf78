import * as l10n from '@vscode/l10n';
import { AUTO, DEFAULT_AGENT, type Agent } from '../../agents/agent';
import { route } from '../../agents/router';
import { abortable } from '../../common/within';
import { getTypedText } from '../../memory/news';
import { getOpenEntries } from '../log/recovery';
import { wrapProvider } from './assemble';
import type { RunOwner, Worker } from './context';
import { withUsageRecorded } from './spending';

export async function chooseAgent(
  conversation: RunOwner,
  agents: Agent[],
  worker: Pick<Worker, 'signal' | 'trace'>,
): Promise<Agent> {
  const { log, state } = conversation;
  let name = state.agent ?? DEFAULT_AGENT.name;
  if (name === AUTO) {
    const task = getOpenEntries(log)
      .map((entry) => (entry.type === 'message' ? getTypedText(entry.message) : ''))
      .join('\n');
    const last = log.entries.findLast((entry) => entry.type === 'run');
    // Continuing is no new task, so the agent that began it goes on.
    if (task.trim() || !last?.routed) {
      const connection = await abortable(conversation.services.connect(), worker.signal);
      const provider = withUsageRecorded(
        wrapProvider(conversation, { ...worker, connection }),
        (usage) => log.append({ type: 'usage', usage }),
      );
      const latest = state.context.messages.map(getTypedText).findLast(Boolean) ?? '';
      return route(task.trim() || latest, agents, provider, worker.signal);
    }
    name = last.agent ?? DEFAULT_AGENT.name;
  }
  const agent = [DEFAULT_AGENT, ...agents].find((each) => each.name === name);
  if (agent) return agent;
  const names = agents.map((each) => each.name).join(', ');
  throw new Error(l10n.t('No agent is named "{0}". Choose one of: {1}.', name, names));
}
