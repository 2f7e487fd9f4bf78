import { readFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import type { Editor } from '../../../files/editor';
import { getLanguage } from '../../../files/file-kinds';
import { matchLineEnds } from '../documents';
import { isTypeScript, typeScriptProblems } from './typescript';
import { poll } from './waiting';

const START_MS = 6000;
const RELOAD_MS = 3000;

/** Whether each language has a server, once that has had its time to start. */
const started = new Map<string, Promise<boolean>>();

/** Opens a document without showing it. Undefined if it is not text, or is behind the disk. */
export async function currentDocument(
  editor: Editor,
  path: string,
): Promise<vscode.TextDocument | undefined> {
  try {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.file(path));
    return await poll(RELOAD_MS, async () => (await isCurrent(editor, document)) && document);
  } catch {
    return undefined;
  }
}

/** Waits for the open documents of a file's kind, which a server reads in place of the disk. */
export async function catchUp(editor: Editor, path: string): Promise<void> {
  const others = vscode.workspace.textDocuments
    .map(({ uri }) => uri)
    .filter(({ scheme, fsPath }) => scheme === 'file' && getLanguage(fsPath) === getLanguage(path));
  await Promise.all(others.map(({ fsPath }) => currentDocument(editor, fsPath)));
}

/** An open document follows a write to its file only once the editor's watcher has noticed. */
async function isCurrent(editor: Editor, document: vscode.TextDocument): Promise<boolean> {
  if (document.isDirty) return true;
  const text = await editor.decodeAs(await readFile(document.uri.fsPath), document.encoding);
  return document.getText() === matchLineEnds(document, text);
}

/** Waits for a language's server the first time it is needed, and not at all if there is none. */
export function hasServer(document: vscode.TextDocument): Promise<boolean> {
  const starting = started.get(document.languageId) ?? start(document);
  started.set(document.languageId, starting);
  return starting.then(async (has) => has || (await requestSymbols(document)) !== undefined);
}

async function start(document: vscode.TextDocument): Promise<boolean> {
  const isExpected = vscode.extensions.all.some(({ packageJSON }) =>
    (packageJSON as { activationEvents?: string[] }).activationEvents?.includes(
      `onLanguage:${document.languageId}`,
    ),
  );
  const ask = isTypeScript(document) ? typeScriptProblems : requestSymbols;
  if (isExpected) await poll<unknown>(START_MS, () => ask(document));
  return isExpected;
}

export function requestSymbols({
  uri,
}: vscode.TextDocument): Thenable<vscode.DocumentSymbol[] | undefined> {
  return vscode.commands.executeCommand('vscode.executeDocumentSymbolProvider', uri);
}
