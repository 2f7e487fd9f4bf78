import * as vscode from 'vscode';
import type { Files } from '../workspace/file-writer';
import { createReader } from '../workspace/reader';
import { createEditor } from './editor-text';
import { findRipgrep } from './find-ripgrep';
import { createLanguageService } from './language-service';
import { secretFiles } from './settings';

let ripgrep: Promise<string | undefined> | undefined;

/** For the folders and settings as they are now. It is cheap, so open one for each run. */
export function openReader(): Files {
  const editor = createEditor();
  const folders = (vscode.workspace.workspaceFolders ?? []).filter(
    ({ uri }) => uri.scheme === 'file',
  );
  const reader = createReader({
    roots: folders.map(({ name, uri }) => ({ name, path: uri.fsPath })),
    editor,
    language: createLanguageService(editor),
    secretFiles: secretFiles(),
    ripgrep: () => (ripgrep ??= findRipgrep(vscode.env.appRoot)),
  });
  return { reader, editor };
}
