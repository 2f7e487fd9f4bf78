import { open, type FileHandle } from 'node:fs/promises';
import type { Editor } from './editor';
import type { Position } from './language-service';
import { splitLines } from './lines';
import type { Place } from './paths';
import { decoded, encodingOfFile, standardEncoding, streamBytes } from './text-stream';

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
    const usual = standardEncoding(editor.defaultEncoding(place.path));
    const encoding = await encodingOfFile(file, usual);
    const { start, lines } = await seek(file, line, encoding, signal);
    if (start === undefined) throw pastTheEnd(place, lines);
    const text = await take(decoded(streamBytes(file, start, signal), encoding), column, length);
    if (text.includes('\0')) throw new Error(`${place.shown} is a binary file, not text.`);
    return text;
  } finally {
    await file.close();
  }
}

export function pastTheEnd({ shown }: Place, lines: number): Error {
  return new Error(`${shown} ends at line ${lines}. Use an offset from 1 to ${lines}.`);
}

/** The byte at which `line` starts or, if there is no such line, how many there are. */
async function seek(file: FileHandle, line: number, encoding: string, signal: AbortSignal) {
  const lineFeed = { 'utf-16le': Buffer.of(10, 0), 'utf-16be': Buffer.of(0, 10) }[encoding];
  const width = lineFeed?.length ?? 1;
  let [lines, position, atLineStart] = [0, 0, true];
  for await (const chunk of streamBytes(file, 0, signal, SEEK_BYTES)) {
    for (let at = 0; at < chunk.length;) {
      if (atLineStart && ++lines === line) return { start: position + at, lines };
      const end = chunk.indexOf(lineFeed ?? 10, at);
      // In UTF-16, halves of two neighbouring characters can look like a line feed.
      atLineStart = end >= 0 && end % width === 0;
      at = end < 0 ? chunk.length : end + (atLineStart ? width : 1);
    }
    position += chunk.length;
  }
  return { lines };
}

async function take(chunks: AsyncIterable<string> | string[], column: number, length: number) {
  let [text, toSkip] = ['', column - 1];
  for await (const chunk of chunks) {
    const lineEnd = chunk.slice(0, toSkip).search(/[\r\n]/);
    text += chunk.slice(lineEnd < 0 ? toSkip : lineEnd);
    toSkip = lineEnd < 0 ? Math.max(0, toSkip - chunk.length) : 0;
    if (text.length >= length) break;
  }
  return text.slice(0, length);
}
