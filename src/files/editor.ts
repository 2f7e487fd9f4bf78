/** What only the editor knows about text. Paths are absolute. */
export interface Editor {
  /** Follows BOMs and the user's encoding settings. Throws on binary data. */
  decode(bytes: Uint8Array, path: string): Promise<string>;
  /** The encoding in which the editor reads the file on disk. */
  getEncoding(path: string): Promise<string>;
  /** The `files.encoding` setting there, for scans that cannot ask about each file. */
  defaultEncoding(path: string): string;
  /** May turn characters that the encoding lacks into `?`, so check by decoding. */
  encode(text: string, encoding: string): Promise<Uint8Array>;
  decodeAs(bytes: Uint8Array, encoding: string): Promise<string>;
  /** The real paths of the files that have unsaved changes. */
  unsavedFiles(): string[];
  /** The open document's text, if it has unsaved changes. */
  unsavedText(real: string): string | undefined;
  /** Changes the open document and leaves it unsaved. False if it no longer holds `before`. */
  editUnsaved(real: string, before: string, after: string): Promise<boolean>;
  save(real: string): Promise<boolean>;
  /** Runs `write`. True if the user typed in the file before the editor had loaded its new `text`. */
  typedDuring(real: string, text: string, write: () => Promise<void>): Promise<boolean>;
}
