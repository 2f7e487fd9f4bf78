import { hash } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as l10n from '@vscode/l10n';
import { holds, nameInside, realPath, type Place } from '../files/paths';
import type { FileAccess } from '../files/types';
import { getErrorMessage } from '../kernel/events';
import { settleWrites } from './commit';
import type { ChangeSet } from './journal/entries';
import { clear, expireCopies } from './journal/expire';
import { Journal } from './journal/journal';
import { TrackedFolder } from './journal/tracked-folder';
import { isTrimDue, trim } from './journal/trim';
import { findOldJournals, migrate, type OldJournal } from './migrate';
import { Snapshots } from './observe/snapshots';
import { listAbandoned, settleCommand } from './observe/observe';
import { LIMITS, type Limits } from './observe/scan';
import { releaseCommitted } from './review/committed';
import { noteReturned } from './undo/returned';

const QUOTA_BYTES = 256 * 2 ** 20;

export interface JournalOptions {
  /** The folders of the workspace's conversations, in which journals of format 1 may be. */
  listOldFolders?: () => string[];
  quotaBytes?: number;
  limits?: Limits;
}

/** The journal of each workspace folder. It goes with the folder into any workspace and window. */
export class Journals extends EventEmitter<{ done: [ChangeSet]; warning: [string] }> {
  private readonly byRoot = new Map<string, Journal>();
  private readonly snapshotsByJournal = new Map<Journal, Snapshots>();
  private expiring?: Promise<void>;
  private old?: Promise<OldJournal[]>;
  /** Old journals that cannot be read, and are not tried again until the next start. */
  private readonly unreadable = new Set<OldJournal>();

  constructor(
    private readonly storage: string,
    private readonly options: JournalOptions = {},
  ) {
    super();
  }

  /** Runs `work` alone on the folders that have a journal, once what a crash left is settled. */
  async open<T>(files: FileAccess, work: (folders: TrackedFolder[]) => Promise<T>): Promise<T> {
    const all = await this.track(files);
    return this.lock(
      all.filter(({ journal }) => journal.exists),
      work,
    );
  }

  /** The same for every folder, with a journal made where there is none. */
  async openToWrite<T>(
    files: FileAccess,
    work: (folders: TrackedFolder[]) => Promise<T>,
  ): Promise<T> {
    return this.lock(await this.track(files), work);
  }

  /** Every folder, without its lock, once its journal knows of crashes and commits. */
  async track(files: FileAccess): Promise<TrackedFolder[]> {
    const old = await (this.old ??= findOldJournals(this.options.listOldFolders?.() ?? []));
    const folders = await this.list(files);
    for (const folder of folders) {
      await this.migrateAll(folder, old);
      if (!folder.journal.exists || !existsSync(folder.root.real)) continue;
      const catchUp = () =>
        this.lock([folder], async () => {
          await noteReturned(folder);
          // Git is never needed, so a broken repository must not stop an edit.
          await releaseCommitted(folder).catch((error) =>
            this.emit('warning', getErrorMessage(error)),
          );
          return listAbandoned(folder);
        });
      const abandoned = await catchUp();
      for (const command of abandoned)
        await settleCommand(folder, this.getSnapshots(folder), files.reader, command);
      if (abandoned.length > 0) await catchUp();
    }
    return folders;
  }

  getSnapshots({ journal }: TrackedFolder): Snapshots {
    const snapshots =
      this.snapshotsByJournal.get(journal) ?? new Snapshots(journal, this.options.limits ?? LIMITS);
    this.snapshotsByJournal.set(journal, snapshots);
    return snapshots;
  }

  /** Frees space, if enough has been written since it last did. It never rejects. */
  async trim(files: FileAccess): Promise<void> {
    const { quotaBytes = QUOTA_BYTES } = this.options;
    for (const folder of await this.list(files)) {
      const { journal } = folder;
      if (!isTrimDue(journal, quotaBytes)) continue;
      const trimming = this.lock([folder], async () => {
        if (!this.getSnapshots(folder).isCopying) await trim(journal, quotaBytes);
      });
      await trimming.catch((error) => this.emit('warning', getErrorMessage(error)));
    }
  }

  /** Forgets the runs, the review and the copies of these folders, for all windows. */
  clear(files: FileAccess): Promise<void> {
    return this.open(files, async (folders) => {
      const isBusy = (folder: TrackedFolder) =>
        folder.state.observations.size > 0 || this.getSnapshots(folder).isCopying;
      if (folders.some(isBusy))
        throw new Error(
          l10n.t('A command is running in this workspace. Try again when it has ended.'),
        );
      for (const { journal } of folders) await clear(journal);
    });
  }

  /** Looks through the journals of all workspaces, once. It never rejects. */
  expire(): Promise<void> {
    return (this.expiring ??= expireCopies(this.storage));
  }

  private async list({ reader, editor }: FileAccess): Promise<TrackedFolder[]> {
    const folders: TrackedFolder[] = [];
    for (const { name, path } of reader.roots) {
      const root = {
        path,
        real: await realPath(path),
        shown: reader.roots.length > 1 ? name : '.',
      };
      if (folders.some((other) => other.root.real === root.real)) continue;
      folders.push(new TrackedFolder(this.getJournal(root.real), root, editor, reader.git));
    }
    return folders;
  }

  /** Always in one order, or two windows could wait for each other. */
  private lock<T>(folders: TrackedFolder[], work: (folders: TrackedFolder[]) => Promise<T>) {
    const sorted = folders.toSorted((a, b) => (a.root.real < b.root.real ? -1 : 1));
    const enter = ([first, ...rest]: TrackedFolder[]): Promise<T> =>
      first?.journal.lock(() => settleWrites(first).then(() => enter(rest))) ?? work(folders);
    return enter(sorted);
  }

  private getJournal(real: string): Journal {
    const known = this.byRoot.get(real);
    if (known) return known;
    const journal = new Journal(getJournalFolder(this.storage, real));
    journal.on('done', (set) => this.emit('done', set));
    this.byRoot.set(real, journal);
    return journal;
  }

  private async migrateAll(folder: TrackedFolder, old: OldJournal[]) {
    const isDue = (each: OldJournal) =>
      !folder.state.migrated.has(each.conversation) && !this.unreadable.has(each);
    if (!old.some(isDue)) return;
    await folder.journal.lock(async () => {
      for (const each of old.filter(isDue)) {
        await migrate(folder, each).catch((error) => {
          this.unreadable.add(each);
          this.emit('warning', getErrorMessage(error));
        });
      }
    });
  }
}

/** `root` is a real path. */
export function getJournalFolder(storage: string, root: string): string {
  return join(storage, hash('sha256', root.normalize()).slice(0, 16));
}

/** Of folders inside one another, the outermost records all changes. */
export function listOutermost(folders: readonly TrackedFolder[]): TrackedFolder[] {
  return folders.filter(
    (folder) => !folders.some((other) => other !== folder && holds(other.root, folder.root)),
  );
}

/** The folder that records changes to `place`, and its path there. */
export function findFolder(
  folders: readonly TrackedFolder[],
  { real, shown }: Pick<Place, 'real' | 'shown'>,
): { folder: TrackedFolder; path: string } {
  for (const folder of listOutermost(folders)) {
    const path = nameInside(folder.root.real, real);
    if (path) return { folder, path };
  }
  throw new Error(`${shown} is not inside a workspace folder.`);
}
