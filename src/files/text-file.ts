import { open, readFile, stat } from 'node:fs/promises';
import { unlessMissing } from '../common/missing';
import type { Editor } from './editor';
import { decodeFile, decodeStream, resolveEncoding } from './encoding';
import { toLf } from './lines';
import { describeCells, isNotebook, parseCells } from './notebook';
import type { Place } from './paths';
import { BinaryFile, isBinary, readHead, streamBytes } from './text-stream';
import { MAX_FILE_BYTES, type Reader } from './types';

export async function peek(editor: Editor, place: Place): ReturnType<Reader['peek']> {
  const { real, path, shown } = place;
  const stats = await stat(real).catch(unlessMissing);
  if (!stats && editor.unsavedText(real) === undefined) return undefined;
  if (stats?.isDirectory()) throw new Error(`${shown} is a folder. Use list_directory.`);
  if (stats && !stats.isFile()) throw new Error(`${shown} is a pipe, socket or device.`);
  if (stats && stats.size > MAX_FILE_BYTES) {
    const limit = `${MAX_FILE_BYTES / 2 ** 20} MB`;
    throw new Error(`${shown} is larger than ${limit}: it can be read in pages, but not edited.`);
  }
  const bytes = stats ? await readFile(real) : new Uint8Array();
  const unsaved = editor.unsavedText(real);
  if (unsaved !== undefined) return { text: unsaved, unsaved: true, bytes };
  if (isBinary(bytes, editor.defaultEncoding(path))) throw new BinaryFile(place, bytes.length);
  const saved = await decodeFile(editor, path, bytes);
  const typed = editor.unsavedText(real);
  return { text: typed ?? saved, unsaved: typed !== undefined, bytes };
}

/** What `read_file` numbers and `search` matches: for a notebook its cells, and never a BOM. */
export function toShownText({ shown }: Place, text: string): string {
  const cells = isNotebook(shown) ? parseCells(text) : undefined;
  return cells ? describeCells(cells) : text.replace(/^\uFEFF+/, '');
}

/** The shown text of a file of any size, in pieces, with LF for line ends. None if it is binary. */
export async function openShownText(
  editor: Editor,
  place: Place,
  signal: AbortSignal,
): Promise<Iterable<string> | AsyncIterable<string>> {
  const toPieces = (text?: string) => (text ? [toLf(toShownText(place, text))] : []);
  const unsaved = editor.unsavedText(place.real);
  if (unsaved !== undefined) return toPieces(unsaved);
  const stats = await stat(place.real);
  if (!stats.isFile()) return [];
  const usual = editor.defaultEncoding(place.path);
  if (stats.size > MAX_FILE_BYTES) return streamText(place, usual, signal);
  const bytes = await readFile(place.real);
  if (isBinary(bytes, usual)) return [];
  return toPieces(await decodeFile(editor, place.path, bytes));
}

async function* streamText(place: Place, usual: string, signal: AbortSignal) {
  const file = await open(place.real);
  try {
    const head = await readHead(file);
    if (isBinary(head, usual)) return;
    const pieces = decodeStream(streamBytes(file, 0, signal), resolveEncoding(head, usual));
    let endedInCr = false;
    for await (const piece of pieces) {
      yield toLf(endedInCr ? piece.replace(/^\n/, '') : piece);
      endedInCr = piece.endsWith('\r');
    }
  } finally {
    await file.close();
  }
}
