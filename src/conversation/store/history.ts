import { existsSync, readFileSync, statSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createPacer } from '../../common/pace';
import { getErrorMessage } from '../../kernel/events';
import type { RecallSource } from '../../memory/recall/recall';

import { LOG_FILE, parseEntry, parseLog } from '../log/log-format';
import { createFinder, readLine, findTitle, type Finder } from './log-search';
import { extractPassages } from './passages';

const MAX_LISTED = 1_000;
const MAX_FOUND = 100;

export interface HistoryItem {
  id: string;
  title: string;
  updatedAt: number;
  /** The text around a search hit. */
  excerpt?: string;
  /** Why it cannot be opened. */
  problem?: string;
  /** The folders of a conversation from another workspace. Empty if they are not known. */
  folder?: string;
  /** It made changes that have been neither kept nor rejected. */
  unreviewed?: boolean;
}

interface Stored {
  id: string;
  file: string;
  size: number;
  updatedAt: number;
}

/**
 * Lists and searches the logs themselves. There is no index to fall out of step. It reads
 * synchronously, in slices, which costs a quarter as much for many small files.
 */
export class History {
  private readonly items = new Map<string, { size: number; item: HistoryItem }>();

  /** Each of `listStorages` holds a workspace's conversations. */
  constructor(private readonly listStorages: () => string[]) {}

  /** The newest first. With a query, those that hold every word of it. */
  async find(query = '', signal?: AbortSignal): Promise<HistoryItem[]> {
    const words = query.split(/\s+/).filter(Boolean).map(createFinder);
    const limit = words.length ? MAX_FOUND : MAX_LISTED;
    const pace = createPacer(signal);
    const found: HistoryItem[] = [];
    for (const log of await this.stored(pace)) {
      await pace();
      const item = this.examine(log, words);
      if (item?.title && found.push(item) === limit) break;
    }
    return found;
  }

  /** Every conversation, with what compaction dropped, for `recall`. */
  async sources(): Promise<RecallSource[]> {
    return (await this.stored()).map(({ id, file, size }) => ({
      id,
      version: String(size),
      passages: async () => extractPassages(parseLog(await readFile(file, 'utf8'))),
    }));
  }

  private async stored(pace = createPacer()): Promise<Stored[]> {
    const logs: Stored[] = [];
    for (const storage of this.listStorages()) {
      const folder = join(storage, 'conversations');
      for (const id of await readdir(folder).catch(() => [])) {
        await pace();
        const file = join(folder, id, LOG_FILE);
        const stats = existsSync(file) && statSync(file, { throwIfNoEntry: false });
        if (stats) logs.push({ id, file, size: stats.size, updatedAt: stats.mtimeMs });
      }
    }
    return logs.sort((a, b) => b.updatedAt - a.updatedAt);
  }

  private examine(log: Stored, words: Finder[]): HistoryItem | undefined {
    const { id, size, updatedAt } = log;
    const known = this.items.get(id);
    if (!words.length && known?.size === size) return known.item;
    try {
      const bytes = readFileSync(log.file);
      const excerpts = words.map((find) => find(bytes));
      if (excerpts.includes(undefined)) return undefined;
      parseEntry(readLine(bytes, 0));
      const item = { id, updatedAt, title: findTitle(bytes) };
      this.items.set(id, { size, item });
      return { ...item, excerpt: excerpts[0] };
    } catch (error) {
      return words.length
        ? undefined
        : { id, updatedAt, title: id, problem: getErrorMessage(error) };
    }
  }
}
