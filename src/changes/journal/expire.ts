import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { listBlobs, type Entry } from './entries';
import { Journal } from './journal';
import { JournalState } from './state';

const UNUSED_MS = 30 * 24 * 60 * 60 * 1000;

/** Drops the workspace's copy from each journal that has long been unused. Runs and review stay. */
export async function expireCopies(storage: string): Promise<void> {
  for (const key of await readdir(storage).catch(() => [])) {
    const journal = new Journal(join(storage, key));
    if (!(await isUnused(journal))) continue;
    const expiring = journal.lock(async () => {
      const { state } = journal;
      // What a crash left is settled against that copy, when the folder is next opened.
      if (state.begun.size > 0 || state.observations.size > 0 || !(await isUnused(journal))) return;
      if (state.runs.size === 0 && state.listPaths().size === 0) return clear(journal);
      const entry: Entry = { type: 'summary', summary: { ...state.summarize(), tree: [] } };
      await journal.rewrite(new Set(listBlobs(entry)), [entry]);
    });
    // A damaged or newer journal is left alone, and reported when its folder is opened.
    await expiring.catch(() => undefined);
  }
}

/** Forgets all runs, the review and the workspace's copy. The caller holds the journal's lock. */
export async function clear(journal: Journal): Promise<void> {
  const { archive, state } = journal;
  await rm(`${archive.path}.new`, { force: true });
  if (state.migrated.size === 0) return rm(archive.path, { force: true });
  // Or else the journals of format 1 would be taken over again.
  const summary = { ...new JournalState().summarize(), migrated: [...state.migrated] };
  await journal.rewrite(new Set(), [{ type: 'summary', summary }]);
}

async function isUnused({ archive }: Journal): Promise<boolean> {
  const stats = await stat(archive.path).catch(() => undefined);
  return stats !== undefined && Date.now() - stats.mtimeMs > UNUSED_MS;
}
