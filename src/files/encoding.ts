import { isAscii } from 'node:buffer';
import iconv from 'iconv-lite';
import type { Editor } from './editor';

// Encodings go by VS Code's names. Those are iconv-lite's too, but for `utf8bom`.
const BOMS = { utf8bom: 'efbbbf', utf16le: 'fffe', utf16be: 'feff' };
const withoutBom = (encoding: string) => (encoding === 'utf8bom' ? 'utf8' : encoding);

/** The encoding that the BOM names, if the bytes start with one. */
export function readBom(bytes: Uint8Array): string | undefined {
  const start = Buffer.from(bytes.subarray(0, 3)).toString('hex');
  return Object.entries(BOMS).find(([, bom]) => start.startsWith(bom))?.[0];
}

/** As in VS Code, the bytes decide whether there is a BOM, whatever the host says. */
export function resolveEncoding(bytes: Uint8Array, fromHost: string): string {
  return readBom(bytes) ?? withoutBom(fromHost);
}

/** A BOM wins over `encoding`, and is dropped. Invalid bytes become U+FFFD. */
export function decode(bytes: Uint8Array, encoding: string): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return iconv.decode(buffer, withoutBom(resolveEncoding(bytes, encoding)));
}

/** To learn an encoding the host may have to open the file, which is not needed for ASCII. */
export async function decodeFile(editor: Editor, path: string, bytes: Uint8Array): Promise<string> {
  const encoding = isAscii(bytes) ? editor.defaultEncoding(path) : await editor.getEncoding(path);
  return decode(bytes, encoding);
}

export async function* decodeStream(
  chunks: AsyncIterable<Buffer>,
  encoding: string,
): AsyncGenerator<string> {
  const decoder = iconv.getDecoder(withoutBom(encoding));
  for await (const chunk of chunks) yield decoder.write(chunk);
  yield decoder.end() ?? '';
}

/** Characters that the encoding lacks become `?`, so check by decoding. */
export function encode(text: string, encoding: string): Uint8Array {
  return iconv.encode(text, withoutBom(encoding), { addBOM: encoding in BOMS });
}

export function isEncoding(name: string): boolean {
  return iconv.encodingExists(withoutBom(name));
}
