import type { FileDiff } from './file-diff';
import type { Doubt } from './journal/version';

export type { Doubt };
export type FileSummary = Omit<FileDiff, 'diff'>;

/** A run as its journal has it. */
export interface RunStatus {
  state: 'applied' | 'partly undone' | 'undone' | 'expired';
  /** The first few. A move counts as one. */
  files: {
    path: string;
    kind: 'added' | 'changed' | 'deleted' | 'moved';
    isUndone: boolean;
    doubt?: Doubt;
  }[];
  /** All the files that it changed, those not covered included, and how many are undone. */
  count: number;
  undoneCount: number;
  canUndo: boolean;
  canRedo: boolean;
  /** The first few that changed and cannot be brought back. */
  uncovered: string[];
  /** For people: what else of it Undo leaves, or has left. */
  remains: string[];
  /** Commands may have changed files that are not listed. */
  unknown?: true;
}

/** What the user must agree to before files are taken back. */
export interface BlockedReversal {
  /** Tells one question from the next. An answer counts only with it. */
  id: string;
  action: 'undo' | 'redo' | 'reject' | 'goBack';
  obstacles: { path: string; reason: string; canCompare: boolean }[];
  warnings: string[];
  /** All of them, since none is taken unnamed. */
  doubtful: { path: string; doubt: Doubt }[];
  /** The other runs that it could take with it, and the first few of their files. */
  needed?: { runs: number; paths: string[] };
  /** There is something to do if the user agrees. */
  hasRest: boolean;
}

/** In a fork that has not run yet, the runs of the original that it leaves out. */
export interface LeftOut {
  /** How many of them have changes that are still in the files, and how many have been undone. */
  staying: number;
  undone: number;
  /** Go Back to Here made the fork, so Redo leads back to the original. */
  canReturn: boolean;
}

/** How far a long piece of work has come, in files. */
export interface Progress {
  task: 'review' | 'undo' | 'redo' | 'reject';
  done: number;
  total: number;
}

/** What the panel shows of review and undo. */
export interface ReviewStatus {
  /** The agent's changes in the workspace that have been neither kept nor rejected. */
  changes: FileSummary[];
  /** The shown conversation's runs that changed files, by id. */
  runs: Record<string, RunStatus>;
  blocked?: BlockedReversal;
  leftOut?: LeftOut;
  progress?: Progress;
  /** The last rejection, while nothing has happened since. `redo` takes its id. */
  rejected?: { run: string; count: number };
}

export type ReviewRequest =
  /** Without a path, acts on every changed file. `compare` and `dismiss` are for `blocked`. */
  | { type: 'review'; action: 'open' | 'keep' | 'reject' | 'compare' | 'dismiss'; path?: string }
  | { type: 'undo' | 'redo'; run: string }
  /** Answers `blocked`: leaves the obstacles and `except`, or takes the needed runs with it. */
  | { type: 'agree'; id: string; except?: string[]; withNeeded?: boolean }
  /** `index` is that of a user's message in the log. */
  | { type: 'goBack'; index: number }
  | { type: 'undoLeftOut' | 'redoLeftOut' };
