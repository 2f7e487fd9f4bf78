import { rgPath } from '@vscode/ripgrep';
import { createReader } from '../../src/files/reader';
import { FakeEditor, noLanguageServers } from '../support/fake-editor';

export function filesIn(path: string) {
  const editor = new FakeEditor();
  const reader = createReader({
    roots: [{ name: 'project', path }],
    editor,
    language: noLanguageServers,
    secretFiles: [],
    ripgrep: async () => rgPath,
  });
  return { reader, editor };
}
