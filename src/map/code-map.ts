import { createPacer } from '../common/pace';
import { isInstalled } from '../files/file-kinds';
import { holds, nameInside, placeBelow, type Place } from '../files/paths';
import type { Reader } from '../files/types';
import type { FolderRequest } from './messages';
import type { CodeMap, MapOptions, MappedFile } from './types';
import { askWorker } from './worker-client';

/** The scan stops here. */
const MAX_LISTED_FILES = 200_000;

export interface Listing {
  /** From the folder, with `/`. */
  names: string[];
  complete: boolean;
}

/** Parses a folder's source and resolves its imports. Only what changed is parsed again. */
export async function mapCode(
  reader: Reader,
  folder: Place,
  options: MapOptions,
  listed?: Listing,
): Promise<CodeMap> {
  const listing = listed ?? (await listFiles(reader, folder, options.signal));
  const map = await askWorker('map', await buildRequest(reader, folder, listing), options);
  const pace = createPacer(options.signal);
  const files: MappedFile[] = [];
  for (const json of map.files) {
    await pace();
    files.push(JSON.parse(json) as MappedFile);
  }
  return { ...map, files, complete: map.complete && listing.complete };
}

/** The files that import any of `files`, within their workspace folders. Highest rank first. */
export async function findDependents(
  reader: Reader,
  files: readonly Place[],
  signal: AbortSignal,
): Promise<{ direct: Place[]; indirect: number; complete: boolean }> {
  const found = { direct: [] as Place[], indirect: 0, complete: true };
  for (const root of await resolveRoots(reader)) {
    const targets = files.flatMap(({ real }) => nameInside(root.real, real) ?? []);
    if (targets.length === 0) continue;
    const listing = await listFiles(reader, root, signal);
    const request = { ...(await buildRequest(reader, root, listing)), targets };
    const { direct, indirect, complete } = await askWorker('dependents', request, { signal });
    found.direct = found.direct.concat(direct.map((name) => placeBelow(root, name)));
    found.indirect += indirect;
    found.complete &&= complete && listing.complete;
  }
  return found;
}

export async function listFiles(
  reader: Reader,
  folder: Place,
  signal: AbortSignal,
): Promise<Listing> {
  if (!(await reader.stat(folder))?.isFolder) throw new Error(`${folder.shown} is not a folder.`);
  const prefix = folder.shown === '.' ? 0 : folder.shown.length + 1;
  const pace = createPacer(signal);
  const names: string[] = [];
  for await (const file of reader.files(folder, signal)) {
    await pace();
    const name = file.shown.slice(prefix);
    if (isInstalled(name)) continue;
    if (names.length === MAX_LISTED_FILES) return { names, complete: false };
    names.push(name);
  }
  return { names, complete: true };
}

async function buildRequest(
  reader: Reader,
  folder: Place,
  { names }: Listing,
): Promise<FolderRequest> {
  const root = (await resolveRoots(reader)).find((each) => holds(each, folder)) ?? folder;
  return { root: root.real, folder: folder.real, names, unsaved: new Map(), encoding: 'utf-8' };
}

function resolveRoots(reader: Reader): Promise<Place[]> {
  return Promise.all(reader.roots.map(({ path }) => reader.resolve(path)));
}
