import { linesWithEnds } from '../files/lines';
import type { Doubt } from './journal/version';
import { findHunks, type Hunk } from './line-diff';

const CONTEXT_LINES = 3;

export interface FileDiff {
  /** As shown to the user. */
  path: string;
  /** Unified hunks (`@@`, ` `, `-` and `+` lines) without a file header. */
  diff: string;
  added: number;
  removed: number;
  created?: true;
  deleted?: true;
  /** Where it was before it was moved. */
  movedFrom?: string;
  /** For people: what lines cannot show, such as binary data, a link or a new mode. */
  note?: string;
  /** Set if it may be someone else's change. */
  doubt?: Doubt;
}

/** The unified diff of a change. `before` is undefined for a new file. */
export function diffFile(path: string, before: string | undefined, after: string): FileDiff {
  const [olds, news] = [linesWithEnds(before ?? ''), linesWithEnds(after)];
  const hunks = findHunks(olds, news);
  const sections = neighbours(hunks).map((group) => {
    const [first, last] = [group[0]!, group.at(-1)!];
    const lead = Math.min(CONTEXT_LINES, first.start);
    const trail = Math.min(CONTEXT_LINES, olds.length - last.end);
    const body = group.map(
      (hunk, index) =>
        marked('-', olds.slice(hunk.start, hunk.end)) +
        marked('+', news.slice(hunk.newStart, hunk.newEnd)) +
        marked(' ', olds.slice(hunk.end, group[index + 1]?.start ?? hunk.end + trail)),
    );
    const from = range(first.start - lead, last.end + trail);
    const to = range(first.newStart - lead, last.newEnd + trail);
    const context = marked(' ', olds.slice(first.start - lead, first.start));
    return `@@ -${from} +${to} @@\n${context}${body.join('')}`;
  });
  return {
    path,
    diff: sections.join('').slice(0, -1),
    ...countLines(hunks),
    ...(before === undefined && { created: true }),
  };
}

export function countLines(hunks: Hunk[]): Pick<FileDiff, 'added' | 'removed'> {
  return {
    added: hunks.reduce((sum, { newStart, newEnd }) => sum + newEnd - newStart, 0),
    removed: hunks.reduce((sum, { start, end }) => sum + end - start, 0),
  };
}

/** Groups the hunks whose context lines would meet. */
function neighbours(hunks: Hunk[]): Hunk[][] {
  const groups: Hunk[][] = [];
  let reach = -1;
  for (const hunk of hunks) {
    if (hunk.start > reach) groups.push([]);
    groups.at(-1)?.push(hunk);
    reach = hunk.end + 2 * CONTEXT_LINES;
  }
  return groups;
}

function range(start: number, end: number): string {
  return `${end > start ? start + 1 : start},${end - start}`;
}

function marked(mark: string, lines: string[]): string {
  const shown = lines.map((line) => {
    const bare = line.replace(/[\r\n]/g, '');
    return `${mark}${bare}\n${bare === line ? '\\ No newline at end of file\n' : ''}`;
  });
  return shown.join('');
}
