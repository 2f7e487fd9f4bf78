import type { Position } from '../language-service';
import type { Folder } from './folder';

export interface Hit extends Position {
  text: string;
}

/** How the files of a folder are decoded. */
export interface Decoding {
  /** The `files.encoding` setting. */
  usual: string;
  /** Whether some file that has no BOM may be in another encoding. */
  varies: boolean;
}

export interface Prefilter {
  pattern: string;
  decoding: Decoding;
  /** Only names that end so are wanted. It is a hint: the caller enforces it. */
  ending?: string;
}

/**
 * A search has two steps, so that it matches the very text that `read_file` shows. The first
 * lists the files worth reading, and the second matches their text.
 */
export interface Engine {
  /** Batches of names from the root, with `/`. No links, `.git` or ignored files, but secrets. */
  files(folder: Folder, signal: AbortSignal): AsyncIterable<string[]>;
  /** Like `files`, but it may leave out those whose shown text cannot match. */
  candidates(folder: Folder, prefilter: Prefilter, signal: AbortSignal): AsyncIterable<string[]>;
  /** The matching lines, in order, of a text that has LF for line ends. */
  match(text: AsyncIterable<string>, pattern: string, signal: AbortSignal): AsyncIterable<Hit>;
}

/** Each line is a text of its own. For `\A` ripgrep gives no column, and JavaScript reads an `A`. */
export function toLineAnchors(pattern: string): string {
  return pattern.replace(/\\./g, (pair) => ({ '\\A': '^', '\\z': '$', '\\Z': '$' })[pair] ?? pair);
}

export function badPattern(reason: string): Error {
  return new Error(`Bad pattern: ${reason}\nTo match ( ) [ ] { } . * + ? |, put a \\ before it.`);
}
