import { join } from 'node:path';
import type { Journal } from './journal';
import { nameInside } from './paths';
import type { Place, Reader } from './workspace';

/** A file or a folder, by the editor's paths. */
export interface Move {
  from: string;
  to: string;
}

/** Lets review and undo go on in files that the user has renamed or moved. */
export function followMoves(journal: Journal, reader: Reader, moves: Move[]): Promise<void> {
  return journal.open(async (ledger) => {
    const { entries, unreviewed } = ledger.index;
    const moved = new Map<string, Place>();
    for (const { real, path } of [...entries, ...unreviewed].map(({ place }) => place)) {
      for (const { from, to } of moves) {
        const name = nameInside(from, path);
        if (name === undefined) continue;
        // It may have left the workspace, or have a secret's name now.
        const place = await reader.resolve(join(to, name)).catch(() => undefined);
        if (place) moved.set(real, place);
      }
    }
    if (moved.size === 0) return;
    const taken = new Set([...moved.values()].map(({ real }) => real));
    const follow = <T extends { place: Place }>(item: T): T => ({
      ...item,
      place: moved.get(item.place.real) ?? item.place,
    });
    const standing = unreviewed.filter(
      ({ place }) => moved.has(place.real) || !taken.has(place.real),
    );
    await ledger.save({ entries: entries.map(follow), unreviewed: standing.map(follow) });
  });
}
