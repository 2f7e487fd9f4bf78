import { accessSync, constants, statSync } from 'node:fs';
import * as l10n from '@vscode/l10n';
import { decode, encode } from '../files/encoding';
import type { Place } from '../files/paths';
import { hasEarlyNul } from '../files/text-stream';
import { MAX_FILE_BYTES, type TextFile } from '../files/types';

/** The bytes of `text`. Throws, naming the cause, if writing them over `old` would lose anything. */
export function encodeExactly(
  { shown }: Place,
  old: Pick<TextFile, 'text' | 'bytes'> | undefined,
  text: string,
  encoding: string,
): Uint8Array {
  if (old && Buffer.compare(encode(old.text, encoding), old.bytes) !== 0) {
    throw new Error(
      l10n.t(
        '{0} is not valid {1}, so an edit would destroy some of its bytes. Set files.encoding to its real encoding, or turn on files.autoGuessEncoding, and reopen it.',
        shown,
        encoding,
      ),
    );
  }
  const bytes = encode(text, encoding);
  if (bytes.length > MAX_FILE_BYTES) {
    throw new Error(l10n.t('{0} would be over {1} MB.', shown, MAX_FILE_BYTES / 2 ** 20));
  }
  // With an early NUL the editor would no longer open the file.
  const readBack = hasEarlyNul(text) ? text.slice(0, text.indexOf('\0')) : decode(bytes, encoding);
  if (readBack === text) return bytes;
  let at = 0;
  while (at < text.length - 1 && text[at] === readBack[at]) at++;
  throw new Error(
    l10n.t(
      '{0} is {1} text, which cannot hold {2}. Use an escape or another character.',
      shown,
      encoding,
      JSON.stringify(String.fromCodePoint(text.codePointAt(at) ?? 0)),
    ),
  );
}

/** The mode counts even for root, whom the system lets write anything. */
export function isWritable(real: string): boolean {
  try {
    accessSync(real, constants.W_OK);
    return (statSync(real).mode & 0o222) !== 0;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ENOENT';
  }
}
