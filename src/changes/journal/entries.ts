import { isFile, type Change, type Doubt, type Hash, type Version } from './version';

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
  origins: (Origin & { doubt?: Doubt })[];
  /** Those runs of which nothing has been kept here. */
  whole: string[];
  /** Where `base` was, if the agent moved it here. */
  movedFrom?: string;
  /** Every path from which the agent moved a file here. None is rejected without it. */
  sources?: string[];
  /** What git had checked out at the last change. A later commit may hold the changes. */
  head?: string;
}

export interface RecordedChange extends Omit<Step, 'at'> {
  /** The path's review once the change is made. */
  review: Unreviewed | null;
  /** So many `origins`, and so many of `whole`, are left out at their start, being as before. */
  inherits?: [origins: number, whole: number];
}

/** What commands did to the repository around the folder. Undo never writes there. */
export interface GitEffects {
  branch?: [from: string, to: string];
  /** The commit at which HEAD was before it moved on its branch. */
  head?: string;
  /** The files whose staged content changed, each with its earlier id, or `''`. */
  staged?: [path: string, id: string][];
  /** Its files changed, but git could not say how. */
  unread?: true;
}

/** What a run did that Undo cannot take back. */
export interface Uncovered {
  /** Changed too, but not kept. */
  uncovered?: string[];
  /** Other paths may have changed. */
  unknown?: true;
  /** A process went on after its command, and what it writes is not seen. */
  hasJob?: true;
  git?: GitEffects;
}

/** Changes that are recorded together. For a rejection, `run` is the rejection's own id. */
export interface ChangeSet extends Origin, Uncovered {
  id: string;
  by: 'edit' | 'command' | 'undo' | 'redo' | 'reject';
  at: number;
  /** What git had checked out: the branch after the changes, and the commit before them. */
  branch?: string;
  head?: string;
  /** In place of `head` where git could not be asked: how the repository's own files looked. */
  stamp?: string;
  changes: RecordedChange[];
  /** Shared by the runs that one Undo took back, which one Redo then brings back. */
  group?: string;
  /** For people: what an Undo left, besides files. */
  remains?: string[];
}

export interface Step extends Change {
  /** When it was made. No two sets of a journal share a time, so it gives their order. */
  at: number;
  /** Where the user had typed in pending changes, in the rows of `before`. */
  typing?: Typing[];
}

/** A write that took changes back. To redo is to revert it. */
export interface Reverted extends Step {
  /** The path's review before it, which a Redo restores if the review is still `left`. */
  review?: Unreviewed;
  left?: string;
}

export interface RunFile {
  /** What the run did. A step ends where someone else changed the file. */
  steps: Step[];
  /** Set while they are undone. */
  undo?: Reverted;
  /** Where the file was when the run began. */
  movedFrom?: string;
  /** Every path from which the run moved a file here. Neither is taken back without the other. */
  sources?: string[];
  /** The user moved it, or moved a file onto it, so it may now stand for one of theirs. */
  isMovedByUser?: true;
  doubt?: Doubt;
}

export interface Run extends Origin, Uncovered, Pick<ChangeSet, 'group' | 'remains' | 'stamp'> {
  /** When it last changed a file, and when it was last undone. */
  changedAt: number;
  undoneAt?: number;
  /** The branch of its last change to a file, and the commit before its first. */
  branch?: string;
  head?: string;
  files: Map<string, RunFile>;
  uncovered: string[];
}

/** One use of Reject, kept so that it can be redone. */
export interface RejectionRecord extends Origin {
  at: number;
  branch?: string;
  files: Map<string, Reverted>;
}

/** A command that has started. */
export interface Observation extends Origin {
  id: string;
  /** The layers of the listing from before it. */
  tree: Hash[];
  git?: GitPosition;
}

export interface GitPosition {
  branch: string;
  stamp: string;
  /** Absent if git could not be asked. */
  head?: string;
  /** How many bytes the reflogs of HEAD and of the stash had. */
  logged: number;
  stashed: number;
}

/** With its files as JSON can hold them. */
export type Stored<T extends { files: Map<string, unknown> }> = Omit<T, 'files'> & {
  files: T['files'] extends Map<string, infer File> ? [string, File][] : never;
};

/** All that earlier entries added up to, or what was taken over from journals of format 1. */
export interface Summary {
  runs: Stored<Run>[];
  rejections: Stored<RejectionRecord>[];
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

/** Whether there is anything to tell of, apart from the changes. */
export function hasUncovered({ uncovered, unknown, hasJob, git }: Uncovered): boolean {
  return Boolean(uncovered?.length || unknown || hasJob || git);
}

export function listRunVersions(files: Iterable<[string, RunFile]>): Version[] {
  return [...files].flatMap(([, { steps, undo }]) => steps.concat(undo ?? []).flatMap(listSides));
}

export function listRejectedVersions(files: Iterable<[string, Reverted]>): Version[] {
  return [...files].flatMap(([, reverted]) => listSides(reverted));
}

function listSides({ before, after, review }: Change & { review?: Unreviewed | null }): Version[] {
  return review ? [before, after, review.seen, review.base] : [before, after];
}

function listVersions(entry: Entry): Version[] {
  const sides = (file: Unreviewed | null) => (file ? [file.seen, file.base] : []);
  switch (entry.type) {
    case 'begin':
      return entry.set.changes.flatMap(listSides);
    case 'keep':
      return entry.review.flatMap(([, file]) => sides(file));
    case 'summary':
      return [
        entry.summary.runs.flatMap(({ files }) => listRunVersions(files)),
        entry.summary.rejections.flatMap(({ files }) => listRejectedVersions(files)),
        entry.summary.review.flatMap(([, file]) => sides(file)),
      ].flat();
    case 'observe':
    case 'done':
    case 'move':
    case 'trimmed':
      return [];
  }
}
