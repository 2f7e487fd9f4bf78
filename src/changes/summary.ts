/** What the panel shows of review and undo. */
export interface ReviewStatus {
  /** The agent's edits that have been neither kept nor rejected. */
  changes: { path: string; added: number; removed: number }[];
  /** The ids of the runs that were undone and can be redone. */
  undone: string[];
  /** The ids of the runs that the journal has dropped for room. */
  expired: string[];
}

export type ReviewRequest =
  /** Without a path, acts on every changed file. */
  | { type: 'review'; action: 'open' | 'keep' | 'reject'; path?: string }
  | { type: 'undo' | 'redo'; run: string };
