import { Readings } from '../workspace/readings';
import type { Context } from './context';

/** One agent's line of work in a log: the main one, or a subagent's. */
export class Thread {
  readonly readings = new Readings();
  /** The nested instruction files that the agent has been given, by path. */
  readonly told = new Map<string, string>();

  constructor(
    readonly context: Context,
    readonly id?: string,
    readonly depth = 0,
  ) {}

  /** After a compaction the agent may no longer have what it was shown. */
  forget(): void {
    this.readings.clear();
    this.told.clear();
  }
}
