import picomatch from 'picomatch';
import * as vscode from 'vscode';
import type { Editor } from '../../../files/editor';
import { watchFollowUps } from '../review/follow-ups';
import { guardTyping } from '../review/guard-typing';
import { getRealPath, replaceText } from './documents';
import { defaultEncoding, getEncoding } from './file-settings';
import { move, watchUser } from './moves';

export function createEditor(): Editor {
  const { workspace, Uri } = vscode;
  return {
    getEncoding,
    defaultEncoding,
    unsavedFiles: () => [...listUnsaved().keys()],
    unsavedText(real) {
      const document = listUnsaved().get(real);
      return document && ('getText' in document ? document.getText() : serializeNotebook(document));
    },
    async editUnsaved(real, before, after) {
      const document = listUnsaved().get(real);
      if (document && !('getText' in document)) {
        const name = workspace.asRelativePath(document.uri);
        throw new Error(`The notebook ${name} has unsaved changes. It must be saved first.`);
      }
      if (document?.getText() !== before) return false;
      return replaceText(document, after);
    },
    defaultEol(path) {
      const eol = workspace.getConfiguration('files', Uri.file(path)).get<string>('eol');
      return eol === '\n' || eol === '\r\n' ? eol : undefined;
    },
    isReadOnly: (path) => isListed('readonlyInclude', path) && !isListed('readonlyExclude', path),
    guardTyping,
    move,
    watchFollowUps,
    watchUser,
    save: async (real) => (await listUnsaved().get(real)?.save()) ?? true,
  };
}

/** As in the editor, a glob is relative to the workspace folder unless it is absolute. */
function isListed(setting: string, path: string): boolean {
  const uri = vscode.Uri.file(path);
  const globs = vscode.workspace.getConfiguration('files', uri).get<object>(setting) ?? {};
  const patterns = Object.entries(globs).flatMap(([glob, isOn]) => (isOn && glob ? glob : []));
  const names = [vscode.workspace.asRelativePath(uri, false), path.replaceAll('\\', '/')];
  return names.some((name) => picomatch.isMatch(name, patterns, { dot: true }));
}

/** By real path, since a file may have been opened through a link. */
function listUnsaved(): Map<string, vscode.TextDocument | vscode.NotebookDocument> {
  const { textDocuments, notebookDocuments } = vscode.workspace;
  const documents = [...textDocuments, ...notebookDocuments].filter(
    ({ isDirty, uri }) => isDirty && uri.scheme === 'file',
  );
  return new Map(documents.map((document) => [getRealPath(document.uri), document]));
}

/** The editor offers an unsaved notebook's cells but not its file, so this is for reading only. */
function serializeNotebook(notebook: vscode.NotebookDocument): string {
  const cells = notebook.getCells().map(({ kind, document }) => ({
    cell_type: kind === vscode.NotebookCellKind.Code ? 'code' : 'markdown',
    source: document.getText().split(/(?<=\n)/),
  }));
  return JSON.stringify({ cells }, undefined, 1);
}
