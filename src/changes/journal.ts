import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import * as l10n from '@vscode/l10n';
import pLimit from 'p-limit';
import { tryParse } from '../common/json';
import { unlessMissing } from '../common/missing';
import { replaceFile } from '../common/replace-file';
import { refuseNewer } from '../common/stored-format';
import type { Place } from '../files/paths';

const JOURNAL_FORMAT = 1;
const JOURNAL_QUOTA_BYTES = 256 * 1024 * 1024;

/** Names a stored text: its SHA-256, a hyphen, and its size in bytes. */
export type TextId = string;

/** Why a file changed. A rejection belongs to no run. */
export type Cause =
  { kind: 'edit' | 'undo' | 'redo'; run: string } | { kind: 'reject'; run?: never };

export type JournalEntry = Cause & {
  place: Place;
  encoding: string;
  /** Absent where there was, or is, no file. */
  before?: TextId;
  after?: TextId;
  /** Where it created a file that has been moved since. Empty if another may be in its place. */
  createdAt?: string;
  /** A write in place began and is not known to have ended. */
  unfinished?: true;
};

/** A file with changes that the user has neither kept nor rejected. */
export interface Unreviewed {
  place: Place;
  /** The file as last seen. */
  seen: TextId;
  /** The same, without those changes. */
  base: TextId;
  /** Lines that the user wrote inside them. */
  typed: string[];
  /** Lines that gave way where the user wrote: the agent's, and those from before it. */
  displaced?: string[];
  created: boolean;
  /** The run of each edit among them. Absent if that is unknown, as after keeping one hunk. */
  runs?: string[];
}

export interface Index {
  format: number;
  /** Oldest first. */
  entries: JournalEntry[];
  unreviewed: Unreviewed[];
  /** The folders that were made for new files. */
  folders: string[];
  /** The runs that were dropped for room. */
  expired: string[];
}

/** What Loupe did to the files in one conversation. */
export class Journal {
  private readonly inTurn = pLimit(1);

  constructor(
    readonly folder: string,
    private readonly quotaBytes = JOURNAL_QUOTA_BYTES,
  ) {}

  /** From the first edit on. */
  get exists(): boolean {
    return existsSync(this.folder);
  }

  /** Leaves the review to a copy of this journal. Undo still works here. */
  giveUpReview(): Promise<void> {
    return this.open(async (ledger) => {
      if (ledger.index.unreviewed.length > 0) await ledger.save({ unreviewed: [] });
    });
  }

  /** Runs `work` alone, on what is stored now: another window may have had the conversation. */
  open<T>(work: (ledger: Ledger) => Promise<T>): Promise<T> {
    return this.inTurn(async () => {
      const ledger = new Ledger(this.folder, this.quotaBytes, await readIndex(this.folder));
      try {
        return await work(ledger);
      } finally {
        await ledger.sweep().catch(() => undefined);
      }
    });
  }
}

/** An open journal. */
export class Ledger {
  private written = false;

  constructor(
    private readonly folder: string,
    private readonly quotaBytes: number,
    public index: Index,
  ) {}

  async store(text: string): Promise<TextId> {
    const id = idOf(text);
    const path = join(this.folder, 'texts', id);
    this.written = true;
    if (!(await stat(path).catch(unlessMissing))) await replaceFile(path, text);
    return id;
  }

  async load(id: TextId): Promise<string> {
    const text = await readFile(join(this.folder, 'texts', id), 'utf8').catch(unlessMissing);
    if (text !== undefined && idOf(text) === id) return text;
    throw new Error(l10n.t('A stored copy in {0} is missing or damaged.', this.folder));
  }

  async save(changes: Partial<Index>): Promise<void> {
    const index = { ...this.index, ...changes };
    this.written = true;
    await replaceFile(join(this.folder, 'index.json'), JSON.stringify(index));
    this.index = index;
  }

  /** `index`, less as many of the oldest runs as the quota demands. `run` is never dropped. */
  withinQuota(index: Index, run: string): Index {
    const bytes = [...textsOf(index)].reduce((sum, id) => sum + Number(id.split('-')[1]), 0);
    if (bytes <= this.quotaBytes) return index;
    const oldest = index.entries.find((entry) => entry.run !== run);
    if (!oldest) {
      throw new Error(
        l10n.t(
          'The undo journal is full ({0} MB), so nothing was written. Keep or reject the pending changes, then send a new message.',
          Math.round(this.quotaBytes / 2 ** 20),
        ),
      );
    }
    const entries = index.entries.filter((entry) => entry.run !== oldest.run);
    const expired = index.expired.concat(oldest.run ?? []);
    return this.withinQuota({ ...index, entries, expired }, run);
  }

  /** Deletes the texts that nothing names, those left by a crash included. */
  async sweep(): Promise<void> {
    if (!this.written) return;
    const needed = textsOf(this.index);
    for (const name of await readdir(join(this.folder, 'texts'))) {
      if (!needed.has(name)) await rm(join(this.folder, 'texts', name));
    }
  }
}

async function readIndex(folder: string): Promise<Index> {
  const path = join(folder, 'index.json');
  const json = await readFile(path, 'utf8').catch(unlessMissing);
  if (json === undefined)
    return { format: JOURNAL_FORMAT, entries: [], unreviewed: [], folders: [], expired: [] };
  const index = tryParse(json) as Index | undefined;
  refuseNewer(path, index?.format, JOURNAL_FORMAT);
  // A stored index may lack `expired`.
  if (index?.format === JOURNAL_FORMAT) return { ...index, expired: index.expired ?? [] };
  throw new Error(
    l10n.t('The undo journal {0} is damaged. Start a new chat to go on editing.', path),
  );
}

/** Names the temporary file of the last entry's write, and of no other journal's. */
export function draftIdOf({ entries }: Index): string {
  return hash('sha256', JSON.stringify(entries)).slice(0, 12);
}

function idOf(text: string): TextId {
  return `${hash('sha256', text)}-${Buffer.byteLength(text)}`;
}

function textsOf({ entries, unreviewed }: Index): Set<TextId> {
  const ids = [
    ...entries.flatMap(({ before, after }) => [before, after]),
    ...unreviewed.flatMap(({ seen, base }) => [seen, base]),
  ];
  return new Set(ids.filter((id) => id !== undefined));
}
