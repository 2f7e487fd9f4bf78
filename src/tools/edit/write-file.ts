import * as z from 'zod/mini';
import { matchLineEndings } from '../../changes/line-diff';
import { isRecord } from '../../common/json';
import { detectEol } from '../../files/lines';
import { isNotebook, parseCells } from '../../files/notebook';
import type { FileToolContext } from '../context';
import { defineInput } from '../define-tool';
import type { EditDefinition, EditPlanner } from './batch';

const JSON_FILE = /\.(json[c5]?|ipynb|webmanifest)$/i;

export function defineWriteFile(context: FileToolContext): EditDefinition {
  const { schema, parse } = defineInput({
    input: { path: z.string(), content: z.string() },
    example: { path: 'src/limit.ts', content: 'export const limit = 1;\n' },
  });
  return {
    description: 'Create a file, or overwrite one you have read in full. Prefer edit_file.',
    schema,
    parse: (input) => planWrite(context, parse(withJsonAsText(input))),
  };
}

function planWrite(
  context: FileToolContext,
  { path, content }: { path: string; content: string },
): EditPlanner {
  return async (workspace, read, stored) => {
    if (/[\\/]$/.test(path)) {
      throw new Error(`${path} names a folder. Give a file's path: its folders are made too.`);
    }
    const place = await workspace.resolve(path);
    const old = await stored(place);
    if (old && isNotebook(place.path) && parseCells(old.text)?.length) {
      throw new Error(
        `Overwriting ${place.shown} would lose its outputs. Use edit_file on its cells. A line "--- cell (code) ---" in new_text starts a new one.`,
      );
    }
    if (old?.text && !context.readings.isKnown(place, old.text)) {
      throw new Error(
        `${place.shown} exists, and you had not seen all of it as it is now. Read it first and write in a later step, or use edit_file.`,
      );
    }
    const before = await read(place);
    const eol = detectEol(before?.text ?? '') ?? workspace.getDefaultEol(place);
    // The file's encoding decides whether it gets a BOM.
    const after = matchLineEndings(before?.text ?? '', content.replace(/^\uFEFF+/, ''), eol);
    if (after === before?.text) return `${place.shown} already has this text. Line ends are kept.`;
    return { place, before, after };
  };
}

/** For a JSON file, models often send the value itself. */
function withJsonAsText(input: unknown): unknown {
  if (!isRecord(input) || typeof input.content !== 'object' || !input.content) return input;
  if (!JSON_FILE.test(String(input.path))) return input;
  return { ...input, content: `${JSON.stringify(input.content, null, 2)}\n` };
}
