import type { Editor } from './editor';
import type { LanguageService, Position } from './language-service';
import type { Place, Root } from './paths';

/** Files above this size are read in pages straight from disk, and are never edited. */
export const MAX_FILE_BYTES = 16 * 1024 * 1024;

export interface TextFile {
  /** The editor's text if `unsaved`, else the decoded bytes. It has no BOM and keeps its line ends. */
  text: string;
  unsaved: boolean;
  /** The editor's id for the encoding, such as `utf8`, `utf8bom`, `utf16le` or `gbk`. */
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
  /** Throws, naming the cause, for a path that is outside, ambiguous or secret. */
  resolve(path: string): Promise<Place>;
  /** Undefined if there is no such file. Throws for a folder, binary data or too large a file. */
  read(place: Place): Promise<TextFile | undefined>;
  /** `read` without the encoding, to learn which the editor has to open the file. */
  peek(place: Place): Promise<Omit<TextFile, 'encoding'> | undefined>;
  /** Up to `length` characters of a file of any size. Throws if the file ends before the line. */
  excerpt(place: Place, from: Position, length: number, signal: AbortSignal): Promise<string>;
  /** Undefined if nothing is on disk there. */
  stat(place: Place): Promise<{ isFolder: boolean; size: number } | undefined>;
  /** All that is directly in a folder, but for `.git`. */
  list(folder: Place): Promise<FolderEntry[]>;
  /** The files below a folder, in no order, without links and ignored or secret files. */
  files(folder: Place, signal: AbortSignal): AsyncIterable<Place>;
  /** Searches files and folders as the user sees them, in no order. Follows links that stay inside. */
  search(places: readonly Place[], query: Query, signal: AbortSignal): AsyncIterable<Match>;
  readonly language: LanguageService;
}

export interface FileAccess {
  reader: Reader;
  editor: Editor;
}
