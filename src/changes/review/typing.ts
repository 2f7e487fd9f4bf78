import { toLf } from '../../files/lines';
import type { Typing } from '../journal/entries';
import type { Hunk } from '../line-diff';
import { hunksOfRows, splitRows } from '../merge';

/**
 * Where the marks are once the text has changed. One whose rows are as they were is dropped. Rows
 * that the agent removes leave an empty mark, since Reject would not bring them back.
 */
export function followTyping(
  marks: readonly Typing[],
  before: string,
  after: string,
  isByAgent = false,
): Typing[] {
  if (marks.length === 0) return [];
  const rows = splitRows(after);
  const hunks = hunksOfRows(splitRows(before), rows);
  return marks.flatMap((mark) => {
    const start = mapStart(mark.start, hunks);
    const end = Math.max(mapEnd(mark.end, hunks), start);
    const stays =
      start < end
        ? toLf(rows.slice(start, end).join('')) !== mark.was
        : isByAgent || mark.start === mark.end;
    return stays ? { ...mark, start, end } : [];
  });
}

/** A hunk that only removes rows is touched from either side. */
export function isTypedIn({ newStart, newEnd }: Hunk, marks: readonly Typing[]): boolean {
  return marks.some(({ start, end }) =>
    newStart === newEnd ? start <= newStart && newStart <= end : newStart < end && start < newEnd,
  );
}

function mapStart(row: number, hunks: Hunk[]): number {
  const last = hunks.findLast(({ start }) => start <= row);
  if (!last) return row;
  return row < last.end ? last.newStart : row - last.end + last.newEnd;
}

function mapEnd(row: number, hunks: Hunk[]): number {
  const last = hunks.findLast(({ start }) => start < row);
  return last ? Math.max(row - last.end, 0) + last.newEnd : row;
}
