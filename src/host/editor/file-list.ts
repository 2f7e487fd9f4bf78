import type { Place } from '../../files/paths';
import { resolveAll } from '../../files/reader';
import type { Reader } from '../../files/types';

const MAX_FILES = 200_000;
const FRESH_MS = 10_000;
const SCAN_MS = 5_000;

let cached: Promise<Place[]> | undefined;

/** Kept for a few seconds, which covers typing a name and needs no watcher. */
export function listWorkspaceFiles(reader: Reader): Promise<Place[]> {
  return (cached ??= scan(reader).finally(() => setTimeout(() => (cached = undefined), FRESH_MS)));
}

async function scan(reader: Reader): Promise<Place[]> {
  const signal = AbortSignal.timeout(SCAN_MS);
  const files: Place[] = [];
  try {
    for (const root of reader.roots.length ? await resolveAll(reader) : []) {
      for await (const file of reader.files(root, signal)) {
        if (files.push(file) === MAX_FILES) return files;
      }
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  return files;
}
