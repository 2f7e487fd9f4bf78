import { escapeRegExp } from '../../common/escapes';
import type { Block } from '../../kernel/message';
import { getBlocks } from '../log/entry';
import { parseEntry } from '../log/log-format';

const EXCERPT = { before: 30, after: 120 };

export function readLine(bytes: Buffer, offset: number): string {
  const end = bytes.indexOf('\n', offset);
  return bytes.toString('utf8', bytes.lastIndexOf('\n', offset) + 1, end < 0 ? undefined : end);
}

export function findTitle(bytes: Buffer): string {
  for (let at = bytes.length; (at = bytes.lastIndexOf('\n{"type":"title"', at - 1)) > 0;) {
    const entry = parseEntry(readLine(bytes, at + 1));
    if (entry?.type === 'title') return entry.title;
  }
  return '';
}

/** Gives the text around a word in a log, if the log holds the word. */
export type Finder = (bytes: Buffer) => string | undefined;

/**
 * Looks for the word as it is stored (JSON-escaped UTF-8, read a byte to a character), which is
 * several times faster than decoding, and parses only the lines that may hold it.
 */
export function createFinder(word: string): Finder {
  const asStored = (text: string) =>
    escapeRegExp(Buffer.from(JSON.stringify(text).slice(1, -1)).toString('latin1'));
  const eitherCase = (letter: string) =>
    `(?:${[letter, letter.toLowerCase(), letter.toUpperCase()].map(asStored).join('|')})`;
  const stored = [...word].map((letter) => (letter < '\x80' ? asStored : eitherCase)(letter));
  const candidates = new RegExp(`${stored.join('')}[^\\n]*`, 'gi');
  const decoded = new RegExp(escapeRegExp(word), 'i');
  return (bytes) => {
    for (const { index } of bytes.toString('latin1').matchAll(candidates)) {
      const entry = parseEntry(readLine(bytes, index));
      const text =
        entry?.type === 'title' ? entry.title : getBlocks(entry).map(getSearchText).join(' ');
      const at = text.search(decoded);
      if (at < 0) continue;
      const around = text.slice(Math.max(at - EXCERPT.before, 0), at + EXCERPT.after);
      return (at > EXCERPT.before ? '…' : '') + around.replace(/\s+/g, ' ').toWellFormed();
    }
    return undefined;
  };
}

function getSearchText(block: Block): string {
  if (block.type === 'image') return '';
  return block.type === 'tool_call' ? `${block.name} ${block.input}` : block.text;
}
