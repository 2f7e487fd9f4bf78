import type {
  ChangeSet,
  Entry,
  Observation,
  RecordedChange,
  Run,
  RunFile,
  Summary,
  Unreviewed,
} from './entries';
import { isIdentical, type Change, type Hash } from './version';

/** What a journal's entries add up to. */
export class JournalState {
  readonly runs = new Map<string, Run>();
  readonly review = new Map<string, Unreviewed>();
  /** The runs that were dropped for room. */
  readonly expired = new Set<string>();
  readonly migrated = new Set<string>();
  readonly identities = new Map<string, string>();
  /** Those without a `done`. */
  readonly begun = new Map<string, ChangeSet>();
  readonly observations = new Map<string, Observation>();
  /** The latest listing of the folder. */
  tree: Hash[] = [];
  trimmedSize = 0;

  /** Returns the set that the entry completes, with the changes that were made. */
  apply(entry: Entry): ChangeSet | undefined {
    switch (entry.type) {
      case 'begin':
        return void this.begun.set(entry.set.id, entry.set);
      case 'observe':
        this.tree = entry.observation.tree;
        return void this.observations.set(entry.observation.id, entry.observation);
      case 'done': {
        const set = this.complete(entry.id, new Set(entry.skipped));
        for (const { path, after } of set?.changes ?? []) if (!after) this.identities.delete(path);
        for (const [path, identity] of entry.identities) this.identities.set(path, identity);
        return set;
      }
      case 'keep':
        return void entry.review.forEach(([path, file]) => this.setReview(path, file));
      case 'move':
        return void this.follow(entry.moves, entry.overwritten);
      case 'summary':
        return void this.adopt(entry.summary);
      case 'trimmed':
        return void (this.trimmedSize = entry.size);
    }
  }

  summarize(): Summary {
    const runs = [...this.runs.values()].map((run) => ({ ...run, files: [...run.files] }));
    const paths = this.listPaths();
    return {
      runs,
      review: [...this.review],
      expired: [...this.expired],
      migrated: [...this.migrated],
      identities: [...this.identities].filter(([path]) => paths.has(path)),
      tree: this.tree,
    };
  }

  /** Every path that review or undo may act on. */
  listPaths(): Set<string> {
    const inRuns = [...this.runs.values()].flatMap(({ files }) => [...files.keys()]);
    return new Set([...this.review.keys(), ...inRuns]);
  }

  private complete(id: string, skipped: Set<string>): ChangeSet | undefined {
    const begun = this.begun.get(id);
    this.begun.delete(id);
    this.observations.delete(id);
    if (!begun) return undefined;
    const set = { ...begun, changes: begun.changes.filter(({ path }) => !skipped.has(path)) };
    if (set.changes.length === 0 && !set.uncovered?.length && !set.unknown) return undefined;
    const { run: key, conversation, at } = set;
    const run: Run = this.runs.get(key) ?? {
      run: key,
      conversation,
      changedAt: at,
      files: new Map(),
      uncovered: [],
    };
    this.runs.set(key, run);
    for (const { path, review } of set.changes) this.setReview(path, review);
    addToRun(run, set);
    if (run.isRejection && run.files.size === 0) this.runs.delete(key);
    return set;
  }

  private setReview(path: string, file: Unreviewed | null) {
    if (file) this.review.set(path, file);
    else this.review.delete(path);
  }

  private follow(moves: [string, string][], overwritten: string[]) {
    // Reject would delete the file that has taken the name of a new one.
    for (const path of overwritten) if (!this.review.get(path)?.base) this.review.delete(path);
    renameKeys(this.review, moves, joinReviews);
    renameKeys(this.identities, moves, (moved) => moved);
    for (const run of this.runs.values()) {
      for (const path of overwritten) {
        const file = run.files.get(path);
        if (file) file.isMovedByUser = true;
      }
      renameKeys(run.files, moves, (moved, replaced, path) =>
        joinHistories(run, path, moved, replaced),
      );
    }
  }

  private adopt({ runs, review, expired, migrated, identities = [], tree }: Summary) {
    for (const run of runs) this.runs.set(run.run, { ...run, files: new Map(run.files) });
    for (const [path, file] of review) this.review.set(path, file);
    for (const [path, identity] of identities) this.identities.set(path, identity);
    for (const run of expired) this.expired.add(run);
    for (const conversation of migrated) this.migrated.add(conversation);
    this.tree = tree ?? this.tree;
  }
}

function addToRun(run: Run, set: ChangeSet): void {
  const { files } = run;
  switch (set.by) {
    case 'edit':
    case 'command': {
      // Looked up first, as the step that empties a passing name also forgets it.
      const sources = set.changes.map(({ movedFrom }) => traceMove(files, movedFrom));
      const movedIn = set.changes.filter(
        ({ isMovedIn, movedFrom = '' }) => isMovedIn ?? files.get(movedFrom)?.isMovedIn,
      );
      set.changes.forEach((change, at) => addStep(files, toChange(change), sources[at]));
      for (const { path } of movedIn) {
        const file = files.get(path);
        if (file) file.isMovedIn = true;
      }
      run.uncovered = [...new Set([...run.uncovered, ...(set.uncovered ?? [])])];
      return void Object.assign(run, {
        changedAt: set.at,
        branch: set.branch,
        unknown: run.unknown ?? set.unknown,
      });
    }
    case 'reject':
      for (const change of set.changes) {
        if (isIdentical(change.before, change.after)) continue;
        files.set(change.path, { steps: [], undo: toChange(change), movedFrom: change.movedFrom });
      }
      return void Object.assign(run, { isRejection: true, undoneAt: set.at, branch: set.branch });
    case 'undo':
      for (const change of set.changes) {
        const file = files.get(change.path);
        if (file) file.undo = toChange(change);
      }
      run.undoneAt = set.at;
      return;
    case 'redo':
      for (const { path } of set.changes) {
        if (run.isRejection) files.delete(path);
        else delete files.get(path)?.undo;
      }
      return;
  }
}

function traceMove(files: Run['files'], from: string | undefined): string | undefined {
  return from && (files.get(from)?.movedFrom ?? from);
}

/** A change that goes on from the last one joins it, so passing states are not stored for ever. */
export function addStep(files: Run['files'], change: Change, movedFrom?: string): void {
  const file: RunFile = files.get(change.path) ?? { steps: [], movedFrom };
  const last = file.steps.at(-1);
  const continues = last && isIdentical(last.after, change.before);
  const step = continues ? { ...change, before: last.before } : change;
  if (continues) file.steps.pop();
  if (!isIdentical(step.before, step.after)) file.steps.push(step);
  if (file.steps.length > 0) files.set(change.path, file);
  else files.delete(change.path);
}

function toChange({ path, before, after }: RecordedChange): Change {
  return { path, before, after };
}

function renameKeys<Value>(
  map: Map<string, Value>,
  moves: [string, string][],
  join: (moved: Value | undefined, replaced: Value | undefined, path: string) => Value | undefined,
): void {
  const moved = moves.map(([from, to]) => [to, map.get(from)] as const);
  for (const [from] of moves) map.delete(from);
  for (const [to, value] of moved) {
    const joined = join(value, map.get(to), to);
    if (joined === undefined) map.delete(to);
    else map.set(to, joined);
  }
}

/** A file that the agent made or moved, and that takes a name which it emptied, changes what was there. */
function joinReviews(
  moved: Unreviewed | undefined,
  replaced: Unreviewed | undefined,
  path: string,
) {
  if (moved?.movedFrom === path) return { ...moved, movedFrom: undefined };
  return moved && !moved.base && replaced?.seen === null
    ? { ...moved, base: replaced.base }
    : moved;
}

/** A file that the user overwrote is gone by their wish. One that the run deleted is not. */
function joinHistories(run: Run, path: string, moved?: RunFile, replaced?: RunFile) {
  const arrived: RunFile | undefined = moved && { ...moved, isMovedByUser: true };
  if (!replaced || replaced.undo || replaced.steps.at(-1)?.after !== null) return arrived;
  if (!arrived) return replaced;
  if (arrived.undo || arrived.steps[0]?.before !== null) {
    run.uncovered = [...new Set([...run.uncovered, path])];
    return arrived;
  }
  const files = new Map([[path, { ...replaced, isMovedByUser: arrived.isMovedByUser }]]);
  for (const step of arrived.steps) addStep(files, { ...step, path });
  return files.get(path);
}
