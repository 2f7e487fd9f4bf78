import { localizeDescription } from '../../../agents/agent';
import type { Customizations } from '../../../agents/customizations';
import type { Conversation } from '../../../conversation/conversation';
import type { ReviewStatus, Status } from '../../../protocol';
import { configuration } from '../settings';
import type { WindowServices } from '../window-services';
import { slashCommands } from './sender';

export function buildStatus(
  conversation: Conversation,
  services: WindowServices,
  customizations: Customizations,
  review: ReviewStatus,
): Status {
  const { state, log, running, compacting, queue, fault } = conversation;
  const { title, mode, agent, usage, tasks, plan, jobEnds } = state;
  const agentsOwn = customizations.agents.find(({ name }) => name === agent)?.profile;
  const own = agentsOwn ? services.models.find(agentsOwn) : undefined;
  const used = own ?? services.models.active();
  const { contextWindow: window, vision } = services.models.abilities(agentsOwn);
  const agents = customizations.agents.map((each) => ({
    name: each.name,
    description: localizeDescription(each),
  }));
  return {
    ...review,
    title,
    mode,
    agent,
    agents,
    usage,
    tasks,
    plan,
    jobEnds,
    running,
    compacting,
    queue,
    elsewhere: log.elsewhere,
    trusted: services.trusted(),
    slashes: [
      ...slashCommands().map(({ name, description }) => slash('command', { name, description })),
      ...agents.map((each) => slash('agent', each)),
      ...customizations.skills.map(({ name, description }) =>
        slash('skill', { name, description }),
      ),
    ],
    profiles: services.models.profiles().map(({ name }) => name),
    model: used && {
      profile: used.name,
      id: used.model,
      effort: used.effort,
      vision,
      isAgents: Boolean(own),
    },
    context: state.context.setup && { used: state.context.measure().tokens, window },
    questions: services.questions.waiting.map(({ id, question, callId }) => ({
      id,
      question,
      callId,
    })),
    runningChats: services.conversations.running.map((each) => each.log.id),
    jobs: services.shell.jobs(),
    warnings: [...(fault ? [fault] : []), ...customizations.warnings, ...services.warnings],
    sendKey: configuration().get('sendKey') === 'ctrlEnter' ? 'ctrlEnter' : 'enter',
  };
}

type Slash = Status['slashes'][number];

function slash(kind: Slash['kind'], item: Omit<Slash, 'kind'>): Slash {
  return { ...item, kind };
}
