import * as l10n from '@vscode/l10n';
import { toLf } from '../files/lines';
import type { Place } from '../files/paths';
import type { FileAccess, TextFile } from '../files/types';
import { getErrorMessage } from '../kernel/events';
import { createFileWriter, sameBytes, type FileChange } from './file-writer';
import type { Cause, Index, Journal, JournalEntry, Ledger } from './journal';
import { withJournal } from './journal-writer';
import { merge } from './merge';

export type Direction = 'undo' | 'redo';

/** What came of taking changes back in one file. */
export type FileReport = { place: Place } & (
  | { outcome: 'restored' | 'unsaved' | 'deleted' | 'unchanged' | 'moved' }
  /** `proposal` is the file as it would be if the user's lines gave way. */
  | { outcome: 'conflict'; proposal: string }
  | { outcome: 'failed'; reason: string }
);

interface Step {
  before: string | undefined;
  after: string | undefined;
}

/** The runs that have something to undo, or to redo. The last is the natural next one. */
export function runsTo(direction: Direction, { entries }: Index): string[] {
  const runs = entries.flatMap(({ run }) => run ?? []);
  const ordered =
    direction === 'undo' ? [...new Set(runs)] : [...new Set(runs.reverse())].reverse();
  return ordered.filter((run) => reversible(direction, entries, run).length > 0);
}

/**
 * Undoes or redoes a run, around whatever happened since. An undo is journalled like any change, and
 * a redo takes that change back. A file with a conflict is left alone and can be tried again.
 */
export function reverse(
  direction: Direction,
  run: string,
  journal: Journal,
  files: FileAccess,
): Promise<FileReport[]> {
  return journal.open(async (ledger) => {
    const reports: FileReport[] = [];
    for (const entries of reversible(direction, ledger.index.entries, run)) {
      const { place } = entries[0]!;
      const cause = { kind: direction, run };
      reports.push(await reporting(place, reverseFile(ledger, files, entries, cause)));
    }
    return reports;
  });
}

/** Makes a change that the user asked for, and reads the file back before calling it done. */
export async function restore(
  ledger: Ledger,
  files: FileAccess,
  change: FileChange,
  cause: Cause,
): Promise<FileReport> {
  const { place, before, after, encoding } = change;
  const writer = createFileWriter(files);
  if (after === before?.text) {
    await withJournal({ ...writer, apply: () => Promise.resolve() }, ledger, cause).apply(change);
    return { place, outcome: 'unchanged' };
  }
  await withJournal(writer, ledger, cause).apply(change);
  const now = await files.reader.read(place);
  const arrived = now?.unsaved
    ? toLf(now.text) === toLf(after ?? '')
    : sameBytes(
        now?.bytes,
        after === undefined ? after : await files.editor.encode(after, encoding),
      );
  if (!arrived) throw new Error(l10n.t('Something else changed it at the same moment.'));
  return { place, outcome: !now ? 'deleted' : now.unsaved ? 'unsaved' : 'restored' };
}

/** One file's failure must not stop the others. */
export function reporting(place: Place, attempt: Promise<FileReport>): Promise<FileReport> {
  return attempt.catch((error) => ({ place, outcome: 'failed', reason: getErrorMessage(error) }));
}

/** For each file of the run, the entries to take back. */
function reversible(direction: Direction, entries: JournalEntry[], run: string): JournalEntry[][] {
  const byFile = new Map<string, JournalEntry[]>();
  for (const entry of entries.filter((entry) => entry.run === run)) {
    const earlier = byFile.get(entry.place.real) ?? [];
    const continues = entry.kind !== 'undo' && earlier[0]?.kind !== 'undo';
    byFile.set(entry.place.real, continues ? [...earlier, entry] : meaningOf(entry, earlier));
  }
  return [...byFile.values()].filter(
    ([first]) => (first?.kind === 'undo') === (direction === 'redo'),
  );
}

/** An undo or redo finds nothing to do if the user or a fork did it first. It stands for that. */
function meaningOf(entry: JournalEntry, reversed: JournalEntry[]): JournalEntry[] {
  if (entry.kind === 'edit' || entry.before !== entry.after || !reversed.length) return [entry];
  return reversed
    .toReversed()
    .map(({ before, after, createdAt }) => ({ ...entry, before: after, after: before, createdAt }));
}

async function reverseFile(
  ledger: Ledger,
  files: FileAccess,
  entries: JournalEntry[],
  cause: Cause,
) {
  const last = entries.at(-1)!;
  const { place, encoding } = last;
  const load = async (id?: string) => id && ledger.load(id);
  const before = await asLeft(files, place, await load(last.after), encoding);
  if (before && entries.some(isMovedCreation)) {
    await restore(ledger, files, { place, before, after: before.text, encoding }, cause);
    return { place, outcome: 'moved' as const };
  }
  // A crash can come between recording the last change and making it.
  const made = before?.text === (await load(last.before)) ? entries.slice(0, -1) : entries;
  const steps = await stepsOf(made, load);
  let after = before?.text;
  let conflicts = 0;
  for (const step of steps.reverse()) {
    if (after === step.before) continue;
    if (after !== undefined && step.before !== undefined && step.after !== undefined) {
      after = merge(step.after, after, step.before, ({ wanted }) => (conflicts++, wanted));
    } else {
      // A file is deleted, or brought back, only if it is just as it was left.
      if (after !== step.after || before?.unsaved) conflicts++;
      after = step.before;
    }
  }
  if (conflicts > 0) return { place, outcome: 'conflict' as const, proposal: after ?? '' };
  return restore(
    ledger,
    files,
    { place, before, after, encoding: before?.encoding ?? encoding },
    cause,
  );
}

function isMovedCreation({ before, createdAt, place }: JournalEntry): boolean {
  return !before && createdAt !== undefined && createdAt !== place.real;
}

/** Entries with nothing between them become one step, so that passing states cannot conflict. */
async function stepsOf(
  entries: JournalEntry[],
  load: (id?: string) => Promise<string | undefined>,
): Promise<Step[]> {
  const joined: Step[] = [];
  for (const { before, after } of entries) {
    const last = joined.at(-1);
    if (last && last.after === before) last.after = after;
    else joined.push({ before, after });
  }
  const steps = joined
    .filter(({ before, after }) => before !== after)
    .map(async ({ before, after }) => ({ before: await load(before), after: await load(after) }));
  return Promise.all(steps);
}

/** An edit can change the editor's guess at the encoding. An untouched file keeps the old one. */
async function asLeft(
  { reader, editor }: FileAccess,
  place: Place,
  text: string | undefined,
  encoding: string,
): Promise<TextFile | undefined> {
  const file = await reader.read(place);
  if (!file || file.unsaved || file.encoding === encoding || text === undefined) return file;
  const untouched = sameBytes(file.bytes, await editor.encode(text, encoding));
  return untouched ? { ...file, text, encoding } : file;
}
