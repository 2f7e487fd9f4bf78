import { isDeepStrictEqual } from 'node:util';
import type { Place } from '../files/paths';
import type { FileAccess, TextFile } from '../files/types';
import { bare, loadBaseline, unreviewedWith, type Baseline } from './baseline';
import type { Journal, Ledger } from './journal';
import { spliced, type Hunk } from './line-diff';
import { hunksOfRows, splitRows, textOfRows } from './merge';
import { reporting, restore, type FileReport } from './undo';

/** The agent's changes to a file that the user has neither kept nor rejected. */
export interface Pending {
  place: Place;
  file: Omit<TextFile, 'encoding'>;
  baseline: Baseline;
  /** From the baseline's rows to the file's. */
  hunks: Hunk[];
}

/** Without a file, all files. Without a hunk, the whole file. A stale hunk selects nothing. */
export interface Selection {
  real?: string;
  hunk?: Hunk;
}

/** `after` is undefined if the file was deleted. */
export type Rejection = FileReport & { before: string; after: string | undefined };

export function pendingChanges(journal: Journal, files: FileAccess): Promise<Pending[]> {
  return journal.open((ledger) => selected(ledger, files, {}));
}

/** Writes to no file. Returns the new baselines. */
export function keep(
  journal: Journal,
  files: FileAccess,
  selection: Selection,
): Promise<{ place: Place; text: string }[]> {
  return journal.open(async (ledger) => {
    const baselines = [];
    for (const { place, file, baseline, hunks } of await selected(ledger, files, selection)) {
      const rows = splitRows(file.text);
      const kept = spliced(splitRows(baseline.text), hunks, (hunk) => newRows(rows, hunk));
      const text = selection.hunk ? textOfRows(kept) : file.text;
      const next = { ...baseline, text, created: false, runs: undefined };
      await ledger.save({ unreviewed: await unreviewedWith(ledger, place, file.text, next) });
      baselines.push({ place, text });
    }
    // Files that are gone, or whose changes the user took back by hand, are settled too.
    if (!selection.real && ledger.index.unreviewed.length > 0)
      await ledger.save({ unreviewed: [] });
    return baselines;
  });
}

/** A hunk in which the user has typed is left as it is, and reported as a conflict. */
export function reject(
  journal: Journal,
  files: FileAccess,
  selection: Selection,
): Promise<Rejection[]> {
  return journal.open(async (ledger) => {
    const reports = [];
    for (const { place, file, baseline, hunks } of await selected(ledger, files, selection)) {
      const free = untouched(hunks, file, baseline);
      const conflict = free.length < hunks.length;
      const text = selection.hunk || conflict ? without(free, file, baseline) : baseline.text;
      const after = baseline.created && text === '' && !file.unsaved ? undefined : text;
      const encoding = await files.editor.getEncoding(place.path);
      const change = { place, before: { ...file, encoding }, after, encoding };
      // If nothing is rejected nothing is recorded: the file may be another branch's just now.
      let report: FileReport = { place, outcome: 'unchanged' };
      if (free.length > 0 || !conflict)
        report = await reporting(place, restore(ledger, files, change, { kind: 'reject' }));
      const failed = report.outcome === 'failed';
      if (conflict && !failed) {
        report = { place, outcome: 'conflict', proposal: without(hunks, file, baseline) };
      }
      reports.push({ ...report, before: file.text, after: failed ? file.text : after });
    }
    return reports;
  });
}

async function selected(ledger: Ledger, { reader }: FileAccess, { real, hunk }: Selection) {
  const places = ledger.index.unreviewed.map(({ place }) => place);
  const found = places
    .filter((place) => !real || place.real === real)
    .map(async (place): Promise<Pending[]> => {
      // A file that has become a folder or binary data has no lines to review.
      const file = await reader.peek(place).catch(() => undefined);
      if (!file) return [];
      const baseline = await loadBaseline(ledger, place, file.text);
      const all = hunksOfRows(splitRows(baseline.text), splitRows(file.text));
      const hunks = all.filter((one) => !hunk || isDeepStrictEqual(one, hunk));
      const emptyNewFile = baseline.created && file.text === '' && !hunk;
      return hunks.length > 0 || emptyNewFile ? [{ place, file, baseline, hunks }] : [];
    });
  return (await Promise.all(found)).flat();
}

/** A diff may cut the place where the user wrote into several hunks. None of those is safe alone. */
function untouched(hunks: Hunk[], file: Pending['file'], baseline: Baseline): Hunk[] {
  if (baseline.typed.length === 0) return hunks;
  const [rows, olds] = [splitRows(file.text), splitRows(baseline.text)];
  const [typed, displaced] = [new Set(baseline.typed), new Set(baseline.displaced)];
  const places: Hunk[][] = [];
  for (const hunk of hunksOfRows(olds, rows)) {
    const last = places.at(-1);
    const between = bare(olds.slice(last?.at(-1)?.end, hunk.start));
    if (last && between.every((line) => displaced.has(line))) last.push(hunk);
    else places.push([hunk]);
  }
  const isTyped = (hunk: Hunk) => bare(newRows(rows, hunk)).some((line) => typed.has(line));
  const held = new Set(
    places
      .filter((place) => place.some(isTyped))
      .flat()
      .map(({ start }) => start),
  );
  return hunks.filter(({ start }) => !held.has(start));
}

function newRows(rows: string[], { newStart, newEnd }: Hunk): string[] {
  return rows.slice(newStart, newEnd);
}

function without(hunks: Hunk[], file: Pending['file'], baseline: Baseline): string {
  const olds = splitRows(baseline.text);
  const ranges = hunks.map((hunk) => ({ start: hunk.newStart, end: hunk.newEnd, hunk }));
  return textOfRows(
    spliced(splitRows(file.text), ranges, ({ hunk }) => olds.slice(hunk.start, hunk.end)),
  );
}
