import { localizeDescription } from '../../agents/agent';
import type { Conversation } from '../../conversation/conversation';
import type { Status } from '../../protocol';
import type { Project } from '../project';

/** `commands` are the host's own, which the user can type after a slash. */
export function buildStatus(
  project: Project,
  conversation: Conversation,
  commands: Omit<Slash, 'kind'>[] = [],
): Status {
  const { customizations } = project;
  const { models, configuration } = project.app;
  const { state, log, running, compacting, queue, fault } = conversation;
  const { title, mode, agent, usage, tasks, plan, jobEnds } = state;
  const agentsOwn = customizations.agents.find(({ name }) => name === agent)?.profile;
  const own = agentsOwn ? models.find(agentsOwn) : undefined;
  const used = own ?? models.active();
  const { contextWindow: window, vision } = models.abilities(agentsOwn);
  const agents = customizations.agents.map((each) => ({
    name: each.name,
    description: localizeDescription(each),
  }));
  return {
    ...project.review.summarize(conversation),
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
    trusted: project.trusted(),
    slashes: [
      ...commands.map(({ name, description }) => slash('command', { name, description })),
      ...agents.map((each) => slash('agent', each)),
      ...customizations.skills.map(({ name, description }) =>
        slash('skill', { name, description }),
      ),
    ],
    profiles: models.profiles().map(({ name }) => name),
    model: used && {
      profile: used.name,
      id: used.model,
      effort: used.effort,
      vision,
      isAgents: Boolean(own),
    },
    context: state.context.setup && { used: state.context.measure().tokens, window },
    questions: project.conversations.waiting.map(({ id, question, callId }) => ({
      id,
      question,
      callId,
    })),
    runningChats: project.conversations.running.map((each) => each.log.id),
    jobs: project.shell.jobs(),
    warnings: [...(fault ? [fault] : []), ...customizations.warnings, ...project.mcp.warnings],
    sendKey: configuration.get('sendKey'),
  };
}

type Slash = Status['slashes'][number];

function slash(kind: Slash['kind'], item: Omit<Slash, 'kind'>): Slash {
  return { ...item, kind };
}
