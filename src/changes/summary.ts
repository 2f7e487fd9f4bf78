import type { FileDiff } from './file-diff';

export type FileSummary = Omit<FileDiff, 'diff'>;

/** A run as its journal has it. */
export interface RunStatus {
  state: 'applied' | 'partly undone' | 'undone' | 'expired';
  /** The first few. A move counts as one. */
  files: { path: string; kind: 'added' | 'changed' | 'deleted' | 'moved'; isUndone: boolean }[];
  /** All the files that it changed, those not covered included, and how many are undone. */
  count: number;
  undoneCount: number;
  canUndo: boolean;
  canRedo: boolean;
  /** The first few that changed and cannot be brought back. */
  uncovered: string[];
  /** Commands may have changed files that are not listed. */
  unknown?: true;
}

/** An Undo or a Redo that wrote nothing, because it could not be whole. */
export interface BlockedReversal {
  direction: 'undo' | 'redo';
  run: string;
  obstacles: { path: string; reason: string; canCompare: boolean }[];
  warnings: string[];
  hasRest: boolean;
}

/** What the panel shows of review and undo. */
export interface ReviewStatus {
  /** The agent's changes in the workspace that have been neither kept nor rejected. */
  changes: FileSummary[];
  /** The shown conversation's runs that changed files, by id. */
  runs: Record<string, RunStatus>;
  blocked?: BlockedReversal;
  /** The last rejection, while nothing has happened since. `redo` takes its id. */
  rejected?: { run: string; count: number };
}

export type ReviewRequest =
  /** Without a path, acts on every changed file. `compare` and `dismiss` are for `blocked`. */
  | { type: 'review'; action: 'open' | 'keep' | 'reject' | 'compare' | 'dismiss'; path?: string }
  /** With `rest`, it leaves what stands in the way and takes back the rest. */
  | { type: 'undo' | 'redo'; run: string; rest?: boolean };
