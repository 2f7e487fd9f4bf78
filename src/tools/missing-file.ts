import { posix } from 'node:path';
import { FIND_IT } from '../workspace/confinement';
import { resolveAll } from '../workspace/reader';
import type { Place, Reader } from '../workspace/workspace';

const MAX_SUGGESTIONS = 3;
const MAX_TOP_NAMES = 20;

/** The error for a path that does not exist. It offers files of a like name, or else real ones. */
export async function missingFile(
  reader: Reader,
  place: Place,
  signal: AbortSignal,
): Promise<Error> {
  const stemOf = ({ shown }: Place) => posix.parse(shown).name.normalize().toLowerCase();
  const wanted = stemOf(place);
  const alike: string[] = [];
  const top = new Set<string>();
  for (const root of await resolveAll(reader)) {
    for await (const file of reader.files(root, signal)) {
      if (alike.length === MAX_SUGGESTIONS) break;
      top.add(file.shown.replace(/\/.*/s, '/'));
      if (stemOf(file) === wanted) alike.push(file.shown);
    }
  }
  const names = [...top].sort().map((name, at) => (at < MAX_TOP_NAMES ? name : '…'));
  const holds = `The workspace holds ${names.slice(0, MAX_TOP_NAMES + 1).join(', ') || 'no files'}.`;
  const cure = alike[0] ? `Did you mean ${alike.sort().join(' or ')}?` : `${holds} ${FIND_IT}`;
  return new Error(`${place.shown} does not exist. ${cure}`);
}

/** `file` is undefined if the places are folders. */
export async function resolveExisting(
  reader: Reader,
  path: string | undefined,
  signal: AbortSignal,
): Promise<{ places: Place[]; file?: Place }> {
  const places = await resolveAll(reader, path);
  for (const place of places) {
    const stats = await reader.stat(place);
    if (!stats) throw await missingFile(reader, place, signal);
    if (!stats.isFolder) return { places, file: place };
  }
  return { places };
}
