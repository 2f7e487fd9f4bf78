export interface CommandDetails {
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

export interface CommandQuestion {
  kind: 'command';
  command: string;
  folder: string;
  /** The parts that no rule covers, a sentence each. */
  reasons: string[];
  warning?: string;
  /** The prefixes that "always" would add to the user's rules. Empty if it is not offered. */
  rules: string[];
}

/** Files with unsaved changes that a command would not see. Allow saves them; Deny runs without. */
export interface SaveQuestion {
  kind: 'save';
  paths: string[];
}

export interface JobStatus {
  id: string;
  command: string;
  startedAt: number;
}
