import * as vscode from 'vscode';
import { createReader } from '../../../files/reader';
import type { FileAccess } from '../../../files/types';
import { secretFiles } from '../settings';
import { createEditor } from './editor-text';
import { mixesEncodings } from './file-settings';
import { findRipgrep } from './find-ripgrep';
import { createLanguageService } from './language/language-service';

let ripgrep: Promise<string | undefined> | undefined;

/** For the folders and settings as they are now. It is cheap, so open one for each run. */
export function openFiles(): FileAccess {
  const editor = createEditor();
  const folders = (vscode.workspace.workspaceFolders ?? []).filter(
    ({ uri }) => uri.scheme === 'file',
  );
  const reader = createReader({
    roots: folders.map(({ name, uri }) => ({ name, path: uri.fsPath })),
    editor,
    language: createLanguageService(editor),
    secretFiles: secretFiles(),
    mixesEncodings,
    ripgrep: () => (ripgrep ??= findRipgrep(vscode.env.appRoot)),
  });
  return { reader, editor };
}
