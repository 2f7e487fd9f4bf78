import { isInstalled } from '../../files/file-kinds';
import type { RenameEdits } from '../../files/language-service';
import type { Match, Reader } from '../../files/types';
import { readTokenType } from '../../map/source-text';
import { confined, quoteLines } from './find-symbol';
import { getWord, isShorthand } from './words';

const PROPERTY = 'property_identifier';
const SHORTHAND = 'shorthand_property_identifier';
const SHORTHAND_PATTERN = 'shorthand_property_identifier_pattern';

/** How the caller pointed at the name. */
export interface Pointer {
  /** As `owner.name`. */
  isMember?: boolean;
  hasLine?: boolean;
}

export interface RenameTarget {
  /** Where the server is to start. */
  start: Match;
  /** The parser's name for what is there. */
  token?: string;
  /** For a key that is only ever written as a shorthand, from which no server can start. */
  shorthands?: Match[];
}

/** Decides what a rename means, since `{ port }` is a key and a variable at once. */
export async function findRenameTarget(
  reader: Reader,
  given: Match,
  pointer: Pointer,
): Promise<RenameTarget> {
  const [token, first] = [await readToken(reader, given), await findDefinition(reader, given)];
  const isKey = async (match: Match) =>
    isShorthand(match) && (await readToken(reader, match)) === SHORTHAND;
  if (token === PROPERTY && (await isKey(first))) return { start: given, token };
  // The line of a shorthand chooses it over a variable that is declared in the same file.
  const isChosen =
    pointer.isMember || (pointer.hasLine && (await isDeclaredHere(reader, given, first)));
  if (isChosen && (await isKey(given))) return findKey(reader, given, first);
  // Again, since a shorthand such as `{ rate }` leads only as far as the import.
  const start = await findDefinition(reader, first);
  return { start, token: await readToken(reader, start) };
}

/** Turns each `{ old }` into `{ new: old }`. */
export function spellOut(shorthands: Match[], newName: string): RenameEdits[] {
  return [...new Set(shorthands.map(({ place }) => place.path))].map((path) => ({
    path,
    edits: shorthands
      .filter(({ place }) => place.path === path)
      .map((match) => ({
        start: match,
        end: { line: match.line, column: match.column + getWord(match).length },
        text: `${newName}: ${getWord(match)}`,
      })),
  }));
}

/** At a shorthand the server renames the variable, so it starts from a use of the key if there is one. */
async function findKey(reader: Reader, key: Match, variable: Match): Promise<RenameTarget> {
  const uses = await quoteLines(
    reader,
    await confined(reader, await reader.language.references(key.place, key)),
  );
  const shorthands = [key];
  for (const use of uses) {
    const token = await readToken(reader, use);
    if (token === PROPERTY && (await leadsTo(reader, use, key))) return { start: use, token };
    if (token === SHORTHAND_PATTERN && !isSameSpot(use, variable)) shorthands.push(use);
  }
  return { start: key, token: PROPERTY, shorthands };
}

async function leadsTo(reader: Reader, use: Match, key: Match): Promise<boolean> {
  const uses = await confined(reader, await reader.language.references(use.place, use));
  return uses.some((each) => isSameSpot(each, key));
}

async function isDeclaredHere(reader: Reader, given: Match, definition: Match): Promise<boolean> {
  const origin = await findDefinition(reader, definition);
  return origin.place.real === given.place.real && !/\b(import|require)\b/.test(origin.text);
}

/** From a use of an import, TypeScript renames only in that file, by adding an alias. */
async function findDefinition(reader: Reader, use: Match): Promise<Match> {
  const found = await confined(reader, await reader.language.definitions(use.place, use));
  const [only, other] = (await quoteLines(reader, found)).filter(
    (each) => getWord(each) === getWord(use) && !isInstalled(each.place.shown),
  );
  return only && !other ? only : use;
}

async function readToken(
  reader: Reader,
  { place, line, column }: Match,
): Promise<string | undefined> {
  return readTokenType(place.path, (await reader.peek(place))?.text ?? '', { line, column });
}

function isSameSpot(a: Omit<Match, 'text'>, b: Match): boolean {
  return a.place.real === b.place.real && a.line === b.line && a.column === b.column;
}
