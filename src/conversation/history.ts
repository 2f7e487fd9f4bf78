import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../kernel/events';
import type { Block } from '../kernel/message';
import type { Source } from '../memory/recall/recall';
import type { HistoryItem } from '../protocol';
import type { Entry } from './entry';
import { LOG_FILE, parseEntry, parseLog } from './log-format';

const MAX_LISTED = 1_000;
const MAX_FOUND = 100;
const FILES_AT_ONCE = 32;
const EXCERPT = { before: 30, after: 120 };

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

function lineAt(bytes: Buffer, offset: number): string {
  const end = bytes.indexOf('\n', offset);
  return bytes.toString('utf8', bytes.lastIndexOf('\n', offset) + 1, end < 0 ? undefined : end);
}

function titleIn(bytes: Buffer): string {
  for (let at = bytes.length; (at = bytes.lastIndexOf('\n{"type":"title"', at - 1)) > 0;) {
    const entry = parseEntry(lineAt(bytes, at + 1));
    if (entry?.type === 'title') return entry.title;
  }
  return '';
}

/** Looks in the undecoded bytes, and parses only the lines that may hold the word. */
function excerptIn(bytes: Buffer, word: string): string | undefined {
  const escape = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const asStored = (text: string) =>
    escape(Buffer.from(JSON.stringify(text).slice(1, -1)).toString('latin1'));
  const eitherCase = (letter: string) =>
    `(?:${[letter, letter.toLowerCase(), letter.toUpperCase()].map(asStored).join('|')})`;
  const stored = [...word].map((letter) => (letter < '\x80' ? asStored : eitherCase)(letter));
  const candidates = new RegExp(`${stored.join('')}[^\\n]*`, 'gi');
  for (const { index } of bytes.toString('latin1').matchAll(candidates)) {
    const entry = parseEntry(lineAt(bytes, index));
    const text = entry?.type === 'title' ? entry.title : blocksOf(entry).map(wordsIn).join(' ');
    const at = text.search(new RegExp(escape(word), 'i'));
    if (at < 0) continue;
    const around = text.slice(Math.max(at - EXCERPT.before, 0), at + EXCERPT.after);
    return (at > EXCERPT.before ? '…' : '') + around.replace(/\s+/g, ' ').toWellFormed();
  }
  return undefined;
}

function blocksOf(entry: Entry | undefined): Block[] {
  return entry?.type === 'message' ? entry.message.blocks : [];
}

function wordsIn(block: Block): string {
  if (block.type === 'image') return '';
  return block.type === 'tool_call' ? `${block.name} ${block.input}` : block.text;
}

function passagesOf(entries: Entry[]): { text: string; where: string }[] {
  const title = entries.findLast((entry) => entry.type === 'title')?.title ?? '';
  const tools = new Map<string, string>();
  return entries.flatMap((entry) =>
    blocksOf(entry).flatMap((block) => {
      if (block.type === 'tool_call') tools.set(block.id, block.name);
      if (block.type !== 'text' && block.type !== 'tool_result') return [];
      const role = entry.type === 'message' ? entry.message.role : '';
      const speaker = block.type === 'text' ? role : tools.get(block.callId);
      // Earlier hits would only echo.
      if (speaker === 'recall') return [];
      const day = new Date(entry.at).toISOString().slice(0, 10);
      return { text: block.text, where: `conversation "${title}", ${day}, ${speaker}` };
    }),
  );
}
