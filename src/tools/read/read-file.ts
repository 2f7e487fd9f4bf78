import * as z from 'zod/mini';
import { head, linesThatFit, NOTE_CHARS } from '../../common/clip';
import { MAX_IMAGE_BYTES, measureImage, prepareImage } from '../../files/image/image';
import { pastTheEnd } from '../../files/large-file';
import { splitLines } from '../../files/lines';
import { isNotebook } from '../../files/notebook';
import type { Place } from '../../files/paths';
import { toShownText } from '../../files/text-file';
import { BinaryFile } from '../../files/text-stream';
import { MAX_FILE_BYTES, type Reader } from '../../files/types';
import type { ToolOutput } from '../../kernel/tool';
import type { ReadToolContext } from '../context';
import { defineTool, type ToolDefinition } from '../define-tool';
import { missingFile } from './missing-file';
import { takeTurn } from './turns';

const MAX_LINES = 2000;
export const WRONG_ENCODING =
  '[\uFFFD marks bytes that are not valid in this encoding. The user can set files.encoding or files.autoGuessEncoding.]';

interface Request {
  line: number;
  column: number;
  limit: number;
  room: number;
}

export function readFileTool(context: ReadToolContext): ToolDefinition {
  return defineTool({
    description:
      'Read a text file or an image. Give only path, unless it is long. Each line starts with its number and |, which are not part of it.',
    input: {
      path: z.string(),
      offset: z.optional(z.number()).register(z.globalRegistry, { description: 'First line' }),
      limit: z.optional(z.number()),
      column: z.optional(z.number()),
    },
    example: { path: 'src/app.ts', offset: 1, limit: 200 },
    async run({ path, offset = 1, limit = MAX_LINES, column = 1 }, call) {
      if (![offset, limit, column].every((count) => Number.isInteger(count) && count >= 0)) {
        throw new Error('offset, limit and column are whole numbers that count from 1.');
      }
      const request = {
        line: offset || 1,
        column: column || 1,
        limit: Math.min(limit || MAX_LINES, MAX_LINES),
        room: context.maxResultChars - NOTE_CHARS,
      };
      const workspace = context.workspace(call);
      return takeTurn('read', call, async () => {
        const place = await workspace.resolve(path);
        try {
          return await readText(context, workspace, place, request, call.signal);
        } catch (error) {
          const image =
            error instanceof BinaryFile && (await readImage(workspace, place, call.signal));
          if (!image) throw error;
          return image;
        }
      });
    },
  });
}

async function readText(
  { readings, maxResultChars }: ReadToolContext,
  reader: Reader,
  place: Place,
  request: Request,
  signal: AbortSignal,
): Promise<string> {
  if (((await reader.stat(place))?.size ?? 0) > MAX_FILE_BYTES) {
    const text = await reader.excerpt(place, request, maxResultChars, signal);
    return formatPage(splitLines(text), request).text;
  }

  const file = await reader.peek(place);
  if (!file) throw await missingFile(reader, place, signal);
  const text = toShownText(place, file.text);
  const lines = splitLines(text);
  if (lines.length === 0) {
    readings.saw(place, file.text);
    return `${place.shown} ${file.text && isNotebook(place.shown) ? 'has no cells' : 'is empty'}.`;
  }
  const [first, ...rest] = lines.slice(request.line - 1, request.line + request.limit);
  if (first === undefined) throw pastTheEnd(place, lines.length);
  const page = formatPage([first.slice(request.column - 1), ...rest], request, lines.length);

  readings.saw(place, text, request.line + (request.column > 1 ? 1 : 0), page.lastWhole);
  if (text !== file.text && readings.isCurrent(place, text)) readings.saw(place, file.text);
  return file.unsaved ? `${page.text}\n[With unsaved changes from the editor.]` : page.text;
}

/** Undefined if it is no image that a model takes. */
async function readImage(
  reader: Reader,
  place: Place,
  signal: AbortSignal,
): Promise<ToolOutput | undefined> {
  if (((await reader.stat(place))?.size ?? Infinity) > MAX_IMAGE_BYTES) return undefined;
  const bytes = await reader.bytes(place);
  const size = measureImage(bytes);
  if (!size) return undefined;
  const image = await prepareImage(bytes, place.shown, signal);
  return {
    text: `${place.shown} is an image of ${size.width}×${size.height} pixels.`,
    images: [image],
  };
}

/** Numbers as many of `lines` as fit. It cuts a line only if that one alone is too long. */
function formatPage(lines: string[], { line, column, limit, room }: Request, total?: number) {
  const numbered = lines.slice(0, limit).map((text, index) => `${line + index}|${text}`);
  const shown = linesThatFit(numbered, room);
  const lastWhole = line + shown.length - 1;
  if (shown.length === 0) {
    const piece = head(lines[0] ?? '', room);
    const next = `offset=${line} column=${column + piece.length}`;
    shown.push(`${line}|${piece}`, `[Line ${line} is cut. Read on with ${next}.]`);
  } else if (shown.length < lines.length) {
    const range = `${line}-${lastWhole} of ${total ?? 'a very large file'}`;
    shown.push(`[Lines ${range}. Read on with offset=${lastWhole + 1}.]`);
  }
  if (shown.some((text) => text.includes('\uFFFD'))) shown.push(WRONG_ENCODING);
  return { text: shown.join('\n'), lastWhole };
}
