import type { LanguageService } from './language-service';

/** Files above this size are read in pages straight from disk, and are never edited. */
export const MAX_FILE_BYTES = 16 * 1024 * 1024;

export interface Root {
  name: string;
  /** As the editor spells it, which may pass through links. */
  path: string;
}

/** A path that has passed confinement. Only `Reader.resolve` makes one. The file need not exist. */
export interface Place {
  /** Absolute, with links resolved: the file's identity, and what is read and written. */
  real: string;
  /** Absolute, as the editor spells it: what documents and language servers know it by. */
  path: string;
  /** As the model and the user see it: relative, with `/`, and the root's name if there are several. */
  shown: string;
}

export interface TextFile {
  /** The editor's text if `unsaved`, else the decoded bytes. It has no BOM and keeps its line ends. */
  text: string;
  unsaved: boolean;
  /** The editor's id for the encoding, such as `utf8`, `utf8bom`, `utf16le` or `gbk`. */
  encoding: string;
  /** What is on disk. */
  bytes: Uint8Array;
}

export interface Reader {
  readonly roots: readonly Root[];
  /** Throws, naming the cause, for a path that is outside, ambiguous or secret. */
  resolve(path: string): Promise<Place>;
  /** Undefined if there is no such file. Throws for a folder, binary data or too large a file. */
  read(place: Place): Promise<TextFile | undefined>;
  readonly language: LanguageService;
}

export interface Change {
  place: Place;
  /** What `after` was computed from. Undefined for a new file. */
  before: TextFile | undefined;
  after: string;
  /** Makes the change ask, with this reason, even where edits apply by themselves. */
  warning?: string;
}

export interface Writer {
  /** Applies the changes as one. Writes nothing if any file differs from its `before`. */
  write(changes: readonly Change[]): Promise<void>;
}

export type Workspace = Reader & Writer;
