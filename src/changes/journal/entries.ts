import { isFile, type Change, type Hash, type Version } from './version';

/** Whose change it is. */
export interface Origin {
  run: string;
  conversation: string;
}

/** Rows in which the user wrote, inside a change of the agent's. From 0, the end excluded. */
export interface Typing {
  start: number;
  end: number;
  /** What the rows were before. Once they are that again, the typing is gone. */
  was: string;
}

/** A path with changes that the user has neither kept nor rejected. */
export interface Unreviewed {
  /** As last seen. */
  seen: Version;
  /** The same, without those changes. */
  base: Version;
  /** In the rows of `seen`. */
  typing: Typing[];
  /** The runs that made the changes. */
  origins: Origin[];
  /** Those runs of which nothing has been kept here. */
  whole: string[];
  /** Where `base` was, if the agent moved it here. */
  movedFrom?: string;
}

export interface RecordedChange extends Change {
  movedFrom?: string;
  /** The path's review once the change is made. */
  review: Unreviewed | null;
}

/** A rejection is a run of its own, which starts out undone. */
export interface ChangeSet extends Origin {
  id: string;
  by: 'edit' | 'command' | 'undo' | 'redo' | 'reject';
  at: number;
  /** What git had checked out. */
  branch?: string;
  changes: RecordedChange[];
  /** Changed too, but not kept. */
  uncovered?: string[];
  /** Other paths may have changed. */
  unknown?: true;
}

export interface RunFile {
  /** What the run did. A step ends where someone else changed the file. */
  steps: Change[];
  /** What took them back, while they are undone. */
  undo?: Change;
  movedFrom?: string;
  /** The user moved it, or moved a file onto it, so it may now stand for one of theirs. */
  isMovedByUser?: true;
  /** The run moved it here from a place to which Undo cannot return it. */
  isMovedIn?: true;
}

export interface Run extends Origin {
  isRejection?: true;
  /** When it last changed a file, and when it was last undone. */
  changedAt: number;
  undoneAt?: number;
  branch?: string;
  files: Map<string, RunFile>;
  uncovered: string[];
  unknown?: true;
}

/** A command that has started. */
export interface Observation extends Origin {
  id: string;
  /** The layers of the listing from before it. */
  tree: Hash[];
}

/** All that earlier entries added up to, or what was taken over from journals of format 1. */
export interface Summary {
  runs: (Omit<Run, 'files'> & { files: [string, RunFile][] })[];
  review: [string, Unreviewed][];
  expired: string[];
  /** The conversations whose journals were taken over. */
  migrated: string[];
  identities?: [string, string][];
  tree?: Hash[];
}

export type Entry =
  /** Flushed before the first write. */
  | { type: 'begin'; set: ChangeSet }
  /** Flushed before a command. Its set, with the same id, comes when it has ended. */
  | { type: 'observe'; observation: Observation }
  /** `skipped` were not written. An identity tells a file by its inode, wherever it is moved. */
  | { type: 'done'; id: string; skipped: string[]; identities: [string, string][] }
  | { type: 'keep'; review: [string, Unreviewed | null][] }
  /** By the user. `overwritten` got a file of which the journal knows nothing. */
  | { type: 'move'; moves: [from: string, to: string][]; overwritten: string[] }
  | { type: 'summary'; summary: Summary }
  /** The archive's size after it was rewritten. */
  | { type: 'trimmed'; size: number };

/** The file contents that an entry needs. */
export function listBlobs(entry: Entry): Hash[] {
  return listVersions(entry).flatMap((version) => (isFile(version) ? version.blob : []));
}

export function listRunVersions(files: Iterable<[string, RunFile]>): Version[] {
  const changes = [...files].flatMap(([, { steps, undo }]) => steps.concat(undo ?? []));
  return changes.flatMap(({ before, after }) => [before, after]);
}

function listVersions(entry: Entry): Version[] {
  const sides = (file: Unreviewed | null) => (file ? [file.seen, file.base] : []);
  switch (entry.type) {
    case 'begin':
      return entry.set.changes.flatMap((each) => [each.before, each.after, ...sides(each.review)]);
    case 'keep':
      return entry.review.flatMap(([, file]) => sides(file));
    case 'summary':
      return [
        entry.summary.runs.flatMap(({ files }) => listRunVersions(files)),
        entry.summary.review.flatMap(([, file]) => sides(file)),
      ].flat();
    case 'observe':
    case 'done':
    case 'move':
    case 'trimmed':
      return [];
  }
}
