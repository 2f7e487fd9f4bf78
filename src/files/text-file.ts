import { isAscii, isUtf8 } from 'node:buffer';
import { open, readFile, stat } from 'node:fs/promises';
import { unlessMissing } from '../common/missing';
import type { Editor } from './editor';
import { toLf } from './lines';
import { describeCells, isNotebook, parseCells } from './notebook';
import type { Place } from './paths';
import {
  BinaryFile,
  decodeBytes,
  decoded,
  detectEncoding,
  isBinary,
  readHead,
  streamBytes,
} from './text-stream';
import { MAX_FILE_BYTES, type Reader } from './types';

/** How the files of a folder are decoded. */
export interface Decoding {
  /** The standard name of `files.encoding`. */
  usual: string;
  /** Whether the editor may decode a file that has no BOM in another way. */
  varies: boolean;
}

export async function peek(
  editor: Editor,
  place: Place,
  usual: string,
): ReturnType<Reader['peek']> {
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
  const saved = isBinary(bytes, usual) ? undefined : await decode(editor, bytes, path);
  if (saved === undefined) throw new BinaryFile(place, bytes.length);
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
  { usual, varies }: Decoding,
  signal: AbortSignal,
): Promise<Iterable<string> | AsyncIterable<string>> {
  const toPieces = (text?: string) => (text ? [toLf(toShownText(place, text))] : []);
  const unsaved = editor.unsavedText(place.real);
  if (unsaved !== undefined) return toPieces(unsaved);
  const stats = await stat(place.real);
  if (!stats.isFile()) return [];
  if (stats.size > MAX_FILE_BYTES) return streamText(place, usual, signal);
  const bytes = await readFile(place.real);
  if (isBinary(bytes, usual)) return [];
  // Asking the editor is a round trip to the window, so it is spared where the answer is certain.
  const isCertain = usual === 'utf-8' && (varies ? isAscii(bytes) : isUtf8(bytes));
  return toPieces(isCertain ? decodeBytes(bytes, usual) : await decode(editor, bytes, place.path));
}

/** Undefined for what the editor will not open as text. */
function decode(editor: Editor, bytes: Uint8Array, path: string): Promise<string | undefined> {
  return editor.decode(bytes, path).catch(() => undefined);
}

async function* streamText(place: Place, usual: string, signal: AbortSignal) {
  const file = await open(place.real);
  try {
    const head = await readHead(file);
    if (isBinary(head, usual)) return;
    let endedInCr = false;
    for await (const piece of decoded(streamBytes(file, 0, signal), detectEncoding(head, usual))) {
      yield toLf(endedInCr ? piece.replace(/^\n/, '') : piece);
      endedInCr = piece.endsWith('\r');
    }
  } finally {
    await file.close();
  }
}
