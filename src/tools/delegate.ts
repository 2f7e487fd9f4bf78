import * as z from 'zod/mini';
import type { ToolContext, ToolOutput } from '../kernel/tool';
import { defineTool, type ToolDefinition } from './define-tool';

export interface Delegate {
  name: string;
  description: string;
  readOnly: boolean;
  run(task: string, call: ToolContext): Promise<ToolOutput>;
}

export function delegateTool(delegates: Delegate[]): ToolDefinition {
  const find = (name: unknown) => delegates.find((delegate) => delegate.name === name);
  const list = delegates.map(({ name, description }) => `${name}: ${description}`).join(' ');
  return defineTool({
    description: `Give a whole task to an agent with a fresh context; get its answer. ${list}`,
    readOnly: (input) => find((input as { agent?: unknown } | null)?.agent)?.readOnly ?? true,
    // Its own steps and tools each have their limits.
    timeoutMs: Infinity,
    input: { agent: z.string(), task: z.string() },
    example: { agent: 'file_reader', task: 'Find where the port is configured.' },
    run({ agent, task }, call) {
      const delegate = find(agent);
      if (!delegate) throw new Error(`No agent is named ${agent}. The agents: ${list}`);
      if (!task.trim()) throw new Error('The task is empty. Say all that the agent must know.');
      return delegate.run(task, call);
    },
  });
}
