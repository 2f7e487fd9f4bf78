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

export function withEarlier<W extends LogWindow>(held: W, { updates, earlier, firstRun }: Page): W {
  const first = held.entries[0]?.index ?? Infinity;
  const page = updates.filter((update) => 'entry' in update);
  // A page that was asked for before the window moved on would leave a gap.
  if ((page.at(-1)?.index ?? first) < first - 1) return held;
  const added = page.filter(({ index }) => index < first);
  if (added.length === 0) return held;
  return withoutNewest({ ...held, entries: [...added, ...held.entries], earlier, firstRun });
}

export function withLater<W extends LogWindow>(held: W, updates: Update[], later: boolean): W {
  const page = updates.filter((update) => 'entry' in update);
  const last = held.entries.at(-1)?.index ?? -1;
  if (!held.later || page[0]?.index !== last + 1) return held;
  return withoutOldest({ ...held, entries: [...held.entries, ...page], later }, READING_ENTRIES);
}

export function withoutNewest<W extends LogWindow>(held: W): W {
  const count = fitting(held.entries, READING_ENTRIES);
  if (count === held.entries.length) return held;
  return { ...held, entries: held.entries.slice(0, count), later: true };
}

export function withoutOldest<W extends LogWindow>(held: W, limit: number): W {
  const cut = held.entries.length - fitting(held.entries.toReversed(), limit);
  if (cut === 0) return held;
  const firstRun =
    findLastRun(held.entries.slice(0, cut).map(({ entry }) => entry)) ?? held.firstRun;
  return { ...held, entries: held.entries.slice(cut), earlier: true, firstRun };
}

/** How many entries, from the first, fit in the limit. */
function fitting(entries: IndexedEntry[], limit: number): number {
  let room = limit * FOLDED_PER_ENTRY;
  const over = entries.findIndex((held) => (room -= isFolded(held) ? 1 : FOLDED_PER_ENTRY) < 0);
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
