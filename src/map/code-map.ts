import { createPacer } from '../common/pace';
import { holds, nameInside, placeBelow, type Place } from '../files/paths';
import { resolveAll } from '../files/reader';
import type { Reader } from '../files/types';
import { getGrammar } from './grammars';
import type { FolderRequest, Repairs } from './messages';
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
  if (!listing.names.some(getGrammar)) {
    const skipped = { broken: 0, minified: 0, huge: 0 };
    return {
      files: [],
      entryPoints: [],
      cycles: [],
      packages: [],
      skipped,
      complete: listing.complete,
    };
  }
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
  for (const root of await resolveAll(reader)) {
    const targets = files
      .flatMap(({ real }) => nameInside(root.real, real) ?? [])
      .filter(getGrammar);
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

/** The files with paths in them that the moves would break. One that is unreadable has no `repairs`. */
export async function findBrokenPaths(
  reader: Reader,
  moves: readonly { from: Place; to: Place }[],
  movedFiles: readonly Place[],
  signal: AbortSignal,
): Promise<{ files: { place: Place; repairs?: Repairs }[]; complete: boolean }> {
  // By real path, since workspace folders may be nested.
  const files = new Map<string, { place: Place; repairs?: Repairs }>();
  let complete = true;
  for (const root of await resolveAll(reader)) {
    const listing = await listFiles(reader, root, signal);
    complete &&= listing.complete;
    // A moved file may be an ignored one.
    const own = movedFiles.flatMap(({ real }) => nameInside(root.real, real) ?? []);
    listing.names = [...new Set([...listing.names, ...own])].sort();
    const request = {
      ...(await buildRequest(reader, root, listing)),
      moves: moves.map(({ from, to }): [string, string] => [from.real, to.real]),
      movedFiles: movedFiles.map(({ real }) => real),
    };
    for (const [name, repairs] of await askWorker('brokenPaths', request, { signal })) {
      const place = placeBelow(root, name);
      files.set(place.real, { place, repairs });
    }
  }
  return { files: [...files.values()], complete };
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
  // Of nested workspace folders the outer one, which may hold the manifests.
  const roots = (await resolveAll(reader)).filter((root) => holds(root, folder));
  const [root = folder] = roots.sort((a, b) => a.real.length - b.real.length);
  const unsaved = new Map<string, string>();
  for (const [real, text] of reader.unsavedTexts()) {
    const name = nameInside(folder.real, real);
    if (name) unsaved.set(name, text);
  }
  return {
    root: root.real,
    folder: folder.real,
    names,
    unsaved,
    encoding: reader.getScanEncoding(folder),
  };
}
