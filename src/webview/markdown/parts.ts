import type { Token } from 'markdown-it';
import { findLineStarts } from './markdown';
import { parser } from './parser';

/** As much as is parsed and laid out at a time, which takes some tens of milliseconds. */
export const PART_CHARS = 12_000;

/** Where a part of a long text begins. */
export interface Cut {
  at: number;
  /** The header of the table that it continues. */
  header: string;
}

export const START: Cut = { at: 0, header: '' };

/**
 * Reads one part, as Markdown that stands alone, and says where the next begins. A part that has a
 * next one stays the same however the text grows.
 */
export function readPart(source: string, { at, header }: Cut): { text: string; next?: Cut } {
  const limit = at + PART_CHARS;
  if (source.length <= limit) return { text: header + source.slice(at) };
  const window = header + source.slice(at, findBreak(source, at, limit));
  const tokens: Token[] = [];
  parser.block.parse(window, parser, {}, tokens);
  const lineStarts = findLineStarts(window);
  const cutAt = (offset: number, nextHeader = '') => {
    const end = at + offset - header.length;
    return { text: header + source.slice(at, end), next: { at: end, header: nextHeader } };
  };

  // Best between blocks, then between the items of a list.
  const openers = tokens.filter(({ nesting }) => nesting >= 0);
  const blocks = openers.filter(({ level }) => level === 0);
  const items = openers.filter(({ level, type }) => level === 1 && type === 'list_item_open');
  const last = [blocks, items].find(({ length }) => length > 1)?.at(-1);
  if (last) return cutAt(lineStarts[last.map![0]]!);

  // Code stays whole, so that it can be copied whole. It is cheap to parse.
  const { type, markup, map } = openers.at(-1) ?? {};
  if (type === 'fence' && map![1] >= lineStarts.length - 1) {
    const closer = new RegExp(`\\n[ \\t>]*${markup}+[ \\t]*\\n`, 'g');
    closer.lastIndex = at + (lineStarts[map![0] + 1] ?? window.length) - header.length - 1;
    if (!closer.test(source)) return { text: header + source.slice(at) };
    return cutAt(closer.lastIndex - at + header.length);
  }

  const [block] = blocks;
  if (block?.type !== 'table_open' || !window.endsWith('\n')) return cutAt(window.length);
  // The last row goes to the next part, so that no header is left without a row.
  const [first, end] = block.map!;
  if (end - first < 4 || end < lineStarts.length - 1) return cutAt(window.length);
  return cutAt(lineStarts[end - 1]!, window.slice(lineStarts[first], lineStarts[first + 2]));
}

/** The last place up to `limit` that ends a line, or else a word, or else a character. */
export function findBreak(text: string, from: number, limit: number): number {
  const window = text.slice(from, limit);
  const end = window.lastIndexOf('\n') + 1 || window.lastIndexOf(' ') + 1;
  return from + (end || window.replace(/[\ud800-\udbff]$/, '').length);
}
