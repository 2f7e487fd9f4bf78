import { constants } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import * as l10n from '@vscode/l10n';
import type { Editor } from '../files/editor';
import type { Place } from '../files/paths';
import { MAX_FILE_BYTES, type TextFile } from '../files/types';

/** The bytes of `text`. Throws, naming the cause, if writing them over `old` would lose anything. */
export async function encodeExactly(
  editor: Editor,
  { shown }: Place,
  old: Pick<TextFile, 'text' | 'bytes'> | undefined,
  text: string,
  encoding: string,
): Promise<Uint8Array> {
  if (old && !(await givesBytes(editor, old, encoding))) {
    throw new Error(
      l10n.t(
        '{0} is not valid {1}, so an edit would destroy some of its bytes. Set files.encoding to its real encoding, or turn on files.autoGuessEncoding, and reopen it.',
        shown,
        encoding,
      ),
    );
  }
  const bytes = await editor.encode(text, encoding);
  if (bytes.length > MAX_FILE_BYTES) {
    throw new Error(l10n.t('{0} would be over {1} MB.', shown, MAX_FILE_BYTES / 2 ** 20));
  }
  const readBack = await editor.decodeAs(bytes, encoding).catch(() => text.split('\0')[0] ?? '');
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

export async function chooseEncoding(
  editor: Editor,
  { path }: Place,
  file: TextFile | undefined,
): Promise<string> {
  const setting = editor.defaultEncoding(path);
  if (!file || file.encoding === setting) return setting;
  // A hidden document keeps its encoding for minutes after the user has corrected the setting.
  const isStale =
    !(await givesBytes(editor, file, file.encoding)) && (await givesBytes(editor, file, setting));
  return isStale ? setting : file.encoding;
}

async function givesBytes(
  editor: Editor,
  { text, bytes }: Pick<TextFile, 'text' | 'bytes'>,
  encoding: string,
) {
  return Buffer.compare(await editor.encode(text, encoding), bytes) === 0;
}

/** The mode counts even for root, whom the system lets write anything. */
export async function isWritable(real: string): Promise<boolean> {
  try {
    await access(real, constants.W_OK);
    return ((await stat(real)).mode & 0o222) !== 0;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ENOENT';
  }
}
