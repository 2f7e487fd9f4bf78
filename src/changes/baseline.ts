import type { Place } from '../files/paths';
import type { FileChange } from './file-writer';
import type { Index, Ledger, Unreviewed } from './journal';
import { merge } from './merge';

/** A file as it would be without the changes that await review. */
export interface Baseline extends Pick<Unreviewed, 'typed' | 'displaced' | 'created' | 'runs'> {
  text: string;
}

/** Whatever happened since the file was last seen was not the agent, so the baseline gets it too. */
export async function loadBaseline(
  ledger: Ledger,
  place: Place,
  current: string | undefined,
): Promise<Baseline> {
  const record = ledger.index.unreviewed.find((file) => file.place.real === place.real);
  if (!record || current === undefined) {
    return { text: current ?? '', typed: [], created: current === undefined, runs: [] };
  }
  const [seen, base] = await Promise.all([ledger.load(record.seen), ledger.load(record.base)]);
  const [typed, displaced] = [new Set(record.typed), new Set(record.displaced)];
  let { runs } = record;
  const text = merge(seen, current, base, (conflict) => {
    const [known, now] = [new Set(bare(conflict.base)), new Set(bare(conflict.current))];
    // The user may be taking their typing back, and then the agent's line returns.
    const wasTyped = [...known].some((line) => typed.has(line) && !now.has(line));
    for (const line of now)
      if (line && !known.has(line) && !(wasTyped && displaced.has(line))) typed.add(line);
    for (const line of known) if (!now.has(line)) displaced.add(line);
    for (const line of bare(conflict.wanted)) displaced.add(line);
    if (conflict.current.length > 0) return conflict.wanted;
    // Once the user has deleted all of a change, nothing of it is left to review.
    runs = undefined;
    return [];
  });
  return { text, typed: [...typed], displaced: [...displaced], created: record.created, runs };
}

/** Lines as `typed` and `displaced` hold them. */
export function bare(rows: string[]): string[] {
  return rows.map((row) => row.trimEnd());
}

/** An undo leaves nothing new to review, even when it takes back changes that had been kept. */
export function withoutRun(
  baseline: Baseline,
  { entries }: Index,
  run: string,
  undo: FileChange,
): Baseline {
  const { place, before, after = '' } = undo;
  const { runs: all = [] } = baseline;
  const runs = baseline.runs?.filter((each) => each !== run);
  if (runs?.length === 0 || baseline.text === before?.text)
    return { ...baseline, runs, text: after };
  const made = entries.filter((entry) => entry.run === run && entry.place.real === place.real);
  // None of it was kept. The lines that come back may be another run's, and so for review.
  if (runs && all.length - runs.length === made.length) return { ...baseline, runs };
  // A pending change that is in the way counts as kept, or Reject would take the restored lines.
  const text = merge(before?.text ?? '', after, baseline.text, ({ current, wanted }) =>
    runs ? current : wanted,
  );
  return { ...baseline, runs, text };
}

/** The index's list of unreviewed files, once `place` holds `current` over `baseline`. */
export async function unreviewedWith(
  ledger: Ledger,
  place: Place,
  current: string | undefined,
  { text, ...about }: Baseline,
): Promise<Unreviewed[]> {
  const others = ledger.index.unreviewed.filter((file) => file.place.real !== place.real);
  if (current === undefined || (current === text && !about.created)) return others;
  const [seen, base] = [await ledger.store(current), await ledger.store(text)];
  return [...others, { place, seen, base, ...about }];
}
