import { dirname, posix } from 'node:path';
import { FIND_IT } from '../../files/confinement';
import { foldLookAlikes } from '../../files/look-alike';
import type { Place } from '../../files/paths';
import { resolveAll } from '../../files/reader';
import type { Reader } from '../../files/types';

const MAX_SUGGESTIONS = 3;
const MAX_NEIGHBOURS = 20;

/** The error for a path that does not exist. It offers paths of a like name, or else real ones. */
export async function missingFile(
  reader: Reader,
  place: Place,
  signal: AbortSignal,
): Promise<Error> {
  const alike = await pathsAlike(reader, place, signal);
  const cure = alike[0]
    ? `Did you mean ${alike.join(' or ')}?`
    : (await neighbours(reader, place).catch(() => '')) + FIND_IT;
  return new Error(`${place.shown} does not exist. ${cure}`);
}

/** Files of the same stem, and folders of the same name. */
async function pathsAlike(reader: Reader, place: Place, signal: AbortSignal): Promise<string[]> {
  const fold = (name: string) => foldLookAlikes(name).toLowerCase();
  const wanted = posix.parse(fold(place.shown));
  const alike = new Set<string>();
  for (const root of await resolveAll(reader)) {
    for await (const { shown } of reader.files(root, signal)) {
      if (alike.size === MAX_SUGGESTIONS) break;
      const { dir, name } = posix.parse(fold(shown));
      const depth = dir.split('/').indexOf(wanted.base) + 1;
      if (name === wanted.name) alike.add(shown);
      else if (depth) alike.add(`${shown.split('/', depth).join('/')}/`);
    }
  }
  return [...alike].sort();
}

/** What the nearest folder above it holds. */
async function neighbours(reader: Reader, place: Place): Promise<string> {
  const folder = await reader.resolve(dirname(place.path), { exact: true });
  if (!(await reader.stat(folder))?.isFolder) return neighbours(reader, folder);
  const names = (await reader.list(folder))
    .filter(({ secret }) => !secret)
    .map(({ name, kind }) => (kind === 'folder' ? `${name}/` : name))
    .sort();
  if (names.length > MAX_NEIGHBOURS) names.splice(MAX_NEIGHBOURS, Infinity, '…');
  const owner = folder.shown === '.' ? 'The workspace' : folder.shown;
  return `${owner} holds ${names.join(', ') || 'no files'}. `;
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
