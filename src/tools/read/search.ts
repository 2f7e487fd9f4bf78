import * as z from 'zod/mini';
import { clip, linesThatFit, NOTE_CHARS, tail } from '../../common/clip';
import { describeDifference, loosenPattern } from '../../files/look-alike';
import type { Place } from '../../files/paths';
import { resolveAll } from '../../files/reader';
import type { Match, Query, Reader } from '../../files/types';
import type { ToolOutput } from '../../kernel/tool';
import type { ReadToolContext } from '../context';
import { defineTool, type ToolDefinition } from '../define-tool';
import type { SearchDetails } from './details';
import { resolveExisting } from './missing-file';
import { WRONG_ENCODING } from './read-file';
import { takeTurn } from './turns';

const MAX_MATCHES = 200;
const MAX_CONTEXT = 50;
const MAX_LINE_CHARS = 240;
/** How much of a long line is shown before the match. */
const LEAD_CHARS = 80;

const input = {
  pattern: z.string(),
  path: z.optional(z.string()),
  glob: z.optional(z.string()),
  context: z.optional(z.number()).register(z.globalRegistry, { description: 'Lines around' }),
  files_only: z.optional(z.boolean()),
};

export function searchTool(context: ReadToolContext): ToolDefinition {
  return defineTool({
    description: 'Find lines in files by regular expression. Start with (?i) to ignore case.',
    input,
    example: { pattern: 'function \\w+', path: 'src', glob: '*.ts' },
    run: (request, call) =>
      takeTurn('search', call, () =>
        search(context.workspace(call), request, context.maxResultChars - NOTE_CHARS, call.signal),
      ),
  });
}

async function search(
  reader: Reader,
  { pattern, path, glob, context = 0, files_only }: z.output<z.ZodMiniObject<typeof input>>,
  room: number,
  signal: AbortSignal,
): Promise<ToolOutput> {
  if (/[\0\n]/.test(pattern)) throw new Error('Bad pattern: it must be one line of text.');
  if (!Number.isInteger(context) || context < 0 || context > MAX_CONTEXT) {
    throw new Error(`context is a whole number from 0 to ${MAX_CONTEXT}. For more, use read_file.`);
  }
  // Models guess paths and a project's language, and take an empty result for the answer.
  const { places } = await resolveExisting(reader, path, signal).catch(async (cause: Error) => {
    const sample = await sampleMatches(reader, pattern, signal);
    if (!sample) throw cause;
    throw new Error(`${cause.message}\nWithout path there are matches, such as:\n${sample}`);
  });
  const query = { pattern, glob, firstOnly: files_only, limit: MAX_MATCHES + 1 };
  const { matches, notes } = await findMatches(reader, places, query, signal);
  if (matches.length === 0) {
    const sample = glob && (await sampleMatches(reader, pattern, signal, { places }));
    const text = sample
      ? `No matches in ${glob}, ignored files aside. Without the glob there are, such as:\n${sample}`
      : await noMatches(reader, pattern);
    return { text, details: countMatches([], false) };
  }

  const wanted = matches.slice(0, MAX_MATCHES);
  const blocks = files_only
    ? wanted.map(({ place }) => place.shown)
    : context > 0
      ? await addContext(reader, wanted, context, signal)
      : wanted.map(describeMatch);
  const shown = linesThatFit(blocks, room);
  if (shown.length === 0) {
    shown.push(describeMatch(matches[0]!));
    notes.push('[The context does not fit. Ask for less.]');
  }
  if (shown.length < matches.length) {
    const count = `${shown.length} ${files_only ? 'files' : 'matches'}`;
    notes.push(`[Stopped at ${count}. Narrow the pattern, path or glob.]`);
  }
  if (shown.some((block) => block.includes('\uFFFD'))) notes.push(WRONG_ENCODING);
  const details = countMatches(matches.slice(0, shown.length), shown.length < matches.length);
  return { text: [...shown, ...notes].join('\n'), details };
}

/** Sorted. If there are none, it tries characters that look like the pattern's, and says so. */
async function findMatches(reader: Reader, places: Place[], query: Query, signal: AbortSignal) {
  const collect = async (pattern: string) => {
    const all: Match[] = [];
    for await (const match of reader.search(places, { ...query, pattern }, signal)) all.push(match);
    return all.sort(({ place: a, line }, { place: b, line: other }) =>
      a.shown === b.shown ? line - other : a.shown < b.shown ? -1 : 1,
    );
  };
  const exact = await collect(query.pattern);
  const loose = loosenPattern(query.pattern);
  if (exact[0] || loose === query.pattern) return { matches: exact, notes: [] };
  // A pattern that loosening has broken was right as the model wrote it.
  const matches = await collect(loose).catch(() => []);
  signal.throwIfAborted();
  const notes = matches.slice(0, 1).map(({ text, column }) => {
    const found = text.slice(column - 1, column - 1 + query.pattern.normalize('NFD').length);
    return `[No exact match. The first of these has ${describeDifference(query.pattern, found)}.]`;
  });
  return { matches, notes };
}

/** A block for each match, as grep prints them: `path-line-text` around it, and `--` at a gap. */
async function addContext(reader: Reader, matches: Match[], context: number, signal: AbortSignal) {
  const blocks: string[] = [];
  for (const shown of new Set(matches.map(({ place }) => place.shown))) {
    const own = matches.filter(({ place }) => place.shown === shown);
    const lines = await readAround(reader, own, context, signal);
    let next = 1;
    for (const [index, match] of own.entries()) {
      const first = Math.max(next, match.line - context);
      const last = Math.min(match.line + context, (own[index + 1]?.line ?? Infinity) - 1);
      const rows = blocks.length > 0 && (index === 0 || first > next) ? ['--'] : [];
      for (let line = first; line <= last; line++) {
        if (line === match.line) rows.push(describeMatch(match));
        else if (lines.has(line)) rows.push(`${shown}-${line}-${lines.get(line)}`);
      }
      blocks.push(rows.join('\n'));
      next = last + 1;
    }
  }
  return blocks;
}

/** The lines near one file's sorted matches, by number. */
async function readAround(reader: Reader, matches: Match[], context: number, signal: AbortSignal) {
  const lines = new Map<number, string>();
  let [line, index] = [0, 0];
  for await (const batch of reader.lines(matches[0]!.place, signal)) {
    for (const text of batch) {
      if (++line > matches[index]!.line + context && ++index === matches.length) return lines;
      if (line >= matches[index]!.line - context) lines.set(line, clip(text, MAX_LINE_CHARS));
    }
  }
  return lines;
}

function countMatches(matches: Match[], more: boolean): SearchDetails {
  const files = new Set(matches.map(({ place }) => place.shown)).size;
  return { kind: 'search', matches: matches.length, files, ...(more && { more }) };
}

async function noMatches(reader: Reader, pattern: string): Promise<string> {
  const place = await reader.resolve(pattern).catch(() => undefined);
  const stats = place && (await reader.stat(place).catch(() => undefined));
  return place && stats && !stats.isFolder
    ? `No line holds that, but it is a file. Call read_file with {"path": ${JSON.stringify(place.shown)}}.`
    : 'No matches. Secret and binary files are skipped, and so are ignored ones and dependencies unless named in path.';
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
