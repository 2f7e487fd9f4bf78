import type { Ledger, Unreviewed } from './journal';
import { merge } from './merge';
import type { Place } from './workspace';

/** A file as it would be without the changes that await review. */
export interface Baseline extends Pick<Unreviewed, 'typed' | 'created'> {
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
    return { text: current ?? '', typed: [], created: current === undefined };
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
  return { text, typed: [...typed], created: record.created };
}

/** The index's list of unreviewed files, once `place` holds `current` over `baseline`. */
export async function unreviewedWith(
  ledger: Ledger,
  place: Place,
  current: string | undefined,
  { text, typed, created }: Baseline,
): Promise<Unreviewed[]> {
  const others = ledger.index.unreviewed.filter((file) => file.place.real !== place.real);
  if (current === undefined || (current === text && !created)) return others;
  const [seen, base] = [await ledger.store(current), await ledger.store(text)];
  return [...others, { place, seen, base, typed, created }];
}
