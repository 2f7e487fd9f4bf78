import * as vscode from 'vscode';
import type { UserListener } from '../../../files/editor';
import { getRealPath, readSmallFile } from './documents';

/** The targets of the moves that Loupe is making, by the editor's paths. */
const ownMoves = new Set<string>();

export function isOwnMove(to: vscode.Uri): boolean {
  return ownMoves.has(to.fsPath);
}

export async function move(from: string, to: string, isQuiet = false): Promise<void> {
  const target = vscode.Uri.file(to);
  if (isQuiet) return vscode.workspace.fs.rename(vscode.Uri.file(from), target);
  const edit = new vscode.WorkspaceEdit();
  edit.renameFile(vscode.Uri.file(from), target);
  ownMoves.add(target.fsPath);
  try {
    if (!(await vscode.workspace.applyEdit(edit)))
      throw new Error(`The editor could not move ${from}.`);
  } finally {
    ownMoves.delete(target.fsPath);
  }
}

export function watchUser(listener: UserListener): () => void {
  const { workspace } = vscode;
  const saving = new Map<string, (after: Uint8Array | undefined) => void>();
  const willSave = ({ uri }: { uri: vscode.Uri }) => {
    if (uri.scheme !== 'file') return;
    saving.set(uri.fsPath, listener.onSave(getRealPath(uri), readSmallFile(uri.fsPath)));
  };
  const didSave = ({ uri }: { uri: vscode.Uri }) =>
    saving.get(uri.fsPath)?.(readSmallFile(uri.fsPath));
  const report = (uris: readonly vscode.Uri[]) =>
    uris.forEach((uri) => listener.onFileOperation(getRealPath(uri)));
  const listeners = vscode.Disposable.from(
    workspace.onWillSaveTextDocument(({ document }) => willSave(document)),
    workspace.onDidSaveTextDocument(didSave),
    workspace.onWillSaveNotebookDocument(({ notebook }) => willSave(notebook)),
    workspace.onDidSaveNotebookDocument(didSave),
    workspace.onDidCreateFiles(({ files }) => report(files)),
    workspace.onWillDeleteFiles(({ files }) => report(files)),
    workspace.onWillRenameFiles(({ files }) => report(files.map(({ oldUri }) => oldUri))),
    workspace.onDidRenameFiles(({ files }) => report(files.map(({ newUri }) => newUri))),
  );
  return () => void listeners.dispose();
}
