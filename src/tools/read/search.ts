import * as z from 'zod/mini';
import { clip, NOTE_CHARS, tail } from '../../common/clip';
import type { Place } from '../../files/paths';
import { resolveAll } from '../../files/reader';
import type { Match, Reader } from '../../files/types';
import type { FileToolContext } from '../context';
import { defineTool, type ToolDefinition } from '../define-tool';
import { resolveExisting } from './missing-file';
import { WRONG_ENCODING } from './read-file';

const MAX_MATCHES = 200;
const MAX_LINE_CHARS = 240;
/** How much of a long line is shown before the match. */
const LEAD_CHARS = 80;

export function searchTool(kit: FileToolContext): ToolDefinition {
  return defineTool({
    description: 'Find lines in files by regular expression. Start with (?i) to ignore case.',
    input: { pattern: z.string(), path: z.optional(z.string()), glob: z.optional(z.string()) },
    example: { pattern: 'function \\w+', path: 'src', glob: '*.ts' },
    async run({ pattern, path, glob }, call) {
      if (/[\0\n]/.test(pattern)) throw new Error('Bad pattern: it must be one line of text.');
      const workspace = kit.workspace(call);
      // Models guess paths and a project's language, and take an empty result for the answer.
      const { places } = await resolveExisting(workspace, path, call.signal).catch(
        async (cause: Error) => {
          const sample = await sampleMatches(workspace, pattern, call.signal);
          if (!sample) throw cause;
          throw new Error(`${cause.message}\nWithout path there are matches, such as:\n${sample}`);
        },
      );

      const found: { shown: string; line: number; row: string }[] = [];
      const notes: string[] = [];
      let room = kit.maxResultChars - NOTE_CHARS;
      const query = { pattern, glob, limit: MAX_MATCHES + 1 };
      for await (const match of workspace.search(places, query, call.signal)) {
        const row = describeMatch(match);
        if ((room -= row.length + 1) < 0 || found.length === MAX_MATCHES) {
          notes.push(`[Stopped at ${found.length} matches. Narrow the pattern, path or glob.]`);
          break;
        }
        found.push({ shown: match.place.shown, line: match.line, row });
      }
      if (found.length + notes.length === 0) {
        const sample = glob && (await sampleMatches(workspace, pattern, call.signal, { places }));
        if (sample) return `No matches in ${glob}. Without the glob there are, such as:\n${sample}`;
        return noMatches(workspace, pattern);
      }
      if (found.some(({ row }) => row.includes('\uFFFD'))) notes.push(WRONG_ENCODING);
      found.sort((a, b) => (a.shown === b.shown ? a.line - b.line : a.shown < b.shown ? -1 : 1));
      return [...found.map(({ row }) => row), ...notes].join('\n');
    },
  });
}

async function noMatches(reader: Reader, pattern: string): Promise<string> {
  const place = await reader.resolve(pattern).catch(() => undefined);
  const stats = place && (await reader.stat(place).catch(() => undefined));
  return place && stats && !stats.isFolder
    ? `No line holds that, but it is a file. Call read_file with {"path": ${JSON.stringify(place.shown)}}.`
    : 'No matches. Secret and binary files are skipped, and ignored ones unless named in path.';
}

/** The first matches as sorted rows, or '' if there are none. By default one, from anywhere. */
export async function sampleMatches(
  reader: Reader,
  pattern: string,
  signal: AbortSignal,
  { places, limit = 1 }: { places?: Place[]; limit?: number } = {},
): Promise<string> {
  places ??= await resolveAll(reader);
  const rows: string[] = [];
  for await (const match of reader.search(places, { pattern, limit }, signal)) {
    rows.push(describeMatch(match));
  }
  return rows.sort().join('\n');
}

/** `path:line:text`, with only the surroundings of the match if the line is long. */
export function describeMatch({ place, line, column, text }: Match): string {
  if (text.length <= MAX_LINE_CHARS) return `${place.shown}:${line}:${text}`;
  const lead = tail(text.slice(0, column - 1), LEAD_CHARS);
  const piece = clip(lead + text.slice(column - 1, column + MAX_LINE_CHARS), MAX_LINE_CHARS);
  return `${place.shown}:${line}:${lead.length < column - 1 ? '…' : ''}${piece} [column ${column}]`;
}
