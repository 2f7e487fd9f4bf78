import type { Workspace } from '../changes/change';
import type { ReadTracker } from '../files/read-tracker';
import type { Reader } from '../files/types';
import type { ToolContext } from '../kernel/tool';

/** What the tools that only read are made from. */
export interface ReadToolContext {
  workspace(call: ToolContext): Reader;
  readings: ReadTracker;
  /** The longest result, set from the model's context window. */
  maxResultChars: number;
}

export interface FileToolContext extends ReadToolContext {
  /** The only way to the files, for as long as this call lasts. */
  workspace(call: ToolContext): Workspace;
}

/** About a seventh of the window, so that a few results fit side by side. */
export function getMaxResultChars(contextWindow: number): number {
  return Math.min(Math.max(Math.floor(contextWindow / 2), 4_000), 40_000);
}
