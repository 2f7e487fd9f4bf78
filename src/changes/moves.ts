import { join } from 'node:path';
import { nameInside, type Place } from '../files/paths';
import type { Reader } from '../files/types';
import type { Journal } from './journal';

/** A file or a folder, by the editor's paths. */
export interface Move {
  from: string;
  to: string;
}

/**
 * Lets review and undo go on in files that the user has renamed or moved. Neither deletes one that the
 * agent created, since it may now stand in for a file of the user's.
 */
export function followMoves(journal: Journal, reader: Reader, moves: Move[]): Promise<void> {
  return journal.open(async (ledger) => {
    const { entries, unreviewed } = ledger.index;
    const known = [...entries, ...unreviewed].map(({ place }) => place);
    const moved = await destinations(reader, known, moves);
    const taken = new Set([...moved.values()].map(({ real }) => real));
    const isTarget = ({ path }: Place) =>
      moves.some(({ to }) => nameInside(to, path) !== undefined);
    if (moved.size === 0 && !known.some(isTarget)) return;

    const followed = entries.flatMap((entry) => {
      const place = moved.get(entry.place.real);
      if (place) return { ...(!entry.before && { createdAt: entry.place.real }), ...entry, place };
      // The histories of two files must not mix.
      if (taken.has(entry.place.real)) return [];
      // An unknown file may be this one coming back, or one of the user's.
      return !entry.before && isTarget(entry.place) ? { ...entry, createdAt: '' } : entry;
    });
    const records = unreviewed.flatMap((record) => {
      const place = moved.get(record.place.real);
      // Reject would delete whatever has its name later.
      if (record.created && (place || isTarget(record.place))) return [];
      if (place) return { ...record, place };
      return taken.has(record.place.real) ? [] : record;
    });
    await ledger.save({ entries: followed, unreviewed: records });
  });
}

/** Where each of `places` that was moved is now, by its old real path. */
async function destinations(reader: Reader, places: Place[], moves: Move[]) {
  const moved = new Map<string, Place>();
  for (const [real, path] of new Map(places.map(({ real, path }) => [real, path]))) {
    for (const { from, to } of moves) {
      const name = nameInside(from, path);
      if (name === undefined) continue;
      // It may have left the workspace, or have a secret's name now.
      const place = await reader.resolve(join(to, name)).catch(() => undefined);
      if (place) moved.set(real, place);
    }
  }
  return moved;
}
