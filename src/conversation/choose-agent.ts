import * as l10n from '@vscode/l10n';
import { AUTO, DEFAULT_AGENT, type Agent } from '../agents/agent';
import { route } from '../agents/router';
import { abortable } from '../common/within';
import { typedText } from '../memory/news';
import { providerFor, type Home, type Seat } from './assemble';
import { openEntries } from './recovery';
import { withUsageRecorded } from './spending';

export async function chooseAgent(
  home: Home,
  agents: Agent[],
  seat: Pick<Seat, 'signal' | 'trace'>,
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
      const connection = await abortable(home.services.connect(), seat.signal);
      const provider = withUsageRecorded(providerFor(home, { ...seat, connection }), (usage) =>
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
