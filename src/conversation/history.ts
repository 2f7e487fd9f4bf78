import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../kernel/events';
import type { Source } from '../memory/recall/recall';
import type { HistoryItem } from '../protocol';
import { LOG_FILE, parseEntry, parseLog } from './log-format';
import { excerptIn, lineAt, titleIn } from './log-search';
import { passagesOf } from './passages';

const MAX_LISTED = 1_000;
const MAX_FOUND = 100;
const FILES_AT_ONCE = 32;

interface Stored {
  id: string;
  file: string;
  size: number;
  updatedAt: number;
}

/** Lists and searches the logs themselves. There is no index to fall out of step. */
export class History {
  private readonly items = new Map<string, { size: number; item: HistoryItem }>();

  constructor(private readonly folder: string) {}

  /** The newest first. With a query, those that hold every word of it. */
  async find(query = '', signal?: AbortSignal): Promise<HistoryItem[]> {
    const words = query.split(/\s+/).filter(Boolean);
    const limit = words.length ? MAX_FOUND : MAX_LISTED;
    const all = await this.stored();
    const found: HistoryItem[] = [];
    for (let next = 0; next < all.length && found.length < limit; next += FILES_AT_ONCE) {
      signal?.throwIfAborted();
      const batch = all.slice(next, next + FILES_AT_ONCE).map((log) => this.examine(log, words));
      found.push(...(await Promise.all(batch)).flatMap((item) => (item?.title ? item : [])));
    }
    return found.slice(0, limit);
  }

  /** Every conversation, with what compaction dropped, for `recall`. */
  async sources(): Promise<Source[]> {
    return (await this.stored()).map(({ id, file, size }) => ({
      id,
      version: String(size),
      passages: async () => passagesOf(parseLog(await readFile(file, 'utf8'))),
    }));
  }

  private async stored(): Promise<Stored[]> {
    const ids = await readdir(this.folder).catch(() => []);
    const logs = ids.map(async (id) => {
      const file = join(this.folder, id, LOG_FILE);
      const stats = await stat(file).catch(() => undefined);
      return stats ? [{ id, file, size: stats.size, updatedAt: stats.mtimeMs }] : [];
    });
    return (await Promise.all(logs)).flat().sort((a, b) => b.updatedAt - a.updatedAt);
  }

  private async examine(log: Stored, words: string[]): Promise<HistoryItem | undefined> {
    const { id, size, updatedAt } = log;
    const known = this.items.get(id);
    if (!words.length && known?.size === size) return known.item;
    try {
      const bytes = await readFile(log.file);
      parseEntry(lineAt(bytes, 0));
      const item = { id, updatedAt, title: titleIn(bytes) };
      this.items.set(id, { size, item });
      const excerpts = words.map((word) => excerptIn(bytes, word));
      return excerpts.includes(undefined) ? undefined : { ...item, excerpt: excerpts[0] };
    } catch (error) {
      return words.length ? undefined : { id, updatedAt, title: id, problem: messageOf(error) };
    }
  }
}
