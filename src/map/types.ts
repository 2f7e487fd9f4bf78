/** Anything but `source` ranks low. */
export type Role = 'source' | 'test' | 'example' | 'generated' | 'vendored';

export type SymbolKind =
  | 'class'
  | 'interface'
  | 'struct'
  | 'enum'
  | 'type'
  | 'namespace'
  | 'function'
  | 'method'
  | 'constructor'
  | 'property'
  | 'variable'
  | 'constant'
  | 'macro';

/** A declaration outside any function. Lines and columns count from 1. */
export interface MapSymbol {
  name: string;
  kind: SymbolKind;
  /** Where the name is written. */
  line: number;
  column: number;
  /** The whole declaration, with its decorators and its body. */
  startLine: number;
  endLine: number;
  /** How many of those lines are a docstring. */
  docLines?: number;
  /** The declaration without its body, on one line. */
  signature: string;
  /** The name of the class, or the like, that it is a member of. */
  parent?: string;
  /** Not part of what the file, or the class, offers to others. */
  private?: true;
}

export interface MappedFile {
  /** From the mapped folder, with `/`, as are all paths in a `CodeMap`. */
  path: string;
  language: string;
  role: Role;
  /** From 0 to 1. Higher means "read this sooner". */
  rank: number;
  lines: number;
  /** The mapped files that it loads. */
  imports: string[];
  /** The same, but in Go: the files whose names it uses, in its own package too. */
  uses: string[];
  /** The outside dependencies that it imports, without the standard library. */
  packages: string[];
  /** In the order of the text. */
  symbols: MapSymbol[];
  /** The names that other files take from it, most used first. */
  usedNames: string[];
}

export type SkipReason = 'broken' | 'minified' | 'huge';

export interface CodeMap {
  /** Highest rank first. */
  files: MappedFile[];
  entryPoints: string[];
  /** Groups of files that load each other, largest first. Type-only and lazy imports close none. */
  cycles: string[][];
  /** Outside dependencies, with how many source files import each. Most used first. */
  packages: { name: string; files: number }[];
  skipped: Record<SkipReason, number>;
  /** False if the folder has more source than the limits allow. */
  complete: boolean;
}

export interface SyntaxProblem {
  line: number;
  column: number;
  message: string;
}

export interface MapOptions {
  signal: AbortSignal;
  /** Told how many of the source files have been read, a few times a second. */
  onProgress?: (done: number, total: number) => void;
}
