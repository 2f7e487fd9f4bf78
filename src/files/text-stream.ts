import type { FileHandle } from 'node:fs/promises';
import { isBinaryFileSync } from 'isbinaryfile';
import { decode } from './encoding';
import type { Place } from './paths';
import { MAX_FILE_BYTES } from './types';

const CHUNK_BYTES = 64 * 1024;
const HEAD_BYTES = 8192;
/** Text uses a few of the 32 control characters, if any. Packed data uses them all. */
const MAX_CONTROL_KINDS = 16;

/**
 * The one test for text, which needs only a file's head. The library knows no encoding but UTF-8
 * and takes the colours in a log for noise, so it is given the head decoded and without escapes.
 * It looks only at 512 bytes, which the text header of a binary format can outlast.
 */
export function isBinary(bytes: Uint8Array, usual: string): boolean {
  const head = decode(bytes.subarray(0, HEAD_BYTES), usual);
  const start = head
    .replace(/^\uFEFF+/, '')
    .slice(0, 512)
    .replaceAll('\x1b', ' ');
  const controls = new Set(head.match(/[^\t\n\r -\uffff]/g));
  return controls.size > MAX_CONTROL_KINDS || isBinaryFileSync(Buffer.from(start));
}

/** VS Code's own test for binary data, which lets more pass than `isBinary`. */
export function hasEarlyNul(text: string): boolean {
  return text.slice(0, 512).includes('\0');
}

export class BinaryFile extends Error {
  constructor({ shown }: Place, size: number) {
    super(
      `${shown} is a binary file (${size} bytes), not text. Text is taken for binary if its start holds a NUL, as UTF-16 without a BOM does.`,
    );
  }
}

export async function readHead(file: FileHandle): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(HEAD_BYTES), 0, HEAD_BYTES, 0);
  return buffer.subarray(0, bytesRead);
}

/** The bytes from `position` on. Each chunk is overwritten by the next. */
export async function* streamBytes(
  file: FileHandle,
  position: number,
  signal: AbortSignal,
  size = CHUNK_BYTES,
): AsyncGenerator<Buffer> {
  const buffer = Buffer.allocUnsafeSlow(size);
  for (;;) {
    signal.throwIfAborted();
    const { bytesRead } = await file.read(buffer, 0, size, position);
    if (bytesRead === 0) return;
    position += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}

/** Splits a stream into batches of records. The middle of an enormous record is dropped. */
export async function* records(
  chunks: Iterable<string> | AsyncIterable<string>,
  separator: string,
): AsyncGenerator<string[]> {
  let unfinished = '';
  for await (const chunk of chunks) {
    const batch = chunk.split(separator);
    batch[0] = unfinished.length < MAX_FILE_BYTES ? unfinished + batch[0] : unfinished;
    unfinished = batch.pop() ?? '';
    if (batch.length > 0) yield batch;
  }
  if (unfinished) yield [unfinished];
}
