import type { Entry } from '../../conversation/log/entry';
import { toUpdate } from '../../conversation/to-update';
import { findLastRun, type Page, type Update } from '../../protocol';

const ENTRIES_PER_PAGE = 200;

export function readPageBefore(entries: readonly Entry[], end: number): Page {
  const start = Math.max(end - ENTRIES_PER_PAGE, 0);
  const firstRun = findLastRun(entries.slice(0, start));
  return { updates: readUpdates(entries, start, end), earlier: start > 0, firstRun };
}

export function readPageFrom(
  entries: readonly Entry[],
  start: number,
): { updates: Update[]; later: boolean } {
  const end = start + ENTRIES_PER_PAGE;
  return { updates: readUpdates(entries, start, end), later: end < entries.length };
}

function readUpdates(entries: readonly Entry[], start: number, end: number): Update[] {
  return entries.slice(start, end).map((entry, offset) => toUpdate(entry, start + offset));
}
