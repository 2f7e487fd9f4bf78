import type { Place } from './paths';

/** Both count from 1. */
export interface Position {
  line: number;
  column: number;
}

export interface CodeSymbol {
  name: string;
  kind: string;
  /** Where the name is written. */
  at: Position;
  startLine: number;
  endLine: number;
  children: CodeSymbol[];
}

/** `path` is absolute and has not been confined: pass it through `Reader.resolve`. */
export interface Location extends Position {
  path: string;
}

export interface Problem extends Position {
  severity: 'error' | 'warning';
  message: string;
  source?: string;
}

export interface RenameEdits {
  /** Absolute and not yet confined. */
  path: string;
  edits: { start: Position; end: Position; text: string }[];
}

/** A server is installed and has not answered yet, which is not the same as there being none. */
export class ServerStarting extends Error {
  constructor(language: string) {
    super(
      `The language server for ${language} has not answered yet and may still be starting. Try again in a moment, or use search.`,
    );
  }
}

export function unlessStarting(error: unknown): undefined {
  if (!(error instanceof ServerStarting)) throw error;
}

/**
 * The editor's language servers. `undefined` always means that no server answered. `outline`,
 * `definitions`, `references` and `rename` throw `ServerStarting` if one still may.
 */
export interface LanguageService {
  outline(place: Place): Promise<CodeSymbol[] | undefined>;
  findSymbol(name: string): Promise<Location[]>;
  definitions(place: Place, at: Position): Promise<Location[]>;
  references(place: Place, at: Position): Promise<Location[]>;
  rename(place: Place, at: Position, newName: string): Promise<RenameEdits[] | undefined>;
  /** The problems in the file as it is now, after a short bounded wait for its server. */
  problems(place: Place): Promise<Problem[] | undefined>;
  /** What the editor already shows, for every file. */
  knownProblems(): (Problem & Location)[];
}

export const noLanguageServers: LanguageService = {
  outline: () => Promise.resolve(undefined),
  findSymbol: () => Promise.resolve([]),
  definitions: () => Promise.resolve([]),
  references: () => Promise.resolve([]),
  rename: () => Promise.resolve(undefined),
  problems: () => Promise.resolve(undefined),
  knownProblems: () => [],
};
