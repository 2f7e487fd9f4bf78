import { lstatSync } from 'node:fs';
import { createPacer } from '../../common/pace';
import { within } from '../../common/within';
import type { Place } from '../../files/paths';
import type { Reader } from '../../files/types';

/** In a workspace with more files than this, changes are not tracked. */
const MAX_TRACKED_FILES = 20_000;
const SNAPSHOT_MS = 3_000;
const SNAPSHOT_AFTER_STOP_MS = 500;

/** The size and time of each file that is not ignored, by its shown path. */
export type Snapshot = Map<string, string>;

/** Undefined if there are too many files, or too little time. */
export async function snapshot(
  reader: Reader,
  stop?: AbortSignal,
  ms = SNAPSHOT_MS,
): Promise<Snapshot | undefined> {
  const over = new AbortController();
  const taking = take(reader, over.signal).catch(() => undefined);
  return within(ms, taking, stop).finally(() => over.abort());
}

async function take(reader: Reader, signal: AbortSignal): Promise<Snapshot | undefined> {
  const files: Place[] = [];
  for (const root of reader.roots) {
    for await (const file of reader.files(await reader.resolve(root.path), signal)) {
      if (files.push(file) > MAX_TRACKED_FILES) return undefined;
    }
  }
  const stamps: Snapshot = new Map();
  const pace = createPacer(signal);
  for (const { real, shown } of files) {
    await pace();
    // Synchronous calls take a fraction of the time of the thread pool's.
    const stats = lstatSync(real, { throwIfNoEntry: false });
    if (stats) stamps.set(shown, `${stats.size} ${stats.mtimeMs} ${stats.mode}`);
  }
  return stamps;
}

/** The files that were made, changed or removed, or undefined if that cannot be known. */
export async function changedSince(
  before: Snapshot | undefined,
  reader: Reader,
  stop: AbortSignal,
): Promise<string[] | undefined> {
  if (!before) return undefined;
  const after = await (stop.aborted
    ? snapshot(reader, undefined, SNAPSHOT_AFTER_STOP_MS)
    : snapshot(reader, stop));
  if (!after) return undefined;
  const paths = new Set([...before.keys(), ...after.keys()]);
  return [...paths].filter((path) => before.get(path) !== after.get(path)).sort();
}
