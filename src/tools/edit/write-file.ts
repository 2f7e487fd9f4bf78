import * as z from 'zod/mini';
import { matchLineEndings } from '../../changes/line-diff';
import { isNotebook, parseCells } from '../../files/notebook';
import type { FileToolContext } from '../context';
import { defineTool, type ToolDefinition } from '../define-tool';
import { applyChanges } from './apply-changes';

export function writeFileTool(kit: FileToolContext): ToolDefinition {
  return defineTool({
    description: 'Create a file, or overwrite one you have read in full. Prefer edit_file.',
    input: { path: z.string(), content: z.string() },
    example: { path: 'src/limit.ts', content: 'export const limit = 1;\n' },
    async run({ path, content }, call) {
      const workspace = kit.workspace(call);
      const place = await workspace.resolve(path);
      const before = await workspace.read(place);
      if (before && isNotebook(place.path) && parseCells(before.text)?.length) {
        throw new Error(
          `Overwriting ${place.shown} would lose its outputs. Use edit_file on its cells.`,
        );
      }
      if (before?.text && !kit.readings.isKnown(place, before.text)) {
        throw new Error(
          `${place.shown} exists, and you had not seen all of it as it is now. Read it first and write in a later step, or use edit_file.`,
        );
      }
      // Whether there is a BOM is a matter of the file's encoding.
      const after = matchLineEndings(before?.text ?? '', content.replace(/^\uFEFF+/, ''));
      if (after === before?.text)
        return `${place.shown} already has this text. Line ends are kept.`;
      return applyChanges(kit, workspace, [{ place, before, after }]);
    },
  });
}
