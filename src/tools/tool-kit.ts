import type { ToolContext } from '../kernel/tool';
import type { Readings } from '../workspace/readings';
import type { Workspace } from '../workspace/workspace';

/** What the file tools are made from. */
export interface ToolKit {
  /** The door to the files, for as long as this call lasts. */
  workspace(call: ToolContext): Workspace;
  readings: Readings;
  /** The longest result, set from the model's context window. */
  maxResultChars: number;
}
