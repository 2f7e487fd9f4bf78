import { open, type FileHandle } from 'node:fs/promises';
import type { Editor } from './editor';
import { decodeStream, resolveEncoding } from './encoding';
import type { Position } from './language-service';
import { splitLines } from './lines';
import type { Place } from './paths';
import { BinaryFile, isBinary, readHead, streamBytes } from './text-stream';

const SEEK_BYTES = 1024 * 1024;

/** Takes part of a file from disk, without holding or decoding the lines before it. */
export async function excerpt(
  editor: Editor,
  place: Place,
  { line, column }: Position,
  length: number,
  signal: AbortSignal,
): Promise<string> {
  const unsaved = editor.unsavedText(place.real);
  if (unsaved !== undefined) {
    const lines = splitLines(unsaved);
    if (line > lines.length) throw pastTheEnd(place, lines.length);
    return take([lines.slice(line - 1, line + length).join('\n')], column, length);
  }
  const file = await open(place.real);
  try {
    const usual = editor.defaultEncoding(place.path);
    const head = await readHead(file);
    if (isBinary(head, usual)) throw new BinaryFile(place, (await file.stat()).size);
    const encoding = resolveEncoding(head, usual);
    const { start, lines } = await seek(file, line, encoding, signal);
    if (start === undefined) throw pastTheEnd(place, lines);
    return await take(decodeStream(streamBytes(file, start, signal), encoding), column, length);
  } finally {
    await file.close();
  }
}

export function pastTheEnd({ shown }: Place, lines: number): Error {
  return new Error(`${shown} ends at line ${lines}. Use an offset from 1 to ${lines}.`);
}

/** The byte at which `line` starts or, if there is no such line, how many there are. */
async function seek(file: FileHandle, line: number, encoding: string, signal: AbortSignal) {
  const encode = (code: number) =>
    ({ utf16le: Buffer.of(code, 0), utf16be: Buffer.of(0, code) })[encoding] ?? code;
  const lineFeed = encode(10);
  const carriageReturn = encode(13);
  const width = typeof lineFeed === 'number' ? 1 : 2;
  let lines = 0;
  let position = 0;
  let atLineStart = true;
  let afterCr = false;
  for await (const chunk of streamBytes(file, 0, signal, SEEK_BYTES)) {
    const find = (end: Buffer | number, from: number): number => {
      let at = chunk.indexOf(end, from);
      // In UTF-16, halves of two neighbouring characters can look like a line end.
      while (at > 0 && at % width !== 0) at = chunk.indexOf(end, at + 1);
      return at < 0 ? Infinity : at;
    };
    for (let at = 0, lf = -1, cr = -1; at < chunk.length;) {
      if (lf < at) lf = find(lineFeed, at);
      if (cr < at) cr = find(carriageReturn, at);
      const isEndOfCrlf = afterCr && lf === at;
      if (atLineStart && !isEndOfCrlf && ++lines === line) return { start: position + at, lines };
      at = Math.min(lf, cr) + width;
      atLineStart = at !== Infinity;
      afterCr = cr < lf;
    }
    position += chunk.length;
  }
  return { lines };
}

async function take(chunks: AsyncIterable<string> | string[], column: number, length: number) {
  let text = '';
  let toSkip = column - 1;
  for await (const chunk of chunks) {
    const lineEnd = chunk.slice(0, toSkip).search(/[\r\n]/);
    text += chunk.slice(lineEnd < 0 ? toSkip : lineEnd);
    toSkip = lineEnd < 0 ? Math.max(0, toSkip - chunk.length) : 0;
    if (text.length >= length) break;
  }
  return text.slice(0, length);
}
