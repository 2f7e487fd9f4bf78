import { join } from 'node:path';
import type { Journal } from './journal';
import { nameInside } from './paths';
import type { Place, Reader } from './workspace';

/** A file or a folder, by the editor's paths. */
export interface Move {
  from: string;
  to: string;
}

/**
 * Lets review and undo go on in files that the user has renamed or moved. One that the agent created
 * is not followed: it may now stand in for a file of the user's, and undo would delete it.
 */
export function followMoves(journal: Journal, reader: Reader, moves: Move[]): Promise<void> {
  return journal.open(async (ledger) => {
    const { entries, unreviewed } = ledger.index;
    const known = new Map([...entries, ...unreviewed].map(({ place }) => [place.real, place.path]));
    const created = [
      ...entries.filter(({ before }) => !before),
      ...unreviewed.filter(({ created }) => created),
    ];
    const moved = new Map<string, Place>();
    for (const [real, path] of known) {
      if (created.some(({ place }) => place.real === real)) continue;
      for (const { from, to } of moves) {
        const name = nameInside(from, path);
        if (name === undefined) continue;
        // It may have left the workspace, or have a secret's name now.
        const place = await reader.resolve(join(to, name)).catch(() => undefined);
        // The histories of two files must not mix.
        if (place && !known.has(place.real)) moved.set(real, place);
      }
    }
    const follow = <T extends { place: Place }>(item: T): T => ({
      ...item,
      place: moved.get(item.place.real) ?? item.place,
    });
    if (moved.size > 0)
      await ledger.save({ entries: entries.map(follow), unreviewed: unreviewed.map(follow) });
  });
}
