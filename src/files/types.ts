import type { Git } from '../git/git';
import type { Editor } from './editor';
import type { LanguageService, Position } from './language-service';
import type { Place, Root } from './paths';

/** Files above this size are read in pages straight from disk, and are never edited. */
export const MAX_FILE_BYTES = 16 * 1024 * 1024;

export interface TextFile {
  /** The editor's text if `unsaved`, else the decoded bytes. It has no BOM and keeps its line ends. */
  text: string;
  unsaved: boolean;
  /** VS Code's name for the encoding, such as `utf8`, `utf8bom`, `utf16le` or `gbk`. */
  encoding: string;
  /** What is on disk. */
  bytes: Uint8Array;
}

export interface FolderEntry {
  name: string;
  kind: 'file' | 'folder' | 'link';
  ignored: boolean;
  secret: boolean;
}

export interface Query {
  /** A regular expression, matched against one line at a time. */
  pattern: string;
  glob?: string;
  /** Only the first matching line of each file. */
  firstOnly?: boolean;
  /** The search ends after this many matching lines. */
  limit: number;
}

export interface Match extends Position {
  place: Place;
  /** The whole line. */
  text: string;
}

export interface Reader {
  readonly roots: readonly Root[];
  /**
   * Reads a path as a model or a person writes it. Throws, naming the cause, for one that is
   * outside, ambiguous or secret, or that would make a junk name or a look-alike. `exact` is for a path
   * that came from the disk, the editor or a journal: it is confined, and taken letter for letter.
   */
  resolve(path: string, options?: { exact?: boolean }): Promise<Place>;
  /** Undefined if there is no such file. Throws for a folder, binary data or too large a file. */
  read(place: Place): Promise<TextFile | undefined>;
  /** `read` without the encoding, for which the editor may have to open the file. */
  peek(place: Place): Promise<Omit<TextFile, 'encoding'> | undefined>;
  /** What is on disk. The caller has checked its size. */
  bytes(place: Place): Promise<Uint8Array>;
  /** Batches of the lines that `search` matches, for a file of any size. */
  lines(place: Place, signal: AbortSignal): AsyncIterable<string[]>;
  /** Up to `length` characters of a file of any size. Throws if the file ends before the line. */
  excerpt(place: Place, from: Position, length: number, signal: AbortSignal): Promise<string>;
  /** Undefined if nothing is on disk there. */
  stat(place: Place): Promise<{ isFolder: boolean; size: number } | undefined>;
  /** All that is directly in a folder, but for `.git`. */
  list(folder: Place): Promise<FolderEntry[]>;
  /** The files below a folder, in no order, without links, dependencies, ignored or secret files. */
  files(folder: Place, signal: AbortSignal): AsyncIterable<Place>;
  /** Searches files and folders as the user sees them, in no order. Follows links that stay inside. */
  search(places: readonly Place[], query: Query, signal: AbortSignal): AsyncIterable<Match>;
  /** Tests names below a folder that pass through no link, without a visit to the disk for each. */
  createSecretTest(folder: Place): Promise<(name: string) => boolean>;
  /** The text of each file that has unsaved changes, by real path. */
  unsavedTexts(): Map<string, string>;
  /** The `files.encoding` setting, for scans that cannot ask the editor about each file. */
  getScanEncoding(place: Place): string;
  readonly language: LanguageService;
  /** Absent where repositories are not read. */
  readonly git?: Git;
}

export interface FileAccess {
  reader: Reader;
  editor: Editor;
}
