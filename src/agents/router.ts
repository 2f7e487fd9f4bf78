import { getText, userMessage } from '../kernel/message';
import type { Provider } from '../kernel/provider';
import { abridge } from '../memory/estimate';
import { DEFAULT_AGENT, type Agent } from './agent';

const TASK_TOKENS = 600;

/** Has the model match the task to a description, which works in any language. */
export async function route(
  task: string,
  agents: Agent[],
  provider: Provider,
  signal: AbortSignal,
): Promise<Agent> {
  const all = [...agents, DEFAULT_AGENT];
  const list = all.map(({ name, description }) => `${name}: ${description}`).join('\n');
  const system = `Choose the agent that can do the whole task. Reply with its name alone.\n${list}`;
  const text = `<task>\n${abridge(task, TASK_TOKENS)}\n</task>`;
  const reply = await provider.reply(
    { system, tools: [], messages: [userMessage(text)] },
    { signal, emit: () => undefined },
  );
  const words = getText(reply).split(/[^\p{L}\p{N}_-]+/u);
  const [named] = words.flatMap((word) => all.filter(({ name }) => name === word));
  return named ?? DEFAULT_AGENT;
}
