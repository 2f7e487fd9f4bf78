import type { Position } from '../language-service';
import type { Query } from '../types';
import type { Folder } from './folder';

export interface Hit extends Position {
  /** From the root, with `/`. */
  name: string;
  text: string;
}

export interface Search extends Query {
  /** The standard name of the encoding of files that have no BOM. */
  encoding: string;
  signal: AbortSignal;
}

/** Scans the disk. It skips links, `.git` and ignored files, and knows nothing of secrets. */
export interface Engine {
  /** Batches of names from the root, with `/`. */
  files(folder: Folder, signal: AbortSignal): AsyncIterable<string[]>;
  /** `target` may be a file. `glob` and `limit` are hints: the caller enforces them. */
  search(target: Folder, search: Search, wanted: (name: string) => boolean): AsyncIterable<Hit>;
  searchText(name: string, text: string, search: Search): AsyncIterable<Hit>;
}

export function badPattern(reason: string): Error {
  return new Error(`Bad pattern: ${reason}\nTo match ( ) [ ] { } . * + ? |, put a \\ before it.`);
}
