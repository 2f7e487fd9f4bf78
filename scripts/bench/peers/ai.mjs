import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { isStepCount, jsonSchema, streamText } from 'ai';
import { measureLoop, PROMPT } from '../probes/job';

async function loop({ system, tools, steps }, baseURL, echo) {
  const entries = tools.map(({ name, description, schema }) => [
    name,
    { description, inputSchema: jsonSchema(schema), execute: echo },
  ]);
  return streamText({
    model: createOpenAICompatible({ name: 'bench', baseURL, includeUsage: true })('bench'),
    instructions: system,
    prompt: PROMPT,
    tools: Object.fromEntries(entries),
    stopWhen: isStepCount(steps + 1),
  }).text;
}

export const measure = (job) => measureLoop(loop, job);
