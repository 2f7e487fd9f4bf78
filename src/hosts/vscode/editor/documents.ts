import { readFileSync, realpathSync, statSync } from 'node:fs';
import * as vscode from 'vscode';
import { findHunks } from '../../../changes/line-diff';
import { attempt } from '../../../common/attempt';
import { linesWithEnds } from '../../../files/lines';
import { MAX_FILE_BYTES } from '../../../files/types';

/** The open document, shown or not. Opens nothing. */
export function findOpenDocument(path: string): vscode.TextDocument | undefined {
  const { fsPath } = vscode.Uri.file(path);
  return vscode.workspace.textDocuments.find(
    ({ uri }) => uri.scheme === 'file' && uri.fsPath === fsPath,
  );
}

export function findTabs(uri: vscode.Uri): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter(({ input }) => input instanceof vscode.TabInputText && isSame(input.uri, uri));
}

export function isSame(a: vscode.Uri, b: vscode.Uri): boolean {
  return a.toString() === b.toString();
}

/** A document has one kind of line end, whatever the file has. */
export function matchLineEnds(document: vscode.TextDocument, text: string): string {
  return text.replace(/\r\n|\r|\n/g, document.eol === vscode.EndOfLine.CRLF ? '\r\n' : '\n');
}

export function getRealPath({ fsPath }: vscode.Uri): string {
  try {
    return realpathSync.native(fsPath);
  } catch {
    // The file was deleted while it was open.
    return fsPath;
  }
}

/** Touches only the lines that differ, which leaves the user's cursor and folds where they are. */
export function replaceText(document: vscode.TextDocument, text: string): Thenable<boolean> {
  const lines = linesWithEnds(matchLineEnds(document, text));
  const edit = new vscode.WorkspaceEdit();
  for (const hunk of findHunks(linesWithEnds(document.getText()), lines)) {
    const range = document.validateRange(new vscode.Range(hunk.start, 0, hunk.end, 0));
    edit.replace(document.uri, range, lines.slice(hunk.newStart, hunk.newEnd).join(''));
  }
  return vscode.workspace.applyEdit(edit);
}

export function readSmallFile(path: string): Uint8Array | undefined {
  return attempt(() => (statSync(path).size > MAX_FILE_BYTES ? undefined : readFileSync(path)));
}
