import type { Preview } from '../common/question';
import { nameInside, placeBelow, type Place } from '../files/paths';
import type { Reader, TextFile } from '../files/types';
import type { FileDiff } from './file-diff';

/** New text for a file, as a tool asks for it. */
export interface Edit {
  place: Place;
  /** What `after` was computed from. Undefined for a new file. */
  before: TextFile | undefined;
  after: string;
  /** Makes the edit ask, with this reason, even where edits apply by themselves. */
  warning?: string;
  /** The rename that it is part of. The edits of a rename are made all or none. */
  rename?: { from: string; to: string };
}

export interface Move {
  from: Place;
  to: Place;
}

/** Paths as the model wrote them. */
export interface MoveRequest {
  from: string;
  to: string;
}

export interface MoveResult {
  moved: FileDiff[];
  /** The edits that language servers made. */
  followUps: FileDiff[];
  /** Each edit as it was made, at the file's new place, or why it was not. */
  written: (Edit | Error)[];
}

/** Where a file is after the moves. */
export function relocate(start: Place, moves: readonly Move[]): Place {
  return moves.reduce((place, { from, to }) => {
    const name = nameInside(from.real, place.real);
    return name === undefined ? place : placeBelow(to, name);
  }, start);
}

/** Each write asks at most once. Results are in the order of the input. */
export interface Writer {
  /** Throws, naming the cause, unless the edit can be made. Nobody is asked about one that cannot. */
  check(edit: Edit): void;
  /** One edit for each file. Gives it as it was made, around what the user did meanwhile. */
  write(edits: readonly Edit[]): Promise<(Edit | Error)[]>;
  /** Takes paths as the model wrote them. A link stands for itself, here and in a move. */
  remove(paths: readonly string[]): Promise<(FileDiff | Error)[]>;
  /** Each move, or why it cannot follow those before it. Changes nothing. */
  planMoves(requests: readonly MoveRequest[]): Promise<(Move | Error)[]>;
  /** Makes all the moves or none, and then the edits, which name the files by their old places. */
  move(moves: readonly Move[], edits: readonly Edit[]): Promise<MoveResult>;
  /** The line end that the user's settings ask for in a new file, if they name one. */
  getDefaultEol(place: Place): string | undefined;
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

/** Processes that go on after their command has returned. */
export interface Job {
  closed: Promise<unknown>;
}

/** `named` are absolute paths that the command or call may mean. They need not exist. */
export interface Observer {
  /** Runs `work` and records what it did to the files, also if it throws or is stopped. */
  observe<T>(
    work: () => Promise<T>,
    named?: readonly string[],
    findJob?: (value: T) => Job | undefined,
  ): Promise<{ value: T; changes: ObservedChanges }>;
  /** Sentences for an approval card on what Undo will not cover. Starts the first copy. */
  describeCoverage(named?: readonly string[]): Promise<string[]>;
}

export interface Workspace extends Reader, Writer, Observer {
  /** Aborts when the call is over. */
  readonly signal: AbortSignal;
}

export interface EditQuestion {
  kind: 'edit';
  files: FileDiff[];
  rename?: { from: string; to: string };
  /** Why it asks whatever the settings say. With one, "always" is not offered. */
  warning?: string;
}

export interface EditRequest extends Pick<EditQuestion, 'kind' | 'warning'> {
  describe: () => Pick<EditQuestion, 'files' | 'rename'> & { previews?: Preview[] };
}

export interface EditDetails {
  kind: 'edit';
  files: FileDiff[];
  /** The start of what an outside tool answered. */
  output?: string;
  /** The first few errors that the edits of the step caused. They are on its last result. */
  errors?: { path: string; line: number; message: string }[];
}
