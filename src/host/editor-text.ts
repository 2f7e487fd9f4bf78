import { realpathSync } from 'node:fs';
import { diffLines } from 'diff';
import * as vscode from 'vscode';
import { within } from '../common/within';
import type { Editor } from '../workspace/editor';
import { openDocument, tabsOf, inLineEndsOf } from './documents';

/** Past this, an edit replaces the document whole instead of line by line. */
const DIFF_TIMEOUT_MS = 500;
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
      const shown = tabsOf(uri).length > 0 ? openDocument(path) : undefined;
      return shown
        ? workspace.decode(bytes, { encoding: shown.encoding })
        : workspace.decode(bytes, { uri });
    },
    encodingOf: async (path) =>
      workspace.openTextDocument(Uri.file(path)).then(
        ({ encoding }) => encoding,
        () => defaultEncoding(path),
      ),
    defaultEncoding,
    encode: async (text, encoding) => workspace.encode(text, { encoding }),
    decodeAs: async (bytes, encoding) => workspace.decode(bytes, { encoding }),
    unsavedFiles: () => [...unsaved().keys()],
    unsavedText(real) {
      const document = unsaved().get(real);
      return document && ('getText' in document ? document.getText() : notebookText(document));
    },
    async editUnsaved(real, before, after) {
      const document = unsaved().get(real);
      if (document && !('getText' in document)) {
        const name = workspace.asRelativePath(document.uri);
        throw new Error(`The notebook ${name} has unsaved changes. It must be saved first.`);
      }
      if (document?.getText() !== before) return false;
      return workspace.applyEdit(editTo(document, inLineEndsOf(document, after)));
    },
    typedDuring,
    save: async (real) => (await unsaved().get(real)?.save()) ?? true,
  };
}

async function typedDuring(
  real: string,
  text: string,
  write: () => Promise<void>,
): Promise<boolean> {
  const document = vscode.window.activeTextEditor?.document;
  const isShown = document?.uri.scheme === 'file' && realPathOf(document.uri) === real;
  if (!isShown) return write().then(() => false);
  let listener: vscode.Disposable | undefined;
  const typedFirst = new Promise<boolean>((resolve) => {
    const look = () => {
      if (document.getText() === inLineEndsOf(document, text)) resolve(false);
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
function unsaved(): Map<string, vscode.TextDocument | vscode.NotebookDocument> {
  const { textDocuments, notebookDocuments } = vscode.workspace;
  const documents = [...textDocuments, ...notebookDocuments].filter(
    ({ isDirty, uri }) => isDirty && uri.scheme === 'file',
  );
  return new Map(documents.map((document) => [realPathOf(document.uri), document]));
}

function realPathOf({ fsPath }: vscode.Uri): string {
  try {
    return realpathSync.native(fsPath);
  } catch {
    // The file was deleted while it was open.
    return fsPath;
  }
}

/** The editor offers an unsaved notebook's cells but not its file, so this is for reading only. */
function notebookText(notebook: vscode.NotebookDocument): string {
  const cells = notebook.getCells().map(({ kind, document }) => ({
    cell_type: kind === vscode.NotebookCellKind.Code ? 'code' : 'markdown',
    source: document.getText().split(/(?<=\n)/),
  }));
  return JSON.stringify({ cells }, undefined, 1);
}

/** Touches only the lines that differ, which leaves the user's cursor and folds where they are. */
function editTo(document: vscode.TextDocument, after: string): vscode.WorkspaceEdit {
  const before = document.getText();
  const edit = new vscode.WorkspaceEdit();
  const changes = diffLines(before, after, { timeout: DIFF_TIMEOUT_MS }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  let offset = 0;
  for (const { value, added, removed } of changes) {
    const start = document.positionAt(offset);
    if (added) edit.insert(document.uri, start, value);
    else offset += value.length;
    if (removed) edit.delete(document.uri, new vscode.Range(start, document.positionAt(offset)));
  }
  return edit;
}
