import * as z from 'zod/mini';
import { clip, linesThatFit, NOTE_CHARS } from '../../common/clip';
import { getLanguage } from '../../files/file-kinds';
import type { CodeSymbol, Location, Problem } from '../../files/language-service';
import { holds, type Place } from '../../files/paths';
import { resolveAll } from '../../files/reader';
import type { Match, Reader } from '../../files/types';
import type { FileToolContext } from '../context';
import { defineTool, type ToolDefinition } from '../define-tool';
import { resolveExisting } from '../read/missing-file';
import { describeMatch } from '../read/search';
import { confined, findSymbol, quoteLines, unrelated, withoutAliases } from './find-symbol';
import { renameSymbol } from './rename-symbol';
import { getWord, wholeWord } from './words';

const MAX_LOCATIONS = 200;
const MAX_CHOICES = 10;
const MAX_UNLISTED = 10;
const MAX_ROW_CHARS = 500;
const WITHOUT_PATH = 'Or call again without path and line: symbol is enough.';

export function analyzeCodeTool(kit: FileToolContext): ToolDefinition {
  const page = (rows: string[], howToGetTheRest: string, total = rows.length) => {
    const clipped = rows.map((row) => clip(row, MAX_ROW_CHARS));
    const shown = linesThatFit(clipped, kit.maxResultChars - NOTE_CHARS);
    if (shown.length < total) shown.push(`[${total - shown.length} more. ${howToGetTheRest}]`);
    return shown.join('\n');
  };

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
      "Ask the language server. outline and problems take path; the others take a symbol's name.",
    readOnly: (input) => (input as { action?: unknown } | null)?.action !== 'rename',
    input: {
      action: z.enum(['outline', 'definition', 'references', 'problems', 'rename']),
      path: z.optional(z.string()),
      symbol: z.optional(z.string()),
      line: z.optional(z.number()),
      new_name: z.optional(z.string()),
    },
    example: { action: 'references', symbol: 'parse', path: 'src/app.ts' },
    async run({ action, path, symbol, line, new_name }, call) {
      const reader = kit.workspace(call);
      const { places, file } = await resolveExisting(reader, path, call.signal).catch(
        (cause: Error) => {
          const isEnough = symbol && path && action !== 'outline' && action !== 'problems';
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
        const where = file
          ? `in ${file.shown}${line ? ` on line ${line}` : ''}`
          : 'by a language server';
        throw new Error(
          `${symbol} was not found ${where}. Find it with search, then give path and line.`,
        );
      };

      switch (action) {
        case 'outline': {
          if (!file) throw new Error('outline needs path, naming a file.');
          const symbols = (await reader.language.outline(file)) ?? [];
          const rows = outlineRows(symbols, line ?? 1, '');
          return (
            page(rows, 'Give line to start from there.') ||
            `No language server gave an outline of ${file.shown}. Use read_file.`
          );
        }
        case 'problems':
          return page(await problemRows(reader, places, file), 'Fix these first, or narrow path.');
        case 'definition': {
          const found = await find();
          const locations = await Promise.all(
            found.map((at) => reader.language.definitions(at.place, at)),
          );
          return pageOfLocations(reader, locations.flat());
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
          return renameSymbol(kit, call, place, at, new_name);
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

function outlineRows(symbols: CodeSymbol[], fromLine: number, indent: string): string[] {
  return symbols
    .filter(({ endLine }) => endLine >= fromLine)
    .sort((a, b) => a.startLine - b.startLine)
    .flatMap(({ name, kind, startLine, endLine, children }) => [
      `${indent}${kind} ${name} ${startLine}${endLine > startLine ? `-${endLine}` : ''}`,
      // What is inside a function is detail, which would bury the outline.
      ...(/function|method|constructor/.test(kind)
        ? []
        : outlineRows(children, fromLine, `${indent}  `)),
    ]);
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
  if (!problems) return [`Not checked: no language server reported on ${file.shown} in time.`];
  if (problems.length === 0) return [`No problems in ${file.shown}.`];
  return describeProblems(problems.map((problem) => ({ ...problem, place: file })));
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
