import { hasUncovered } from './entries';
import type {
  ChangeSet,
  Entry,
  Observation,
  RecordedChange,
  RejectionRecord,
  Reverted,
  Run,
  Summary,
  Unreviewed,
} from './entries';
import { addToRun } from './runs';
import { joinHistories, joinReviews, renameKeys } from './user-moves';
import { identify, isIdentical, type Hash } from './version';

/** What a journal's entries add up to. */
export class JournalState {
  readonly runs = new Map<string, Run>();
  readonly rejections = new Map<string, RejectionRecord>();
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
  private lastAt = 0;

  /** Returns the set that the entry completes, with the changes that were made. */
  apply(entry: Entry): ChangeSet | undefined {
    switch (entry.type) {
      case 'begin': {
        const changes = entry.set.changes.map((change) => this.expand(change));
        return void this.begun.set(entry.set.id, { ...entry.set, changes });
      }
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
    const paths = this.listPaths();
    return {
      runs: [...this.runs.values()].map((run) => ({ ...run, files: [...run.files] })),
      rejections: [...this.rejections.values()].map((it) => ({ ...it, files: [...it.files] })),
      review: [...this.review],
      expired: [...this.expired],
      migrated: [...this.migrated],
      identities: [...this.identities].filter(([path]) => paths.has(path)),
      tree: this.tree,
    };
  }

  /** Every path that review or undo may act on. */
  listPaths(): Set<string> {
    const all = [...this.runs.values(), ...this.rejections.values()];
    return new Set([...this.review.keys(), ...all.flatMap(({ files }) => [...files.keys()])]);
  }

  /** Puts back the start of the lists that the entry left out. */
  private expand({ inherits, ...change }: RecordedChange): RecordedChange {
    const { review } = change;
    const earlier = this.review.get(change.path);
    if (!inherits || !review || !earlier) return change;
    const origins = [...earlier.origins.slice(0, inherits[0]), ...review.origins];
    const whole = [...earlier.whole.slice(0, inherits[1]), ...review.whole];
    return { ...change, review: { ...review, origins, whole } };
  }

  private complete(id: string, skipped: Set<string>): ChangeSet | undefined {
    const begun = this.begun.get(id);
    this.begun.delete(id);
    this.observations.delete(id);
    if (!begun) return undefined;
    const changes = begun.changes.filter(({ path }) => !skipped.has(path));
    if (changes.length === 0 && !hasUncovered(begun)) return undefined;
    // The clock may have been set back.
    this.lastAt = Math.max(begun.at, this.lastAt + 1);
    const set = { ...begun, changes, at: this.lastAt };
    this.addToHistory(set);
    for (const { path, review } of changes) this.setReview(path, review);
    return set;
  }

  private addToHistory(set: ChangeSet): void {
    const { run: id, conversation, at, branch, head, changes } = set;
    const run = this.runs.get(id);
    const toReverted = ({ review, ...change }: RecordedChange): Reverted => ({
      ...change,
      at,
      review: this.review.get(change.path),
      left: identifyReview(review),
    });
    switch (set.by) {
      case 'edit':
      case 'command': {
        const fresh = {
          run: id,
          conversation,
          changedAt: at,
          head,
          files: new Map(),
          uncovered: [],
        };
        this.runs.set(id, run ?? fresh);
        return addToRun(run ?? fresh, set);
      }
      case 'reject': {
        const written = changes.filter(({ before, after }) => !isIdentical(before, after));
        const files = new Map(written.map((change) => [change.path, toReverted(change)]));
        if (files.size > 0) this.rejections.set(id, { run: id, conversation, at, branch, files });
        return;
      }
      case 'undo':
        if (!run) return;
        for (const change of changes) {
          const file = run.files.get(change.path);
          if (file) file.undo = toReverted(change);
        }
        return void Object.assign(run, { undoneAt: at, group: set.group, remains: set.remains });
      case 'redo': {
        const rejection = this.rejections.get(id);
        for (const { path } of changes) {
          rejection?.files.delete(path);
          delete run?.files.get(path)?.undo;
        }
        if (rejection?.files.size === 0) this.rejections.delete(id);
      }
    }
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
    for (const { files } of this.rejections.values()) renameKeys(files, moves, (moved) => moved);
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

  private adopt(summary: Summary) {
    const { runs, rejections, review, expired, migrated, identities = [], tree } = summary;
    for (const run of runs) {
      this.runs.set(run.run, { ...run, files: new Map(run.files) });
      this.lastAt = Math.max(this.lastAt, run.changedAt, run.undoneAt ?? 0);
    }
    for (const each of rejections) {
      this.rejections.set(each.run, { ...each, files: new Map(each.files) });
      this.lastAt = Math.max(this.lastAt, each.at);
    }
    for (const [path, file] of review) this.review.set(path, file);
    for (const [path, identity] of identities) this.identities.set(path, identity);
    for (const run of expired) this.expired.add(run);
    for (const conversation of migrated) this.migrated.add(conversation);
    this.tree = tree ?? this.tree;
  }
}

/** Tells apart the states of a path's review that matter to a Redo. */
export function identifyReview(file: Unreviewed | null | undefined): string {
  return file ? [identify(file.base), identify(file.seen), file.origins.length].join() : 'none';
}
