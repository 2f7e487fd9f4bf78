import * as z from 'zod/mini';
import { defineTool, type ToolDefinition } from './define-tool';

export function recallTool(
  search: (query: string, signal: AbortSignal) => Promise<string>,
): ToolDefinition {
  return defineTool({
    description:
      'Search notes, past conversations and the parts of this one that left your context. Not files.',
    input: { query: z.string().check(z.trim(), z.minLength(1)) },
    example: { query: 'why we chose Postgres' },
    run: ({ query }, { signal }) => search(query, signal),
  });
}
