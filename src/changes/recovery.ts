import { readFile, rm } from 'node:fs/promises';
import * as l10n from '@vscode/l10n';
import { unlessMissing } from '../common/missing';
import { draftBeside } from '../common/replace-file';
import type { Place } from '../files/paths';
import type { FileAccess } from '../files/types';
import { overwrite, sameBytes } from './file-writer';
import { draftIdOf, type Journal, type JournalEntry, type Ledger } from './journal';

/** A hard-linked file whose write was cut short, so that it is neither the old text nor the new. */
export interface TornFile {
  place: Place;
  /** Puts back the bytes from before that write. */
  recover(): Promise<void>;
  /** Leaves the file as it is, for good. */
  dismiss(): Promise<void>;
}

/** Removes the temporary file of a write that a crash cut short. */
export function removeDraft(journal: Journal): Promise<void> {
  return journal.open(async ({ index }) => {
    const last = index.entries.at(-1);
    // There is seldom one, and one that cannot be removed must not stop the review.
    if (last) await rm(draftBeside(last.place.real, draftIdOf(index))).catch(() => undefined);
  });
}

export function tornFiles(journal: Journal, { reader, editor }: FileAccess): Promise<TornFile[]> {
  return journal.open(async (ledger) => {
    const torn: TornFile[] = [];
    for (const entry of ledger.index.entries.filter(({ unfinished }) => unfinished)) {
      const { place, encoding } = entry;
      const bytesOf = async (id?: string) =>
        editor.encode(id ? await ledger.load(id) : '', encoding);
      const read = () => readFile(place.real).catch(unlessMissing);
      const [found, before, after] = [
        await read(),
        await bytesOf(entry.before),
        await bytesOf(entry.after),
      ];
      if (!found || sameBytes(found, before) || sameBytes(found, after)) continue;
      const recover = async (later: Ledger) => {
        const moved = (await reader.resolve(place.path)).real !== place.real;
        if (moved || !sameBytes(await read(), found)) {
          throw new Error(l10n.t('{0} has changed again, so it was left alone.', place.shown));
        }
        await overwrite(place, before);
        await settle(later, place);
      };
      torn.push({
        place,
        recover: () => journal.open(recover),
        dismiss: () => journal.open((later) => settle(later, place)),
      });
    }
    // The rest came through whole, and a later edit by the user must not make them look torn.
    for (const { place, unfinished } of ledger.index.entries) {
      if (unfinished && !torn.some((file) => file.place.real === place.real))
        await settle(ledger, place);
    }
    return torn;
  });
}

function settle(ledger: Ledger, { real }: Place): Promise<void> {
  const settled = (entry: JournalEntry) =>
    entry.place.real === real ? { ...entry, unfinished: undefined } : entry;
  return ledger.save({ entries: ledger.index.entries.map(settled) });
}
