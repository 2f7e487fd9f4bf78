import { dirname, posix } from 'node:path';
import fuzzysort from 'fuzzysort';
import { createPacer } from '../common/pace';
import { foldLookAlikes } from './look-alike';
import type { Place } from './paths';
import { resolveAll } from './reader';
import type { Reader } from './types';

const MAX_FILES = 500_000;
const FRESH_MS = 10_000;
const SCAN_MS = 10_000;
/** How many paths are looked at before other work may have its turn. */
const BATCH = 1000;

export interface FoundPath {
  place: Place;
  kind: 'file' | 'folder';
}

interface Listing {
  files: Place[];
  /** Those that hold a listed file, by shown path. */
  folders: Map<string, Place>;
}

/** By the roots of a project. */
const cached = new Map<string, Promise<Listing>>();

export async function listWorkspaceFiles(reader: Reader): Promise<Place[]> {
  return (await getListing(reader)).files;
}

/** The files and folders that fit `query` best. With no query, those whose path is in `open` lead. */
export async function findPaths(
  reader: Reader,
  query: string,
  { limit, open }: { limit: number; open?: ReadonlySet<string> },
): Promise<FoundPath[]> {
  const { files, folders } = await getListing(reader);
  const wanted = foldLookAlikes(query)
    .replaceAll('\\', '/')
    .replace(/^\.\/|\/$/g, '');
  const mayFit = createLetterTest(wanted);
  const rank = (places: Place[]): Place[] => {
    if (!wanted) return places.filter(({ path }) => open?.has(path)).slice(0, limit);
    const key = ({ shown }: Place) => foldLookAlikes(shown);
    return fuzzysort
      .go(wanted, places.filter(mayFit), { key, limit, threshold: 0 })
      .map(({ obj }) => obj);
  };
  const pace = createPacer();
  let best: Place[] = [];
  for (const places of [files, [...folders.values()]]) {
    for (let from = 0; from < places.length; from += BATCH) {
      await pace();
      best = rank([...best, ...places.slice(from, from + BATCH)]);
      // It would keep an index of every path that it has ever seen.
      fuzzysort.cleanup();
    }
  }
  if (!wanted) best = [...new Set([...best, ...files.slice(0, limit)])].slice(0, limit);
  return best.map((place) => ({ place, kind: folders.has(place.shown) ? 'folder' : 'file' }));
}

/** Spares most paths the ranking, which is slow: an ASCII one must have each word's letters in order. */
function createLetterTest(query: string): (place: Place) => boolean {
  const words = query
    .toLowerCase()
    .split(' ')
    .map((word) => word.match(/[a-z\d]/g) ?? []);
  return ({ shown }) => {
    const path = shown.toLowerCase();
    const hasInOrder = (letters: string[]) => {
      let at = -1;
      return letters.every((letter) => (at = path.indexOf(letter, at + 1)) >= 0);
    };
    return words.every(hasInOrder) || /[^ -~]/.test(path);
  };
}

/** Kept for a few seconds, which covers typing a name and needs no watcher. */
function getListing(reader: Reader): Promise<Listing> {
  const roots = JSON.stringify(reader.roots);
  const forget = () => setTimeout(() => cached.delete(roots), FRESH_MS).unref();
  const listing = cached.get(roots) ?? scan(reader).finally(forget);
  cached.set(roots, listing);
  return listing;
}

async function scan(reader: Reader): Promise<Listing> {
  const signal = AbortSignal.timeout(SCAN_MS);
  const listing: Listing = { files: [], folders: new Map() };
  try {
    for (const root of reader.roots.length ? await resolveAll(reader) : []) {
      for await (const file of reader.files(root, signal)) {
        addFolders(listing.folders, file);
        if (listing.files.push(file) === MAX_FILES) return listing;
      }
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  return listing;
}

function addFolders(folders: Map<string, Place>, { shown, path, real }: Place): void {
  while ((shown = posix.dirname(shown)) !== '.' && !folders.has(shown)) {
    [path, real] = [dirname(path), dirname(real)];
    folders.set(shown, { shown, path, real });
  }
}
