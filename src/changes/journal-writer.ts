import { rmdir, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { unlessMissing } from '../common/missing';
import { loadBaseline, unreviewedWith, withoutRun } from './baseline';
import { isHardLinked, type FileChange, type FileWriter } from './file-writer';
import { draftIdOf, type Cause, type Index, type JournalEntry, type Ledger } from './journal';

/**
 * Records each change before it is made. If a crash comes in between, the file looks as though the
 * user had taken the change back, which undo and review both handle.
 */
export function withJournal(writer: FileWriter, ledger: Ledger, cause: Cause): FileWriter {
  return {
    ...writer,
    async apply(change) {
      const { place, before, after, encoding } = change;
      const earlier = ledger.index;
      const entry: JournalEntry = {
        ...cause,
        place,
        encoding,
        before: before && (await ledger.store(before.text)),
        after: after === undefined ? after : await ledger.store(after),
      };
      const inPlace = !before?.unsaved && (await isHardLinked(place));
      const risk: JournalEntry[] = inPlace ? [{ ...entry, unfinished: true }] : [];
      const index: Index = {
        ...earlier,
        entries: [...earlier.entries, risk[0] ?? entry],
        unreviewed: await unreviewedAfter(ledger, change, cause),
        folders: [...new Set([...earlier.folders, ...(await missingFolders(place.real))])],
      };
      // The quota never stands in the way of taking a change back.
      await ledger.save(cause.kind === 'edit' ? ledger.withinQuota(index, cause.run) : index);
      try {
        await writer.apply(change, draftIdOf(ledger.index));
      } catch (error) {
        // Only an error from the system can have left part of a write behind.
        const torn = error instanceof Error && 'errno' in error ? risk : [];
        await ledger.save({ ...earlier, entries: [...earlier.entries, ...torn] });
        throw error;
      }
      if (inPlace) await ledger.save({ entries: ledger.index.entries.with(-1, entry) });
      if (after === undefined) await removeEmptyFolders(place.real, index.folders);
    },
  };
}

async function unreviewedAfter(ledger: Ledger, change: FileChange, { kind, run }: Cause) {
  const { place, before, after } = change;
  const baseline = await loadBaseline(ledger, place, before?.text);
  const next =
    kind === 'undo'
      ? withoutRun(baseline, ledger.index, run, change)
      : { ...baseline, runs: baseline.runs?.concat(run ?? []) };
  return unreviewedWith(ledger, place, after, next);
}

async function missingFolders(path: string): Promise<string[]> {
  const folder = dirname(path);
  if (folder === path || (await stat(folder).catch(unlessMissing))) return [];
  return [folder, ...(await missingFolders(folder))];
}

/** `rmdir` refuses a folder that holds anything. */
async function removeEmptyFolders(path: string, ours: string[]) {
  for (let folder = dirname(path); ours.includes(folder); folder = dirname(folder)) {
    await rmdir(folder).catch(() => undefined);
  }
}
