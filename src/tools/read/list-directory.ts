import { join } from 'node:path';
import * as z from 'zod/mini';
import { NOTE_CHARS } from '../../common/clip';
import { joinShown, nameInside, placeBelow, type Place } from '../../files/paths';
import type { Reader } from '../../files/types';
import type { ReadToolContext } from '../context';
import { defineTool, type ToolDefinition } from '../define-tool';
import { resolveExisting } from './missing-file';
import { takeTurn } from './turns';

export function listDirectoryTool(context: ReadToolContext): ToolDefinition {
  return defineTool({
    description: 'List a folder ("." is the workspace).',
    input: { path: z.string(), depth: z.optional(z.number()), offset: z.optional(z.number()) },
    example: { path: 'src', depth: 2 },
    assumed: { path: '.' },
    run: ({ path, depth = 1, offset = 1 }, call) =>
      takeTurn('read', call, async () => {
        const workspace = context.workspace(call);
        const lines: string[] = [];
        let [count, room] = [0, context.maxResultChars - NOTE_CHARS];
        const { places, file } = await resolveExisting(workspace, path, call.signal);
        if (file) throw new Error(`${file.shown} is a file. Use read_file.`);
        for (const folder of places) {
          for await (const line of listEntries(workspace, folder, depth)) {
            call.signal.throwIfAborted();
            if (++count < offset) continue;
            if ((room -= line.length + 1) < 0) {
              return [...lines, `[There is more. List less, or go on with offset=${count}.]`].join(
                '\n',
              );
            }
            lines.push(line);
          }
        }
        if (count === 0) return `${path} is empty.`;
        return lines.join('\n') || `The listing ends at entry ${count}.`;
      }),
  });
}

/** `above` holds the folders that led here, so that a link back to one is not followed. */
async function* listEntries(
  reader: Reader,
  folder: Place,
  depth: number,
  above: Place[] = [],
): AsyncGenerator<string> {
  const trail = [...above, folder];
  const entries = (await reader.list(folder)).sort((a, b) => (a.name < b.name ? -1 : 1));
  for (const { name, kind, ignored, secret } of entries) {
    const shown = joinShown(folder.shown, name);
    const place =
      kind === 'link'
        ? await reader
            .resolve(join(folder.path, name), { exact: true })
            .catch((error: Error) => error)
        : placeBelow(folder, name);
    if (place instanceof Error) {
      yield `${shown} (link: ${place.message.replace(`${join(folder.path, name)} `, 'it ')})`;
      continue;
    }
    const target = kind === 'link' ? await reader.stat(place) : { isFolder: kind === 'folder' };
    const loops =
      kind === 'link' && trail.some(({ real }) => nameInside(place.real, real) !== undefined);
    const notes = [
      kind === 'link' && (!target ? 'broken link' : loops ? 'link to a folder above' : 'link'),
      secret ? 'secret, withheld' : ignored && 'ignored',
    ].filter(Boolean);
    yield `${shown}${target?.isFolder ? '/' : ''}${notes[0] ? ` (${notes.join(', ')})` : ''}`;
    if (!target?.isFolder || depth <= 1 || ignored || secret || loops) continue;
    try {
      yield* listEntries(reader, place, depth - 1, trail);
    } catch (error) {
      yield `${shown}/ cannot be listed: ${(error as Error).message}`;
    }
  }
}
