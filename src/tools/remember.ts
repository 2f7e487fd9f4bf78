import * as z from 'zod/mini';
import type { Tool } from '../kernel/tool';
import { defineTool } from './define-tool';
import type { ToolDetails } from './details';

export function rememberTool(add: (note: string) => Promise<void>): Tool {
  return defineTool({
    name: 'remember',
    description:
      'Save one short, lasting fact or preference for all future conversations in this workspace. No secrets.',
    readOnly: false,
    input: { note: z.string() },
    example: { note: 'Run the tests with pnpm, not npm.' },
    async run({ note }) {
      await add(note);
      return { text: 'Saved.', details: { kind: 'note', note } satisfies ToolDetails };
    },
  });
}
