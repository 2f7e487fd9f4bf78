import {
  ServerStarting,
  unlessStarting,
  type CodeSymbol,
  type Location,
  type Position,
} from '../../files/language-service';
import { splitLines } from '../../files/lines';
import type { Place } from '../../files/paths';
import { resolveAll } from '../../files/reader';
import type { Match, Reader } from '../../files/types';
import { missingFile } from '../read/missing-file';
import { isShorthand, occurrences, onName, splitSymbol, wholeWord } from './words';

/** Each costs a question to a language server. */
const MAX_FILES_ASKED = 10;
const MAX_USES_ASKED = 20;
const MAX_MENTIONS = 200;

export interface SymbolRequest {
  /** A name, or `Outer.name` for a member. */
  symbol: string;
  place?: Place;
  line?: number;
}

/** One place for each distinct thing that goes by the name. */
export async function findSymbol(
  reader: Reader,
  { symbol, place, line }: SymbolRequest,
  signal: AbortSignal,
): Promise<Match[]> {
  const parts = splitSymbol(symbol);
  const name = parts.at(-1) ?? symbol;
  const findDeclarations = async (file: Place) => {
    const spots = declarations((await reader.language.outline(file)) ?? [], parts);
    const lines = await quoteLines(
      reader,
      spots.map((at) => ({ ...at, place: file })),
    );
    return lines.flatMap((line) => onName(line, name) ?? []);
  };
  if (!place) {
    const found: Match[] = [];
    let starting: ServerStarting | undefined;
    for (const file of await likelyFiles(reader, name, signal)) {
      try {
        found.push(...(await findDeclarations(file)));
      } catch (error) {
        // It may be the server of a file that merely mentions the name.
        if (!(error instanceof ServerStarting)) throw error;
        starting = error;
      }
    }
    if (starting && found.length === 0) throw starting;
    return found;
  }

  const file = await reader.peek(place);
  if (!file) throw await missingFile(reader, place, signal);
  const isOnLine = (match: Match) => line === undefined || match.line === line;
  const declared = (await findDeclarations(place)).filter(isOnLine);
  if (declared.length > 0) return declared;
  const uses = splitLines(file.text).flatMap((text, index) =>
    occurrences({ place, text, line: index + 1 }, name),
  );
  const onLine = uses.filter(isOnLine);
  // Of `config.port + port`, the name `config.port` means the first.
  const owned = onLine.filter(
    ({ text, column }) =>
      parts.length > 1 && text.slice(0, column - 1).endsWith(`${parts.at(-2)}.`),
  );
  return distinctMeanings(reader, (owned.length > 0 ? owned : onLine).slice(0, MAX_USES_ASKED));
}

/** Drops each that is defined by another of them, as are CommonJS exports and imports. */
export async function withoutAliases(reader: Reader, found: readonly Match[]): Promise<Match[]> {
  if (found.length === 1 || found.length > MAX_USES_ASKED) return [...found];
  const origins = new Map<Match, Match>();
  for (const match of found.filter((each) => !isShorthand(each))) {
    const targets = await confined(reader, await reader.language.definitions(match.place, match));
    const defining = found.filter(({ place, line }) =>
      targets.some((target) => target.place.real === place.real && target.line === line),
    );
    let [origin] = defining;
    while (origin && origins.has(origin)) origin = origins.get(origin);
    if (origin && origin !== match && !defining.includes(match)) origins.set(match, origin);
  }
  return found.filter((match) => !origins.has(match));
}

/** Drops each that is a reference of the first, as are overloads, overrides and setters. */
export async function unrelated(reader: Reader, found: readonly Match[]): Promise<Match[]> {
  const [first, ...others] = found;
  if (!first || others.length === 0 || found.some(isShorthand)) return [...found];
  const uses = await confined(reader, await reader.language.references(first.place, first));
  const isUse = ({ place, line, column }: Match) =>
    uses.some((use) => use.place.real === place.real && use.line === line && use.column === column);
  return [first, ...others.filter((other) => !isUse(other))];
}

/** Drops what a server found outside the workspace or in a secret file. */
export async function confined<T extends Location>(
  reader: Reader,
  locations: readonly T[],
): Promise<(T & { place: Place })[]> {
  const places = new Map<string, Place | undefined>();
  for (const { path } of locations) {
    if (!places.has(path)) places.set(path, await reader.resolve(path).catch(() => undefined));
  }
  return locations.flatMap((location) => {
    const place = places.get(location.path);
    return place ? [{ ...location, place }] : [];
  });
}

/** Adds the line that is written at each spot. */
export async function quoteLines(reader: Reader, spots: Omit<Match, 'text'>[]): Promise<Match[]> {
  const files = new Map<string, string[]>();
  for (const { place } of spots) {
    if (files.has(place.real)) continue;
    const file = await reader.peek(place).catch(() => undefined);
    files.set(place.real, splitLines(file?.text ?? ''));
  }
  return spots.map((spot) => ({
    ...spot,
    text: files.get(spot.place.real)?.[spot.line - 1] ?? '',
  }));
}

/** Servers decorate names, as in `run()` and `(*Server).run`. */
function declarations(symbols: CodeSymbol[], parts: string[], outer: string[] = []): Position[] {
  return symbols.flatMap(({ name, at, children }) => {
    const plain = name.replace(/(?<=\w)[(<].*/, '').split(/[^\p{L}\p{N}_$#-]+/u);
    const trail = [...outer, ...plain.filter(Boolean)];
    const isWanted = parts.every((part, index) => trail.at(index - parts.length) === part);
    const inner = declarations(children, parts, trail);
    // `exports.run = () => {}` is listed again inside itself.
    return isWanted ? [at, ...inner.filter(({ line }) => line !== at.line)] : inner;
  });
}

/** A server that has not started, or has not loaded the project, knows no symbols. Text does. */
async function likelyFiles(reader: Reader, name: string, signal: AbortSignal): Promise<Place[]> {
  const ask = async () =>
    (await confined(reader, await reader.language.findSymbol(name))).map(({ place }) => place);
  const files = await ask();
  if (files.length === 0) {
    const query = { pattern: wholeWord(name), limit: MAX_MENTIONS };
    for await (const { place } of reader.search(await resolveAll(reader), query, signal)) {
      files.push(place);
    }
    for (const file of distinct(files)) await reader.language.outline(file).catch(unlessStarting);
    files.unshift(...(await ask()));
  }
  return distinct(files);
}

function distinct(files: Place[]): Place[] {
  return [...new Map(files.map((file) => [file.real, file])).values()].slice(0, MAX_FILES_ASKED);
}

/** Words in comments and strings have no definition, and count only if there is nothing else. */
async function distinctMeanings(reader: Reader, uses: Match[]): Promise<Match[]> {
  const meanings = new Map<string, Match>();
  for (const use of uses) {
    const [definition] = await reader.language.definitions(use.place, use);
    const key = JSON.stringify(definition);
    if (definition && !meanings.has(key)) meanings.set(key, use);
  }
  return meanings.size > 0 ? [...meanings.values()] : uses.slice(0, 1);
}
