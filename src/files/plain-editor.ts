import { rename } from 'node:fs/promises';
import type { Editor } from './editor';

/** For a host without an editor: nothing is unsaved, and nobody is seen at work. */
export const plainEditor: Editor = {
  getEncoding: () => Promise.resolve('utf8'),
  defaultEncoding: () => 'utf8',
  unsavedFiles: () => [],
  unsavedText: () => undefined,
  editUnsaved: () => Promise.resolve(false),
  save: () => Promise.resolve(true),
  defaultEol: () => undefined,
  isReadOnly: () => false,
  guardTyping: (_real, write) => write(),
  move: (from, to) => rename(from, to),
  watchFollowUps: () => ({ finish: () => Promise.resolve([]), dispose: () => undefined }),
  watchUser: () => () => undefined,
};
