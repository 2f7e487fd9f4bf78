import { dirname } from 'node:path';
import * as z from 'zod/mini';
import type { Move, Workspace } from '../../changes/change';
import { nameInside, placeBelow, type Place } from '../../files/paths';
import type { FileToolContext } from '../context';
import { defineTool, type ToolDefinition } from '../define-tool';
import { createOutput, describeEdit } from './apply-changes';
import { listFiles } from './delete-file';
import { ErrorCheck } from './error-check';

const RELATIVE_IMPORT = /\b(from|import|require)[\s(]*['"]\.\.?\//;
const MAX_READ_FILES = 20;

export function moveFileTool(context: FileToolContext): ToolDefinition {
  return defineTool({
    description: 'Move or rename a file or folder. The editor may update imports.',
    input: { from: z.string(), to: z.string() },
    example: { from: 'src/util.ts', to: 'src/lib/util.ts' },
    // The editor may ask the user whether to update imports.
    timeoutMs: Infinity,
    async run(input, call) {
      const workspace = context.workspace(call);
      const { from, to } = await workspace.planMove(input.from, input.to);
      const sources = await listFiles(workspace, from.path);
      // This also starts the language server, which must know the project before the move.
      const errors = await ErrorCheck.start(workspace, sources);
      const hasImporters = Boolean(errors.users?.length);
      const expectsEdits =
        hasImporters || !errors.users || (await leavesItsImports(workspace, { from, to }, sources));
      const files = await workspace.move({ from, to, expectsEdits });
      const moves = sources.flatMap(({ real }) => {
        const name = nameInside(from.real, real);
        return name === undefined ? [] : { from: real, to: placeBelow(to, name) };
      });
      const updates = files.slice(1).map(describeEdit);
      const lines = [
        `Moved ${from.shown} to ${to.shown}.`,
        ...(updates.length > 0 ? ['The editor updated imports:', ...updates] : []),
        ...(updates.length === 0 && hasImporters
          ? [
              `Imports were not updated. Fix them in: ${errors.users!.map(({ shown }) => shown).join(', ')}`,
            ]
          : []),
      ];
      return createOutput(context, lines.join('\n'), files, await errors.finish({ moves }));
    },
  });
}

async function leavesItsImports(workspace: Workspace, { from, to }: Move, files: Place[]) {
  if (dirname(from.real) === dirname(to.real)) return false;
  const read = (place: Place) => workspace.peek(place).catch(() => undefined);
  const texts = await Promise.all(files.slice(0, MAX_READ_FILES).map(read));
  return texts.some((file) => RELATIVE_IMPORT.test(file?.text ?? ''));
}
