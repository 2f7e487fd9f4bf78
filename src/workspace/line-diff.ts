import { diffArrays } from 'diff';
import { linesWithEnds, toLf, eolOf } from './lines';

/** Past this many moved lines, all from the first difference to the last counts as one hunk. */
const MAX_EDIT_LENGTH = 2_000;

/** This much of an unchanged start and end is still compared, since it can decide how lines pair. */
const MARGIN_LINES = 200;

/** Old lines `start` to `end` became new lines `newStart` to `newEnd`. From 0, ends excluded. */
export interface Hunk {
  start: number;
  end: number;
  newStart: number;
  newEnd: number;
}

/** Where two lists of lines differ. The kind of a line's end makes no difference. */
export function hunksBetween(oldLines: readonly string[], newLines: readonly string[]): Hunk[] {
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
export function endedLike(before: string, after: string, eol = eolOf(before)): string {
  if (eol === undefined) return after;
  const [olds, news] = [linesWithEnds(before), linesWithEnds(after)];
  const hunks = hunksBetween(olds, news);
  const ended = ({ start, end, newStart, newEnd }: Hunk) =>
    news.slice(newStart, newEnd).map((line, index) => {
      const model = olds[Math.min(start + index, end - 1)] ?? '';
      return toLf(line).replace('\n', eolOf(model) ?? eol);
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

/** The index pairs of the lines that stay. */
function* matches(olds: string[], news: string[]): Generator<readonly [number, number]> {
  // A line on one side only cannot match, and leaving those out keeps a rewrite quick.
  const [left, right] = [sharedLines(olds, news), sharedLines(news, olds)];
  const same = (a?: { line: string }, b?: { line: string }) => a?.line === b?.line;
  const parts = diffArrays(left, right, { comparator: same, maxEditLength: MAX_EDIT_LENGTH });
  let [l, r] = [0, 0];
  for (const { added, removed, count } of parts ?? []) {
    for (let step = 0; step < count; step++) {
      if (added) r++;
      else if (removed) l++;
      else yield [left[l++]!.index, right[r++]!.index];
    }
  }
  if (parts) return;
  const { head, tail } = sameEnds(olds, news);
  for (let line = 0; line < head; line++) yield [line, line];
  for (let back = tail; back > 0; back--) yield [olds.length - back, news.length - back];
}

/** How many lines are equal at the start, and how many of the rest at the end. */
function sameEnds(olds: readonly string[], news: readonly string[]) {
  const shorter = Math.min(olds.length, news.length);
  let [head, tail] = [0, 0];
  while (head < shorter && olds[head] === news[head]) head++;
  while (head + tail < shorter && olds.at(-1 - tail) === news.at(-1 - tail)) tail++;
  return { head, tail };
}

function sharedLines(lines: string[], others: string[]) {
  const known = new Set(others);
  return lines.map((line, index) => ({ line, index })).filter(({ line }) => known.has(line));
}
