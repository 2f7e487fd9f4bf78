import { getCalls } from '../kernel/message';
import { describeCall } from '../tools/table';
import type { Entry } from './log/entry';
import type { EntryUpdate } from './updates';

/** Adds what the table of tools says of each call, so that the panel need know no tool. */
export function toUpdate(entry: Entry, index: number): EntryUpdate {
  const calls = entry.type === 'message' ? getCalls(entry.message) : [];
  return { index, entry, ...(calls.length > 0 && { titles: calls.map(describeCall) }) };
}
