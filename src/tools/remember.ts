import * as z from 'zod/mini';
import { defineTool, type ToolDefinition } from './define-tool';

export interface NoteDetails {
  kind: 'note';
  note: string;
}

export function rememberTool(add: (note: string) => Promise<void>): ToolDefinition {
  return defineTool({
    description:
      'Save one short, lasting fact or preference for all future conversations in this workspace. No secrets.',
    input: { note: z.string() },
    example: { note: 'Run the tests with pnpm, not npm.' },
    async run({ note }) {
      await add(note);
      return { text: 'Saved.', details: { kind: 'note', note } satisfies NoteDetails };
    },
  });
}
