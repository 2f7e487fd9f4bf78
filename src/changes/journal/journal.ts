import { EventEmitter } from 'node:events';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as l10n from '@vscode/l10n';
import pLimit from 'p-limit';
import { tryLock } from '../../common/lock';
import { Archive, type Blobs } from './archive';
import type { ChangeSet, Entry } from './entries';
import { JournalState } from './state';
import { upgrade } from './upgrade';
import type { Hash } from './version';

const LOCK_RETRY_MS = 30;

/** What Loupe did to the files of one workspace folder. Several windows may share it. */
export class Journal extends EventEmitter<{ done: [ChangeSet] }> {
  state = new JournalState();
  readonly archive: Archive<Entry>;
  private readonly inTurn = pLimit(1);

  constructor(readonly folder: string) {
    super();
    this.setMaxListeners(Infinity);
    this.archive = new Archive(join(folder, 'journal'));
  }

  /** From the first edit or command on. */
  get exists(): boolean {
    return existsSync(this.archive.path);
  }

  /** Runs `work` alone among all windows, on what is stored now. Writes belong inside it. */
  lock<T>(work: () => Promise<T>): Promise<T> {
    return this.inTurn(async () => {
      const release = await this.acquire().catch((error) => this.explain(error));
      try {
        await this.catchUp();
        return await work();
      } finally {
        release();
      }
    });
  }

  async append(blobs: Blobs, entries: Entry[] = []): Promise<void> {
    await this.archive.append(blobs, entries).catch((error) => this.explain(error));
    this.applyNew(entries);
  }

  async rewrite(needed: ReadonlySet<Hash>, entries: Entry[]): Promise<void> {
    await this.archive.rewrite(needed, entries);
    await this.catchUp();
  }

  private async acquire(): Promise<() => void> {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    for (;;) {
      const release = tryLock(this.folder);
      if (release) return release;
      // Two windows that try at once both lose, so they must not try again in step.
      await sleep(LOCK_RETRY_MS * Math.random());
    }
  }

  private async catchUp() {
    const { entries: stored, isFromStart } = await this.archive.catchUp();
    const entries = stored.map(upgrade);
    if (!isFromStart) return this.applyNew(entries);
    this.state = new JournalState();
    for (const entry of entries) this.state.apply(entry);
  }

  private applyNew(entries: Entry[]) {
    for (const entry of entries) {
      const set = this.state.apply(entry);
      if (set) this.emit('done', set);
    }
  }

  private explain(cause: unknown): never {
    const { code = '' } = cause as NodeJS.ErrnoException;
    if (!['ENOSPC', 'EDQUOT', 'EFBIG'].includes(code)) throw cause;
    const message = l10n.t(
      'The disk that holds {0} is full ({1}), and Loupe changes nothing that it cannot take back. Free some space there, then try again.',
      this.folder,
      code,
    );
    throw new Error(message, { cause });
  }
}
