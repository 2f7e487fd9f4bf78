/** What only the editor knows about text. Paths are absolute. */
export interface Editor {
  /**
   * A file's encoding by VS Code's name, such as `utf8` or `gbk`: its open document's, else what
   * the settings give for it. The file may be missing. The caller looks for a BOM.
   */
  getEncoding(path: string): Promise<string>;
  /** The `files.encoding` setting there, for new files and scans that cannot ask about each file. */
  defaultEncoding(path: string): string;
  /** The real paths of the files that have unsaved changes. */
  unsavedFiles(): string[];
  /** The open document's text, if it has unsaved changes. */
  unsavedText(real: string): string | undefined;
  /** Changes the open document and leaves it unsaved. False if it no longer holds `before`. */
  editUnsaved(real: string, before: string, after: string): Promise<boolean>;
  save(real: string): Promise<boolean>;
  /** The `files.eol` setting there, unless it is `auto`. */
  defaultEol(path: string): string | undefined;
  /** By `files.readonlyInclude` and `files.readonlyExclude`. */
  isReadOnly(path: string): boolean;
  /** Runs `write`. If the user types before the editor has loaded the result, they get both. */
  guardTyping(real: string, write: () => Promise<void>): Promise<void>;
  /** Tabs go along. Unless it is quiet, so does unsaved text, and language servers hear of it. */
  move(from: string, to: string, isQuiet?: boolean): Promise<void>;
  /** Start it before a move, to learn of the edits with which language servers answer. */
  watchFollowUps(): FollowUpWatch;
  /** Reports what the user does to files through the editor, until the result is called. */
  watchUser(listener: UserListener): () => void;
}

/** A file that a language server edited, with its earlier bytes, or its earlier unsaved text. */
export interface FollowUp {
  real: string;
  before: Uint8Array | string;
}

export interface FollowUpWatch {
  /** Waits for the edits, and saves the files that had none unsaved. */
  finish(): Promise<FollowUp[]>;
  dispose(): void;
}

export interface UserListener {
  /** Just before a save, with the bytes on disk. The result gets those after it. */
  onSave(real: string, before: Uint8Array | undefined): (after: Uint8Array | undefined) => void;
  /** A file or a folder is created, deleted, or moved from or to there. */
  onFileOperation(real: string): void;
}
