import type { Files, Folder } from './folder';

/** A broken promise. Shrinking keeps to one `rule`. */
export class Fault extends Error {
  constructor(
    readonly rule: string,
    detail: string,
  ) {
    super(`${rule}: ${detail}`);
  }
}

export function demand(holds: unknown, rule: string, detail = ''): asserts holds {
  if (!holds) throw new Fault(rule, detail);
}

/** What the user asked to have taken back, or brought back. */
export interface Request {
  action: 'undo' | 'redo' | 'reject';
  /** Names, as `run3`. For the Redo of a rejection, `reject`. */
  runs: string[];
  /** The files that they saw marked as perhaps not the agent's, and agreed to. */
  confirmed: string[];
  /** For a rejection: the lines that the review showed as added or removed, and not as both. */
  shown?: string[];
}

/** Who has done what to a line: `user`, `run3`, `undo run3` or `reject`. */
interface History {
  addedBy: Set<string>;
  removedBy: Set<string>;
  movedBy: Set<string>;
  /** Every name that its file has had. */
  paths: Set<string>;
  /** The one because of whom it is away now. */
  awayFor?: string;
  isKept?: boolean;
  /** The run during whose command the user wrote it, or removed it. */
  beside?: string;
  removedBeside?: string;
}

const getWriter = (line: string) => line.split(' ')[1];
const isRun = (name: string) => name.startsWith('run');
const listLines = (files: Files) => new Set([...files.values()].flat());
const countCopies = (files: Files, line: string) =>
  [...files.values()].flat().filter((each) => each === line).length;

/** Knows who wrote and who removed each line, and nothing of how Loupe keeps track. */
export class Oracle {
  private readonly histories = new Map<string, History>();
  private count = 0;

  constructor(private readonly folder: Folder) {}

  createLine(writer: string): string {
    return `L${++this.count} ${writer}`;
  }

  /** Without `after`, the file is deleted. */
  noteWrite(writer: string, path: string, before: string[] = [], after?: string[]): void {
    for (const line of [...before, ...(after ?? [])]) this.get(line).paths.add(path);
    const removed = before.filter((each) => !after?.includes(each));
    if (removed.length === before.length) this.noteFileGone(removed);
    for (const line of removed) {
      this.get(line).removedBy.add(writer);
      this.get(line).awayFor = writer;
    }
  }

  /** To undo a move is to have the file at its old place, even if it has gone from the new. */
  noteFileGone(lines: string[]): void {
    for (const { movedBy, removedBy } of lines.map((line) => this.get(line)))
      for (const run of movedBy) removedBy.add(run);
  }

  noteMove(writer: string, from: string, to: string, lines: string[]): void {
    for (const line of lines) {
      this.get(line).movedBy.add(writer);
      this.get(line).paths.add(from);
    }
    for (const { paths } of this.histories.values()) if (paths.has(from)) paths.add(to);
  }

  noteBeside(run: string, before: string[] = [], after: string[] = []): void {
    for (const line of after) if (!before.includes(line)) this.get(line).beside = run;
    for (const line of before) if (!after.includes(line)) this.get(line).removedBeside = run;
  }

  noteKept(lines: string[]): void {
    for (const line of lines) this.get(line).isKept = true;
  }

  /** Judges each line that came or went. */
  checkWrites(request: Request, before: Files, after: Files): void {
    const { action, runs, confirmed, shown = [] } = request;
    for (const [path, lines] of [...before, ...after]) this.noteWrite('', path, lines, lines);
    const [had, has] = [listLines(before), listLines(after)];
    const lost = [...had].filter((line) => !has.has(line));
    const come = [...has].filter((line) => !had.has(line));
    const isConfirmed = (line: string) => confirmed.some((path) => this.get(line).paths.has(path));
    const undos =
      action === 'reject' ? [action] : runs.map((it) => (isRun(it) ? `undo ${it}` : it));
    const isAsked = (name: string) => isRun(name) && (action === 'reject' || runs.includes(name));
    // A Redo repeats what the run did, and reverts what its Undo did.
    const mayChange = (line: string, by: 'addedBy' | 'removedBy') => {
      const history = this.get(line);
      if (action !== 'redo') return [...history[by]].some(isAsked) || isConfirmed(line);
      const opposite = history[by === 'addedBy' ? 'removedBy' : 'addedBy'];
      // That includes what the user did during its command, and then agreed to have undone.
      const beside = by === 'addedBy' ? history.removedBeside : history.beside;
      return (
        [...opposite, beside ?? ''].some(isAsked) || undos.some((undo) => history[by].has(undo))
      );
    };

    // Where a run used a moved file's old name again, each half shows as a change of its own.
    const isOwn = (line: string) => !shown.includes(line) || this.get(line).movedBy.size === 0;
    // That is no reason to lose the user's only copy of a line.
    for (const line of lost.filter((it) => isOwn(it) || getWriter(it) === 'user')) {
      demand(mayChange(line, 'addedBy'), `${action} lost a line of another writer’s`, line);
      if (action !== 'reject' || !isOwn(line)) continue;
      demand(!this.get(line).isKept, 'reject took a line that was kept', line);
      demand(!this.folder.readStored('HEAD').has(line), 'reject took a committed line', line);
    }
    for (const line of come.filter(isOwn))
      demand(mayChange(line, 'removedBy'), `${action} brought back what another removed`, line);

    for (const [path, lines] of before)
      if (!lines.some((line) => after.get(path)?.includes(line)))
        this.noteFileGone(lines.filter((line) => !has.has(line)));
    for (const line of come) this.get(line).awayFor = undefined;
    for (const line of lost) {
      const history = this.get(line);
      history.isKept = false;
      history.awayFor = action === 'redo' ? [...history.removedBy].findLast(isAsked) : action;
    }
    // Counted, since a line may be in two files once half of a move is taken back.
    for (const line of action === 'redo' ? [] : new Set([...had, ...has])) {
      const growth = countCopies(after, line) - countCopies(before, line);
      const { addedBy, removedBy } = this.get(line);
      for (const undo of growth === 0 ? [] : undos) (growth > 0 ? addedBy : removedBy).add(undo);
    }
    // An Undo may also take lines that are away, as in a stash. They are for review if they return.
    if (action !== 'undo') return;
    for (const [line, history] of this.histories)
      if (isAsked(getWriter(line))) history.isKept = false;
  }

  /** Loupe has just said that these runs are undone. `others` are undone in whole or in part. */
  checkUndone(runs: string[], others: string[], files: Files): void {
    if (runs.length === 0) return;
    const disk = listLines(files);
    const { folder } = this;
    const places = { disk, index: folder.readStored('index'), HEAD: folder.readStored('HEAD') };
    for (const [place, lines] of Object.entries(places))
      for (const line of lines)
        demand(!runs.includes(getWriter(line)), `undone, but its line is in ${place}`, line);
    for (const [line, { awayFor = '', beside }] of this.histories) {
      const wentToo = [...runs, ...others].includes(beside ?? getWriter(line));
      if (!runs.includes(awayFor) || wentToo) continue;
      demand(disk.has(line), 'undone, but what it removed is not back', `${line}, by ${awayFor}`);
    }
  }

  /** These runs were undone before Loupe wrote, and still are. */
  checkStillUndone(runs: string[], before: Files, after: Files): void {
    const had = listLines(before);
    for (const line of listLines(after))
      demand(
        had.has(line) || !runs.includes(getWriter(line)),
        'undone, but its line returned',
        line,
      );
  }

  private get(line: string): History {
    if (!this.histories.has(line)) {
      const addedBy = new Set([getWriter(line)]);
      this.histories.set(line, {
        addedBy,
        removedBy: new Set(),
        movedBy: new Set(),
        paths: new Set(),
      });
    }
    return this.histories.get(line)!;
  }
}
