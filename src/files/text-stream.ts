import type { FileHandle } from 'node:fs/promises';
import { TextDecoder } from 'node:util';
import { MAX_FILE_BYTES } from './types';

const CHUNK_BYTES = 64 * 1024;
const BOMS = { 'utf-8': 'efbbbf', 'utf-16le': 'fffe', 'utf-16be': 'feff' };

/** The standard name for one of the editor's encodings, or UTF-8 if it has none. */
export function standardEncoding(id: string): string {
  const label = id
    .replace(/^(windows|euc|koi8|utf|iso8859)/, '$1-')
    .replace('shiftjis', 'sjis')
    .replace(/cp950|big5hkscs/, 'big5');
  try {
    return new TextDecoder(label).encoding;
  } catch {
    return 'utf-8';
  }
}

/** The encoding that the file's BOM names, else `usual`. */
export async function encodingOfFile(file: FileHandle, usual: string): Promise<string> {
  const start = (await file.read(Buffer.alloc(3), 0, 3, 0)).buffer.toString('hex');
  return Object.entries(BOMS).find(([, bom]) => start.startsWith(bom))?.[0] ?? usual;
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

export async function* decoded(
  chunks: AsyncIterable<Uint8Array>,
  encoding: string,
): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) yield decoder.decode(chunk, { stream: true });
  yield decoder.decode();
}

/** Splits a stream into batches of records. The middle of an enormous record is dropped. */
export async function* records(
  chunks: AsyncIterable<string>,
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
