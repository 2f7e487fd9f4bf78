import { diffArrays } from 'diff';
import { detectEol, linesWithEnds, toLf } from '../files/lines';

/** Past this many moved lines the shortest diff takes too long, and a greedy one stands in. */
const MAX_EDIT_LENGTH = 2_000;

/** The greedy diff skips at most so many lines at once, to where so many agree again. */
const MAX_SKIPPED_LINES = 40;
const AGREEING_LINES = 3;

/** This much of an unchanged start and end is still compared, since it can decide how lines pair. */
const MARGIN_LINES = 200;

/** Old lines `start` to `end` became new lines `newStart` to `newEnd`. From 0, ends excluded. */
export interface Hunk {
  start: number;
  end: number;
  newStart: number;
  newEnd: number;
}

/** The indexes of one line on the two sides. */
type Pair = readonly [number, number];

/** Where two lists of lines differ. The kind of a line's end makes no difference. */
export function findHunks(oldLines: readonly string[], newLines: readonly string[]): Hunk[] {
  const { head, tail } = sameEnds(oldLines, newLines);
  const [skip, spare] = [Math.max(head - MARGIN_LINES, 0), Math.max(tail - MARGIN_LINES, 0)];
  const middle = (lines: readonly string[]) => lines.slice(skip, lines.length - spare).map(toLf);
  const [olds, news] = [middle(oldLines), middle(newLines)];
  const hunks: Hunk[] = [];
  let [start, newStart] = [skip, skip];
  for (const [old, now] of [...matches(olds, news), [olds.length, news.length] as const]) {
    const [end, newEnd] = [skip + old, skip + now];
    if (end > start || newEnd > newStart) hunks.push({ start, end, newStart, newEnd });
    [start, newStart] = [end + 1, newEnd + 1];
  }
  return hunks;
}

/** `after`, with each line ending as the line of `before` that it keeps or replaces. */
export function matchLineEndings(before: string, after: string, eol = detectEol(before)): string {
  if (eol === undefined) return after;
  const [olds, news] = [linesWithEnds(before), linesWithEnds(after)];
  const hunks = findHunks(olds, news);
  const ended = ({ start, end, newStart, newEnd }: Hunk) =>
    news.slice(newStart, newEnd).map((line, index) => {
      const model = olds[Math.min(start + index, end - 1)] ?? '';
      return toLf(line).replace('\n', detectEol(model) ?? eol);
    });
  return spliced(olds, hunks, ended).join('');
}

/** `lines`, with each range replaced. The ranges are in order and do not overlap. */
export function spliced<Range extends { start: number; end: number }>(
  lines: readonly string[],
  ranges: readonly Range[],
  replace: (range: Range) => readonly string[],
): string[] {
  const parts = ranges.flatMap((range, index) => [
    lines.slice(ranges[index - 1]?.end, range.start),
    replace(range),
  ]);
  return [...parts, lines.slice(ranges.at(-1)?.end)].flat();
}

/**
 * The lines that stay. Those that each side holds once are paired first: the shortest diff would
 * pair the braces and bodies of different functions, and a merge would move lines between them.
 */
function* matches(olds: string[], news: string[]): Generator<Pair> {
  const [onceOld, onceNew] = [singleLines(olds), singleLines(news)];
  const anchors = shortest(olds, news, (line) => onceOld.has(line) && onceNew.has(line)) ?? [];
  let [start, newStart] = [0, 0];
  for (const [end, newEnd] of [...anchors, [olds.length, news.length] as const]) {
    if (end > start && newEnd > newStart) {
      for (const [old, now] of matchesInGap(olds.slice(start, end), news.slice(newStart, newEnd)))
        yield [start + old, newStart + now];
    }
    if (end < olds.length) yield [end, newEnd];
    [start, newStart] = [end + 1, newEnd + 1];
  }
}

/** The lines next to an anchor belong with it. */
function* matchesInGap(olds: string[], news: string[]): Generator<Pair> {
  const { head, tail } = sameEnds(olds, news);
  const [left, right] = [
    olds.slice(head, olds.length - tail),
    news.slice(head, news.length - tail),
  ];
  const [inLeft, inRight] = [new Set(left), new Set(right)];
  for (let line = 0; line < head; line++) yield [line, line];
  // A line on one side only cannot match, and leaving those out keeps a rewrite quick.
  const pairs = shortest(left, right, (line) => inLeft.has(line) && inRight.has(line));
  for (const [old, now] of pairs ?? greedy(left, right)) yield [head + old, head + now];
  for (let back = tail; back > 0; back--) yield [olds.length - back, news.length - back];
}

/** The pairs of the shortest diff among the lines that count. Undefined if that is too long. */
function shortest(
  olds: string[],
  news: string[],
  counts: (line: string) => boolean,
): Pair[] | undefined {
  const counted = (lines: string[]) =>
    lines.map((line, index) => ({ line, index })).filter(({ line }) => counts(line));
  const [left, right] = [counted(olds), counted(news)];
  if (left.length === 0) return [];
  // Usual, since few changes reorder lines.
  if (left.length === right.length && left.every(({ line }, at) => line === right[at]!.line))
    return left.map(({ index }, at) => [index, right[at]!.index]);
  if (Math.abs(left.length - right.length) > MAX_EDIT_LENGTH) return undefined;
  const same = (a?: { line: string }, b?: { line: string }) => a?.line === b?.line;
  const parts = diffArrays(left, right, { comparator: same, maxEditLength: MAX_EDIT_LENGTH });
  const pairs: Pair[] = [];
  let [l, r] = [0, 0];
  for (const { added, removed, count } of parts ?? []) {
    for (let step = 0; step < count; step++) {
      if (added) r++;
      else if (removed) l++;
      else pairs.push([left[l++]!.index, right[r++]!.index]);
    }
  }
  return parts && pairs;
}

/** After each difference, takes the nearest place where the sides agree. It stops if there is none. */
function* greedy(olds: string[], news: string[]): Generator<Pair> {
  const agree = (old: number, now: number) =>
    olds.slice(old, old + AGREEING_LINES).join('') ===
    news.slice(now, now + AGREEING_LINES).join('');
  const findAgreement = (old: number, now: number): Pair | undefined => {
    for (let far = 1; far <= MAX_SKIPPED_LINES; far++) {
      // A replacement in place is the likeliest.
      for (let near = far; near >= 0; near--) {
        if (agree(old + far, now + near)) return [old + far, now + near];
        if (agree(old + near, now + far)) return [old + near, now + far];
      }
    }
    return undefined;
  };
  for (let at: Pair | undefined = [0, 0]; at && at[0] < olds.length && at[1] < news.length;) {
    const [old, now]: Pair = at;
    if (olds[old] === news[now]) yield at;
    at = olds[old] === news[now] ? [old + 1, now + 1] : findAgreement(old, now);
  }
}

/** How many lines are equal at the start, and how many of the rest at the end. */
function sameEnds(olds: readonly string[], news: readonly string[]) {
  const shorter = Math.min(olds.length, news.length);
  let [head, tail] = [0, 0];
  while (head < shorter && olds[head] === news[head]) head++;
  while (head + tail < shorter && olds.at(-1 - tail) === news.at(-1 - tail)) tail++;
  return { head, tail };
}

/** A blank line tells nothing apart. */
function singleLines(lines: string[]): Set<string> {
  const [once, seen] = [new Set<string>(), new Set(['\n'])];
  for (const line of lines) {
    if (seen.has(line)) once.delete(line);
    else once.add(line);
    seen.add(line);
  }
  return once;
}
