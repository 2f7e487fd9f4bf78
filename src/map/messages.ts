import type { Position } from '../files/language-service';
import type { Import } from './languages/language';
import type { CodeMap, MapSymbol, SyntaxProblem } from './types';

export interface FolderRequest {
  /** Real paths. Manifests are looked for from `folder` up to `root`. */
  root: string;
  folder: string;
  /** Every file that may be read, from `folder`. */
  names: string[];
  /** The editor's text, by name. */
  unsaved: Map<string, string>;
  /** Of files without a BOM. */
  encoding: string;
}

export interface MovesRequest extends FolderRequest {
  /** Real paths, in the order of the moves. */
  moves: [from: string, to: string][];
  movedFiles: string[];
}

/** What each path in a file must become. Undefined where that is not known. */
export type Repairs = Map<string, string | undefined>;

/** By the file's name. Undefined for one that could not be read. */
export type BrokenPaths = Map<string, Repairs | undefined>;

export interface TextRequest {
  path: string;
  text: string;
}

/** What the worker does. */
export interface Jobs {
  /** Each file is JSON, so that the host can take in a large map a little at a time. */
  map: { input: FolderRequest; output: Omit<CodeMap, 'files'> & { files: string[] } };
  dependents: { input: FolderRequest & { targets: string[] }; output: Dependents };
  brokenPaths: { input: MovesRequest; output: BrokenPaths };
  imports: { input: TextRequest; output: Import[] | undefined };
  symbols: { input: TextRequest; output: MapSymbol[] | undefined };
  syntax: { input: TextRequest; output: SyntaxProblem[] | undefined };
  token: { input: TextRequest & { at: Position }; output: string | undefined };
}

export interface Dependents {
  /** Highest rank first. */
  direct: string[];
  /** How many more files reach the targets through those. */
  indirect: number;
  complete: boolean;
}

export type Request<Job extends keyof Jobs = keyof Jobs> = {
  [Each in Job]: { id: number; job: Each; input: Jobs[Each]['input'] };
}[Job];

export type ToWorker = Request | { id: number; job: 'cancel' };

export type FromWorker = { id: number } & (
  | { type: 'progress'; done: number; total: number }
  | { type: 'done'; output: unknown }
  | { type: 'failed'; message: string }
);
