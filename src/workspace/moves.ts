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
 * Lets review and undo go on in files that the user has renamed or moved. Neither deletes one that the
 * agent created, since it may now stand in for a file of the user's.
 */
export function followMoves(journal: Journal, reader: Reader, moves: Move[]): Promise<void> {
  return journal.open(async (ledger) => {
    const { entries, unreviewed } = ledger.index;
    const known = new Map([...entries, ...unreviewed].map(({ place }) => [place.real, place.path]));
    const moved = new Map<string, Place>();
    const replaced = new Set<string>();
    for (const [real, path] of known) {
      for (const { from, to } of moves) {
        if (nameInside(to, path) !== undefined) replaced.add(real);
        const name = nameInside(from, path);
        if (name === undefined) continue;
        // It may have left the workspace, or have a secret's name now.
        const place = await reader.resolve(join(to, name)).catch(() => undefined);
        if (!place) continue;
        moved.set(real, place);
        replaced.add(place.real);
      }
    }
    if (replaced.size === 0) return;

    // What is known of the file that had a name must not be applied to the one that has it.
    const stays = <T extends { place: Place }>(item: T) =>
      replaced.has(item.place.real) ? [] : item;
    await ledger.save({
      entries: entries.flatMap((entry) => {
        const place = moved.get(entry.place.real);
        if (!place) return stays(entry);
        return { ...(!entry.before && { createdAt: entry.place.real }), ...entry, place };
      }),
      unreviewed: unreviewed.flatMap((record) => {
        const place = moved.get(record.place.real);
        if (!place) return stays(record);
        return record.created ? [] : { ...record, place };
      }),
    });
  });
}
