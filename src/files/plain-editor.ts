import { readFile, rename } from 'node:fs/promises';
import iconv from 'iconv-lite';
import type { Editor } from './editor';

/** For a host without an editor: nothing is unsaved, and nobody is seen at work. */
export const plainEditor: Editor = {
  decode: (bytes) => plainEditor.decodeAs(bytes, 'utf8'),
  decodeAs: (bytes, encoding) => Promise.resolve(iconv.decode(Buffer.from(bytes), encoding)),
  encode: (text, encoding) => Promise.resolve(iconv.encode(text, encoding)),
  getEncoding: (path) =>
    readFile(path).then(
      () => 'utf8',
      () => 'utf8',
    ),
  defaultEncoding: () => 'utf8',
  unsavedFiles: () => [],
  unsavedText: () => undefined,
  editUnsaved: () => Promise.resolve(false),
  save: () => Promise.resolve(true),
  defaultEol: () => undefined,
  isReadOnly: () => false,
  guardTyping: (_real, write) => write(),
  move: rename,
  watchFollowUps: () => ({
    finish: () => Promise.resolve([]),
    waitForLate: () => Promise.resolve([]),
    dispose: () => undefined,
  }),
  watchUser: () => () => undefined,
};
