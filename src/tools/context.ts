import type { Workspace } from '../changes/change';
import type { ReadTracker } from '../files/read-tracker';
import type { ToolContext } from '../kernel/tool';

/** What the file tools are made from. */
export interface FileToolContext {
  /** The only way to the files, for as long as this call lasts. */
  workspace(call: ToolContext): Workspace;
  readings: ReadTracker;
  /** The longest result, set from the model's context window. */
  maxResultChars: number;
}

/** About a seventh of the window, so that a few results fit side by side. */
export function getMaxResultChars(contextWindow: number): number {
  return Math.min(Math.max(Math.floor(contextWindow / 2), 4_000), 40_000);
}
