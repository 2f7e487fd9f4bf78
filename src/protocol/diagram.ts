import type { CodeMap, MappedFile, MapSymbol } from '../map/types';

/** Symbols are most of a map, so the page asks for those that it shows. */
export type DiagramFile = Pick<
  MappedFile,
  'path' | 'language' | 'role' | 'rank' | 'lines' | 'packages'
> & {
  /** The files that it uses, as places in `Diagram.files`. */
  uses: number[];
};

export interface Diagram extends Omit<CodeMap, 'files'> {
  name: string;
  /** Highest rank first. */
  files: DiagramFile[];
}

export type DiagramSymbol = Pick<MapSymbol, 'name' | 'kind' | 'line' | 'signature' | 'parent'> & {
  path: string;
};

export type SymbolQuery = { paths: string[] } | { text: string };

export type ToDiagram =
  | { type: 'progress'; done: number; total: number }
  | { type: 'diagram'; diagram: Diagram }
  /** Without `error`, the user cancelled. */
  | { type: 'stopped'; error?: string }
  | { type: 'symbols'; id: number; symbols: DiagramSymbol[] };

/** Paths are from the mapped folder. */
export type FromDiagram =
  | { type: 'load' | 'cancel' }
  | { type: 'findSymbols'; id: number; query: SymbolQuery }
  | { type: 'open'; path: string; line?: number }
  | { type: 'ask'; path: string }
  | { type: 'saveSvg' | 'copyMermaid'; text: string };
