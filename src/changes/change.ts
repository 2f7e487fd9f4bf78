import type { Place } from '../files/paths';
import type { Reader, TextFile } from '../files/types';
import type { FileDiff } from './file-diff';

export interface Change {
  place: Place;
  /** What `after` was computed from. Undefined for a new file. */
  before: TextFile | undefined;
  after: string;
  /** Makes the change ask, with this reason, even where edits apply by themselves. */
  warning?: string;
  /** The rename that it is part of, for the question. */
  rename?: { from: string; to: string };
}

export interface Writer {
  /** Applies the changes as one. Writes nothing if any file differs from its `before`. */
  write(changes: readonly Change[]): Promise<void>;
}

/** What a command or an outside tool did to the files. It is stored with the result. */
export interface ObservedChanges {
  /** The first few, with shortened diffs. All of them are in the review. */
  files: FileDiff[];
  /** How many more changed than are listed. */
  more?: number;
  /** Seen to change, but Undo cannot bring them back. As shown to the user. */
  uncovered: string[];
  /** Other files may have changed: the workspace is past the limits, or could not be scanned. */
  unknown?: true;
}

/** `named` are absolute paths that the command or call may mean. They need not exist. */
export interface Observer {
  /** Runs `work` and records what it did to the files, also if it throws or is stopped. */
  observe<T>(
    work: () => Promise<T>,
    named?: readonly string[],
  ): Promise<{ value: T; changes: ObservedChanges }>;
  /** Sentences for an approval card on what Undo will not cover. Starts the first copy. */
  describeCoverage(named?: readonly string[]): Promise<string[]>;
}

export type Workspace = Reader & Writer & Observer;

export interface EditQuestion {
  kind: 'edit';
  files: FileDiff[];
  rename?: { from: string; to: string };
  /** Why it asks whatever the settings say. With one, "always" is not offered. */
  warning?: string;
}

export interface EditDetails {
  kind: 'edit';
  files: FileDiff[];
}
