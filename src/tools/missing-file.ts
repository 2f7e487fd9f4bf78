import { posix } from 'node:path';
import { FIND_IT } from '../workspace/confinement';
import { resolveAll } from '../workspace/reader';
import type { Place, Reader } from '../workspace/workspace';

const MAX_SUGGESTIONS = 3;

/** The error for a path that does not exist. It offers files that go by a like name. */
export async function missingFile(
  reader: Reader,
  place: Place,
  signal: AbortSignal,
): Promise<Error> {
  const stemOf = ({ shown }: Place) => posix.parse(shown).name.normalize().toLowerCase();
  const wanted = stemOf(place);
  const alike: string[] = [];
  for (const root of await resolveAll(reader)) {
    for await (const file of reader.files(root, signal)) {
      if (alike.length === MAX_SUGGESTIONS) break;
      if (stemOf(file) === wanted) alike.push(file.shown);
    }
  }
  const cure = alike[0] ? `Did you mean ${alike.sort().join(' or ')}?` : FIND_IT;
  return new Error(`${place.shown} does not exist. ${cure}`);
}
