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

export type Workspace = Reader & Writer;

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
