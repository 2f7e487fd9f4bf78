import { escapeRegExp } from '../../common/escapes';
import { isStylesheet } from '../../files/file-kinds';
import type { Match } from '../../files/types';

export function getWord({ text, column }: Match): string {
  return /^[\p{L}\p{N}_$#]*/u.exec(text.slice(column - 1))![0];
}

/** A pattern for `Reader.search`. */
export function wholeWord(name: string): string {
  return `(^|\\W)${escapeRegExp(name)}(\\W|$)`;
}

/** In a stylesheet each starts at its prefix, without which Less's server renames to `..name`. */
export function occurrences(line: Omit<Match, 'column'>, name: string): Match[] {
  const isStyle = isStylesheet(line.place.shown);
  const letter = `[\\p{L}\\p{N}_$${isStyle || name.includes('-') ? '-' : ''}]`;
  const start = isStyle ? `(?:[.#@%]|(?<!${letter})(?:--|\\$)?)` : `(?<!${letter})`;
  const word = new RegExp(`${start}${escapeRegExp(name)}(?!${letter})`, 'gu');
  return [...line.text.matchAll(word)].map(({ index }) => ({ ...line, column: index + 1 }));
}

/** An outline can point beside the name, as at the first class of `.card .button`. */
export function onName(spot: Match, name: string): Match | undefined {
  const all = occurrences(spot, name);
  return all.findLast(({ column }) => column <= spot.column) ?? all[0];
}

/** `{ port }` names a key and a variable at once. In an import or an export the two are one. */
export function isShorthand(match: Match): boolean {
  const { text, column } = match;
  return (
    /(^|[{,])\s*$/.test(text.slice(0, column - 1)) &&
    /^\s*([,}=]|$)/.test(text.slice(column - 1 + getWord(match).length)) &&
    !/\b(import|require|exports)\b/.test(text)
  );
}

/** `Outer.name(a)` and `Outer::name` are both `Outer` and `name`. */
export function splitSymbol(symbol: string): string[] {
  return symbol.replace(/\(.*/, '').split(/\.|::/).filter(Boolean);
}
