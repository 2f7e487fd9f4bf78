import { findLastRun, type Page, type Update } from '../../protocol';
import type { IndexedEntry } from './rows';

/** Entries held while following the end, and while reading further up. */
export const FOLLOWING_ENTRIES = 100;
export const READING_ENTRIES = 600;
/** This many entries that are folded away count as one. */
const FOLDED_PER_ENTRY = 10;

/** The part of the log that the page holds. It has no gaps. */
export interface LogWindow {
  /** `earlier` and `later` say that there is more on that side. */
  entries: IndexedEntry[];
  earlier: boolean;
  later: boolean;
  /** The run in which the window starts, if its `run` entry is before the window. */
  firstRun?: string;
}

export function withEarlier<W extends LogWindow>(
  window: W,
  { updates, earlier, firstRun }: Page,
): W {
  const first = window.entries[0]?.index ?? Infinity;
  const page = updates.filter((update) => 'entry' in update);
  // A page that was asked for before the window moved on would leave a gap.
  if ((page.at(-1)?.index ?? first) < first - 1) return window;
  const added = page.filter(({ index }) => index < first);
  if (added.length === 0) return window;
  return withoutNewest({ ...window, entries: [...added, ...window.entries], earlier, firstRun });
}

export function withLater<W extends LogWindow>(window: W, updates: Update[], later: boolean): W {
  const page = updates.filter((update) => 'entry' in update);
  const last = window.entries.at(-1)?.index ?? -1;
  if (!window.later || page[0]?.index !== last + 1) return window;
  return withoutOldest(
    { ...window, entries: [...window.entries, ...page], later },
    READING_ENTRIES,
  );
}

export function withoutNewest<W extends LogWindow>(window: W): W {
  const count = fitting(window.entries, READING_ENTRIES);
  if (count === window.entries.length) return window;
  return { ...window, entries: window.entries.slice(0, count), later: true };
}

export function withoutOldest<W extends LogWindow>(window: W, limit: number): W {
  const cut = window.entries.length - fitting(window.entries.toReversed(), limit);
  if (cut === 0) return window;
  const firstRun =
    findLastRun(window.entries.slice(0, cut).map(({ entry }) => entry)) ?? window.firstRun;
  return { ...window, entries: window.entries.slice(cut), earlier: true, firstRun };
}

/** How many entries, from the first, fit in the limit. */
function fitting(entries: IndexedEntry[], limit: number): number {
  let room = limit * FOLDED_PER_ENTRY;
  const over = entries.findIndex((entry) => (room -= isFolded(entry) ? 1 : FOLDED_PER_ENTRY) < 0);
  return over < 0 ? entries.length : over;
}

/** A subagent's entries, results, and replies that only read and search. */
function isFolded({ entry, titles }: IndexedEntry): boolean {
  if (entry.thread) return true;
  if (entry.type !== 'message') return false;
  const { blocks } = entry.message;
  if (blocks.some(({ type }) => type === 'text')) return false;
  return titles ? titles.every(({ looksAt }) => looksAt) : blocks[0]?.type === 'tool_result';
}
