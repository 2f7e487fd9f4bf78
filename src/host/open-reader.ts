import * as vscode from 'vscode';
import type { Editor } from '../workspace/editor';
import { createReader, DEFAULT_SECRET_FILES } from '../workspace/reader';
import type { Reader } from '../workspace/workspace';
import { createEditor } from './editor-text';
import { findRipgrep } from './find-ripgrep';
import { createLanguageService } from './language-service';

let ripgrep: Promise<string | undefined> | undefined;

/** For the folders and settings as they are now. It is cheap, so open one for each run. */
export function openReader(): { reader: Reader; editor: Editor } {
  const editor = createEditor();
  const folders = (vscode.workspace.workspaceFolders ?? []).filter(
    ({ uri }) => uri.scheme === 'file',
  );
  const reader = createReader({
    roots: folders.map(({ name, uri }) => ({ name, path: uri.fsPath })),
    editor,
    language: createLanguageService(editor),
    secretFiles: vscode.workspace
      .getConfiguration('loupe')
      .get('secretFiles', DEFAULT_SECRET_FILES),
    ripgrep: () => (ripgrep ??= findRipgrep(vscode.env.appRoot)),
  });
  return { reader, editor };
}
