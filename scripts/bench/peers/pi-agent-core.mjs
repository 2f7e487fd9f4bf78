import { Agent } from '@mariozechner/pi-agent-core';
import { measureLoop, PROMPT } from '../probes/job';

async function loop({ system, tools, contextWindow }, baseUrl, echo) {
  const execute = async (_, input) => ({ content: [{ type: 'text', text: echo(input) }] });
  const agent = new Agent({
    getApiKey: () => '-',
    initialState: {
      systemPrompt: system,
      tools: tools.map(({ schema, ...tool }) => ({ ...tool, parameters: schema, execute })),
      model: {
        id: 'bench',
        provider: 'bench',
        api: 'openai-completions',
        baseUrl,
        contextWindow,
        input: ['text'],
        cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
      },
    },
  });
  await agent.prompt(PROMPT);
  return agent.state.errorMessage ?? agent.state.messages.at(-1).content[0].text;
}

export const measure = (job) => measureLoop(loop, job);
