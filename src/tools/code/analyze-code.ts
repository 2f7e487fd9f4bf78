import * as z from 'zod/mini';
import { clip, linesThatFit, NOTE_CHARS } from '../../common/clip';
import { getLanguage } from '../../files/file-kinds';
import type { Location, Problem } from '../../files/language-service';
import { holds, type Place } from '../../files/paths';
import { resolveAll } from '../../files/reader';
import type { Match, Reader } from '../../files/types';
import { findSyntaxErrors } from '../../map/source-text';
import type { FileToolContext } from '../context';
import { defineTool, type ToolDefinition } from '../define-tool';
import { resolveExisting } from '../read/missing-file';
import { describeMatch } from '../read/search';
import { confined, findSymbol, quoteLines, unrelated, withoutAliases } from './find-symbol';
import { describeFolders, findDeclared, listDependents } from './from-map';
import { listOutline } from './outline';
import { renameSymbol } from './rename-symbol';
import { getWord, splitSymbol, wholeWord } from './words';

const MAX_LOCATIONS = 200;
const MAX_CHOICES = 10;
const MAX_UNLISTED = 10;
const MAX_ROW_CHARS = 500;
const BY_NAME =
  '[Matched by name in the parsed source, since no language server gave a definition.]';
const FIX_FIRST = 'Fix these first, or narrow path.';
const WITHOUT_PATH = 'Or call again without path and line: symbol is enough.';

export function analyzeCodeTool(context: FileToolContext): ToolDefinition {
  const page = (rows: string[], howToGetTheRest: string, total?: number) =>
    toPage(rows, context.maxResultChars, howToGetTheRest, total);

  const pageOfLocations = async (reader: Reader, locations: Location[], after: string[] = []) => {
    const inside = await confined(reader, locations);
    const rows = (await quoteLines(reader, inside.slice(0, MAX_LOCATIONS))).map(describeMatch);
    const hidden = locations.length - inside.length;
    if (hidden > 0) rows.unshift(`[${hidden} outside the workspace or withheld.]`);
    const total = inside.length + Math.sign(hidden) + after.length;
    return (
      page([...rows, ...after], 'Use search with a path.', total) ||
      'No language server knows of any, which does not prove that there are none. Use search.'
    );
  };

  return defineTool({
    description:
      "map: a folder's key files and symbols. outline, problems, dependents (importers): a file. The others take a symbol's name.",
    readOnly: (input) => (input as { action?: unknown } | null)?.action !== 'rename',
    input: {
      action: z.enum([
        'map',
        'outline',
        'dependents',
        'definition',
        'references',
        'problems',
        'rename',
      ]),
      path: z.optional(z.string()),
      symbol: z.optional(z.string()),
      line: z.optional(z.number()),
      new_name: z.optional(z.string()),
    },
    example: { action: 'references', symbol: 'parse', path: 'src/app.ts' },
    async run({ action, path, symbol, line, new_name }, call) {
      const reader = context.workspace(call);
      const { places, file } = await resolveExisting(reader, path, call.signal).catch(
        (cause: Error) => {
          const isEnough = symbol && path && /definition|references|rename/.test(action);
          throw isEnough ? new Error(`${cause.message}\n${WITHOUT_PATH}`) : cause;
        },
      );
      const find = async () => {
        if (!symbol)
          throw new Error(`${action} needs symbol, a name such as "parse" or "Parser.parse".`);
        const found = await findSymbol(reader, { symbol, place: file, line }, call.signal);
        const within = found.filter(({ place }) => isUnder(places, place));
        const [first, ...others] = await withoutAliases(reader, within);
        if (first) return [first, ...others] as const;
        if (found.length > 0) {
          throw new Error(
            `${symbol} is declared outside ${path}:\n${formatChoices(found)}\n${WITHOUT_PATH}`,
          );
        }
        const where = file ? `in ${file.shown}${line ? ` on line ${line}` : ''}` : 'by name';
        throw new Error(
          `${symbol} was not found ${where}. Find it with search, then give path and line.`,
        );
      };

      switch (action) {
        case 'map':
          if (file) throw new Error(`map needs a folder. For ${file.shown}, use outline.`);
          return describeFolders(reader, places, context.maxResultChars, call.signal);
        case 'outline': {
          if (!file) throw new Error('outline needs path, naming a file.');
          return (
            page(
              await listOutline(reader, file, line ?? 1, call.signal),
              'Give line to start from there.',
            ) ||
            `No declarations were found in ${file.shown}${line ? ` from line ${line} on` : ''}. Use read_file.`
          );
        }
        case 'dependents':
          if (!file) throw new Error('dependents needs path, naming a file.');
          return page(await listDependents(reader, file, call.signal), 'Use search for the rest.');
        case 'problems':
          return page(await problemRows(reader, places, file), FIX_FIRST);
        case 'definition': {
          const [served] = await Promise.allSettled([
            find().then((found) =>
              Promise.all(found.map((at) => reader.language.definitions(at.place, at))),
            ),
          ]);
          const locations = served.status === 'fulfilled' ? served.value.flat() : [];
          if (locations.length > 0) return pageOfLocations(reader, locations);
          const declared = symbol
            ? await findDeclared(reader, symbol, { places, file }, call.signal)
            : [];
          if (declared.length === 0 && served.status === 'rejected') throw served.reason;
          const spots = declared.map(({ place, ...at }) => ({ ...at, path: place.path }));
          return pageOfLocations(reader, spots, spots[0] ? [BY_NAME] : []);
        }
        case 'references': {
          const at = await only(reader, await find());
          const locations = await reader.language.references(at.place, at);
          const unlisted = await unlistedUses(reader, at, locations, call.signal);
          return pageOfLocations(reader, locations, unlisted);
        }
        case 'rename': {
          if (!new_name) throw new Error('rename needs new_name.');
          const { place, ...at } = await only(reader, await find());
          const pointer = {
            isMember: splitSymbol(symbol ?? '').length > 1,
            hasLine: line !== undefined,
          };
          return renameSymbol(context, call, place, at, new_name, pointer);
        }
      }
    },
  });
}

/** JavaScript's server does not follow every `require`, and a short list would pass for all. */
async function unlistedUses(reader: Reader, at: Match, listed: Location[], signal: AbortSignal) {
  if (getLanguage(at.place.shown) !== 'JavaScript' || !getWord(at)) return [];
  const known = new Set((await confined(reader, listed)).map(({ place }) => place.real));
  const query = {
    pattern: wholeWord(getWord(at)),
    glob: '*.{js,jsx,mjs,cjs,ts,tsx}',
    limit: listed.length + MAX_LOCATIONS,
  };
  const rows: string[] = [];
  for await (const match of reader.search(await resolveAll(reader), query, signal)) {
    if (!known.has(match.place.real) && rows.push(describeMatch(match)) === MAX_UNLISTED) break;
  }
  const heading = '[The server can miss uses in JavaScript. The name is also in lines such as:]';
  return rows.length > 0 ? [heading, ...rows.sort()] : [];
}

function isUnder(places: Place[], inner: Place): boolean {
  return places.some((place) => holds(place, inner));
}

async function only(reader: Reader, all: readonly [Match, ...Match[]]): Promise<Match> {
  const found = await unrelated(reader, all);
  if (found.length === 1) return all[0];
  throw new Error(
    `${found.length} things have that name. Give the path and line of one:\n${formatChoices(found)}`,
  );
}

function formatChoices(found: readonly Match[]): string {
  return found.slice(0, MAX_CHOICES).map(describeMatch).join('\n');
}

async function problemRows(reader: Reader, places: Place[], file?: Place): Promise<string[]> {
  if (!file) {
    const known = await confined(reader, reader.language.knownProblems());
    return [
      'These are only the problems that the editor already shows. To check a file, give its path.',
      ...describeProblems(known.filter(({ place }) => isUnder(places, place))),
    ];
  }
  const problems = await reader.language.problems(file);
  if (!problems) {
    const errors = await findSyntaxErrors(file.path, (await reader.peek(file))?.text ?? '');
    const found = (errors ?? []).map((error) => ({
      ...error,
      severity: 'error' as const,
      source: 'parser',
      place: file,
    }));
    const parsed = !errors
      ? ''
      : errors[0]
        ? ' A parser, which knows no macros, found these:'
        : ' A parser found no syntax error.';
    return [
      `Not checked: no language server reported on ${file.shown} in time. One may still be starting.${parsed}`,
      ...describeProblems(found),
    ];
  }
  if (problems.length === 0) return [`No problems in ${file.shown}.`];
  return describeProblems(problems.map((problem) => ({ ...problem, place: file })));
}

/** What the editor shows for the whole workspace, in at most `maxChars`. */
export async function describeKnownProblems(reader: Reader, maxChars: number): Promise<string> {
  return toPage(await problemRows(reader, await resolveAll(reader)), maxChars, FIX_FIRST);
}

function toPage(
  rows: string[],
  maxChars: number,
  howToGetTheRest: string,
  total = rows.length,
): string {
  const clipped = rows.map((row) => clip(row, MAX_ROW_CHARS));
  const shown = linesThatFit(clipped, maxChars - NOTE_CHARS);
  if (shown.length < total) shown.push(`[${total - shown.length} more. ${howToGetTheRest}]`);
  return shown.join('\n');
}

/** Errors first. */
function describeProblems(problems: (Problem & { place: Place })[]): string[] {
  return problems
    .sort((a, b) => a.severity.localeCompare(b.severity))
    .map(({ place, line, column, severity, message, source }) => {
      const from = source ? ` (${source})` : '';
      return `${place.shown}:${line}:${column} ${severity}: ${message}${from}`;
    });
}
