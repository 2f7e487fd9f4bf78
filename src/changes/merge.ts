import { detectEol, linesWithEnds, toLf } from '../files/lines';
import { findHunks, spliced, type Hunk } from './line-diff';

/** A string, a word, a comma or semicolon that ends something, or another sign. */
const TOKEN = /"[^"\n]*"|'[^'\n]*'|`[^`]*`|[\p{L}\p{N}_$]+|([,;])(?= *[\r\n)\]}])|\S/gu;

/** Lines that both sides changed, in different ways. */
export interface Conflict {
  /** The first of its rows in the current text. */
  start: number;
  base: string[];
  current: string[];
  wanted: string[];
}

/** Base lines `start` to `end`, and what replaces them. */
interface Splice {
  start: number;
  end: number;
  lines: string[];
  /** The new lines of the whole hunk, if this is one line of it. */
  block?: string[];
}

interface Region {
  start: number;
  end: number;
  current: Splice[];
  wanted: Splice[];
}

/**
 * Makes in `current` the changes that lead from `base` to `wanted`. Unlike diff3, it merges changes
 * to neighbouring lines and survives a change of line ends. `resolve` decides each conflict.
 */
export function merge(
  base: string,
  current: string,
  wanted: string,
  resolve = (conflict: Conflict) => conflict.wanted,
): string {
  if (current === base) return wanted;
  const [bases, currents] = [splitRows(base), splitRows(current)];
  const wanteds = splitRows(followingEnds(base, current, wanted));
  let shift = 0;
  const edits = findRegions(findEdits(bases, currents), findEdits(bases, wanteds)).map(
    (region): Splice => {
      const start = region.start + shift;
      shift += region.current.reduce((sum, edit) => sum + growth(edit), 0);
      const end = region.end + shift;
      const sides = {
        start,
        base: bases.slice(region.start, region.end),
        current: currents.slice(start, end),
        wanted: applied(bases, region, region.wanted),
      };
      const agreed = toLf(sides.current.join('')) === toLf(sides.wanted.join(''));
      if (agreed || region.wanted.length === 0) return { start, end, lines: sides.current };
      const free = region.current.every((edit) => onlyFormats(edit, bases, region.wanted));
      return { start, end, lines: free ? sides.wanted : resolve(sides) };
    },
  );
  return textOfRows(spliced(currents, edits, (edit) => edit.lines));
}

/** The editor's rows, each with a line end. Appending to a file then changes no earlier row. */
export function splitRows(text: string): string[] {
  const rows = linesWithEnds(text);
  const unended = detectEol(rows.at(-1) ?? '') ? '' : (rows.pop() ?? '');
  return [...rows, unended + (detectEol(text) ?? '\n')];
}

/** The empty row after a last line end is no blank line, and must not pair with one. */
export function hunksOfRows(olds: string[], news: string[]): Hunk[] {
  const marked = (rows: string[]) => (toLf(rows.at(-1)!) === '\n' ? rows.with(-1, '') : rows);
  return findHunks(marked(olds), marked(news));
}

export function textOfRows(rows: readonly string[]): string {
  return rows.slice(0, -1).join('') + (rows.at(-1) ?? '').replace(/[\r\n]/g, '');
}

/** If the file has since been converted to one kind of line end, restored lines follow. */
function followingEnds(base: string, current: string, wanted: string): string {
  const eol = detectEol(current);
  const converted = (text: string) => toLf(text).replaceAll('\n', eol ?? '\n');
  return eol && converted(current) === current && converted(base) !== base
    ? converted(wanted)
    : wanted;
}

/** A block that kept its length is taken line by line, so that only the shared lines conflict. */
function findEdits(bases: string[], rows: string[]): Splice[] {
  return hunksOfRows(bases, rows).flatMap(({ start, end, newStart, newEnd }: Hunk) => {
    const lines = rows.slice(newStart, newEnd);
    if (lines.length !== end - start) return [{ start, end, lines }];
    return lines.map((line, at) => ({
      start: start + at,
      end: start + at + 1,
      lines: [line],
      block: lines,
    }));
  });
}

/** Gathers the edits that overlap, in file order. */
function findRegions(current: Splice[], wanted: Splice[]): Region[] {
  const all = [
    ...current.map((edit) => ({ edit, side: 'current' as const })),
    ...wanted.map((edit) => ({ edit, side: 'wanted' as const })),
  ].sort((a, b) => a.edit.start - b.edit.start || a.edit.end - b.edit.end);
  const regions: Region[] = [];
  for (const { edit, side } of all) {
    let region = regions.at(-1);
    const touching =
      side === 'wanted'
        ? collide(region?.current.at(-1), edit)
        : collide(edit, region?.wanted.at(-1));
    if (!region || (edit.start >= region.end && !touching)) {
      regions.push((region = { start: edit.start, end: edit.end, current: [], wanted: [] }));
    }
    region.end = Math.max(region.end, edit.end);
    region[side].push(edit);
  }
  return regions;
}

/** Edits that only touch are merged, unless that needs a guess or would write a line twice. */
function collide(current: Splice | undefined, wanted: Splice | undefined): boolean {
  if (!current || !wanted || wanted.end < current.start || current.end < wanted.start) return false;
  const among = ({ lines, block = lines }: Splice) => {
    const brought = new Set(block.map((line) => line.trim()));
    return (line: string) => brought.has(line.trim());
  };
  const filled = ({ lines }: Splice) => lines.filter((line) => line.trim());
  // Where lines came, or were replaced by fewer, the right place for more is anyone's guess.
  const reshaped = current.lines.length > 0 && growth(current) !== 0;
  if (wanted.start === wanted.end) return reshaped || filled(wanted).some(among(current));
  const inserted = current.start === current.end ? filled(current) : [];
  const restored = filled({ ...wanted, lines: wanted.block ?? wanted.lines });
  const isWithin = (lines: string[], other: Splice) =>
    lines.length > 0 && lines.every(among(other));
  return isWithin(inserted, wanted) || (inserted.length > 0 && isWithin(restored, current));
}

function growth({ start, end, lines }: Splice): number {
  return lines.length - (end - start);
}

function applied(bases: string[], { start, end }: Region, edits: Splice[]): string[] {
  const local = edits.map((edit) => ({
    ...edit,
    start: edit.start - start,
    end: edit.end - start,
  }));
  return spliced(bases.slice(start, end), local, (edit) => edit.lines);
}

/** What a formatter did to lines that are going anyway is nobody's work. Indentation may be. */
function onlyFormats({ start, end, lines }: Splice, bases: string[], going: Splice[]): boolean {
  const covered = (line: number) => going.some((edit) => edit.start <= line && line < edit.end);
  const old = bases.slice(start, end);
  return unformat(old) === unformat(lines) && old.every((_, index) => covered(start + index));
}

/** Without the kind of quotes, spacing around punctuation, and a comma or semicolon at an end. */
function unformat(rows: string[]): string {
  const text = rows.join('');
  const tokens = [...text.matchAll(TOKEN)].flatMap(([token, ending]) => (ending ? [] : token));
  return [/^[ \t]*/.exec(text)![0], ...tokens].join(' ').replaceAll('"', "'");
}
