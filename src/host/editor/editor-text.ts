import { realpathSync } from 'node:fs';
import * as vscode from 'vscode';
import { findHunks } from '../../changes/line-diff';
import { within } from '../../common/within';
import type { Editor } from '../../files/editor';
import { linesWithEnds } from '../../files/lines';
import { findOpenDocument, findTabs, matchLineEnds } from './documents';

/** The editor never loads a file that it does not watch. */
const RELOAD_MS = 1_000;

export function createEditor(): Editor {
  const { workspace, Uri } = vscode;
  const defaultEncoding = (path: string) =>
    workspace.getConfiguration('files', Uri.file(path)).get('encoding', 'utf8');
  return {
    async decode(bytes, path) {
      // In a tab, the user may have chosen an encoding that no setting tells of.
      const uri = Uri.file(path);
      const shown = findTabs(uri).length > 0 ? findOpenDocument(path) : undefined;
      return shown
        ? workspace.decode(bytes, { encoding: shown.encoding })
        : workspace.decode(bytes, { uri });
    },
    getEncoding: async (path) =>
      workspace.openTextDocument(Uri.file(path)).then(
        ({ encoding }) => encoding,
        () => defaultEncoding(path),
      ),
    defaultEncoding,
    encode: async (text, encoding) => workspace.encode(text, { encoding }),
    decodeAs: async (bytes, encoding) => workspace.decode(bytes, { encoding }),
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
      return workspace.applyEdit(createEdit(document, matchLineEnds(document, after)));
    },
    typedDuring,
    save: async (real) => (await listUnsaved().get(real)?.save()) ?? true,
  };
}

async function typedDuring(
  real: string,
  text: string,
  write: () => Promise<void>,
): Promise<boolean> {
  const document = vscode.window.activeTextEditor?.document;
  const isShown = document?.uri.scheme === 'file' && getRealPath(document.uri) === real;
  if (!isShown) return write().then(() => false);
  let listener: vscode.Disposable | undefined;
  const typedFirst = new Promise<boolean>((resolve) => {
    const look = () => {
      if (document.getText() === matchLineEnds(document, text)) resolve(false);
      else if (document.isDirty) resolve(true);
    };
    listener = vscode.workspace.onDidChangeTextDocument(
      (event) => event.document === document && look(),
    );
    look();
  });
  try {
    await write();
    return (await within(RELOAD_MS, typedFirst)) ?? false;
  } finally {
    listener?.dispose();
  }
}

/** By real path, since a file may have been opened through a link. */
function listUnsaved(): Map<string, vscode.TextDocument | vscode.NotebookDocument> {
  const { textDocuments, notebookDocuments } = vscode.workspace;
  const documents = [...textDocuments, ...notebookDocuments].filter(
    ({ isDirty, uri }) => isDirty && uri.scheme === 'file',
  );
  return new Map(documents.map((document) => [getRealPath(document.uri), document]));
}

function getRealPath({ fsPath }: vscode.Uri): string {
  try {
    return realpathSync.native(fsPath);
  } catch {
    // The file was deleted while it was open.
    return fsPath;
  }
}

/** The editor offers an unsaved notebook's cells but not its file, so this is for reading only. */
function serializeNotebook(notebook: vscode.NotebookDocument): string {
  const cells = notebook.getCells().map(({ kind, document }) => ({
    cell_type: kind === vscode.NotebookCellKind.Code ? 'code' : 'markdown',
    source: document.getText().split(/(?<=\n)/),
  }));
  return JSON.stringify({ cells }, undefined, 1);
}

/** Touches only the lines that differ, which leaves the user's cursor and folds where they are. */
function createEdit(document: vscode.TextDocument, after: string): vscode.WorkspaceEdit {
  const lines = linesWithEnds(after);
  const edit = new vscode.WorkspaceEdit();
  for (const hunk of findHunks(linesWithEnds(document.getText()), lines)) {
    const range = document.validateRange(new vscode.Range(hunk.start, 0, hunk.end, 0));
    edit.replace(document.uri, range, lines.slice(hunk.newStart, hunk.newEnd).join(''));
  }
  return edit;
}
