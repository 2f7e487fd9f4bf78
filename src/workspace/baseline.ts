import type { FileChange } from './file-writer';
import type { Index, Ledger, Unreviewed } from './journal';
import { merge } from './merge';
import type { Place } from './workspace';

/** A file as it would be without the changes that await review. */
export interface Baseline extends Pick<Unreviewed, 'typed' | 'created' | 'runs'> {
  text: string;
}

/** Whatever happened since the file was last seen was not the agent, so the baseline gets it too. */
export async function baselineOf(
  ledger: Ledger,
  place: Place,
  current: string | undefined,
): Promise<Baseline> {
  const record = ledger.index.unreviewed.find((file) => file.place.real === place.real);
  if (!record || current === undefined) {
    return { text: current ?? '', typed: [], created: current === undefined, runs: [] };
  }
  const [seen, base] = await Promise.all([ledger.load(record.seen), ledger.load(record.base)]);
  const typed = new Set(record.typed);
  const text = merge(seen, current, base, (conflict) => {
    const known = new Set(conflict.base);
    for (const line of conflict.current) if (!known.has(line)) typed.add(line.trimEnd());
    // Once the user has deleted all of a change, nothing of it is left to review.
    return conflict.current.length > 0 ? conflict.wanted : [];
  });
  typed.delete('');
  return { text, typed: [...typed], created: record.created, runs: record.runs };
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
  if (runs?.length === 0) return { ...baseline, runs, text: after };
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
  { text, typed, created, runs }: Baseline,
): Promise<Unreviewed[]> {
  const others = ledger.index.unreviewed.filter((file) => file.place.real !== place.real);
  if (current === undefined || (current === text && !created)) return others;
  const [seen, base] = [await ledger.store(current), await ledger.store(text)];
  return [...others, { place, seen, base, typed, created, runs }];
}
