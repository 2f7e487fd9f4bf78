import type { FileDiff } from '../workspace/question';

/** What the built-in tools put in a result's `details`. It is stored, so keep it small. */
export type ToolDetails =
  | { kind: 'edit'; files: FileDiff[] }
  | {
      kind: 'command';
      command: string;
      /** Absent if it was killed, or still runs in the background. */
      exitCode?: number;
      timedOut?: true;
      durationMs: number;
      /** Files that changed while it ran, as shown to the user. */
      changed: string[];
      /** How many more changed than are listed. */
      changedMore?: number;
      /** Files other than those listed may have changed. */
      changedUnknown?: true;
    }
  | { kind: 'note'; note: string };
