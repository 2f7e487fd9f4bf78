import * as vscode from 'vscode';
import { isEncoding } from '../../../files/encoding';
import { findOpenDocument, findTabs } from './documents';

export function defaultEncoding(path: string): string {
  return readEncodingSetting(vscode.Uri.file(path));
}

export async function getEncoding(path: string): Promise<string> {
  const uri = vscode.Uri.file(path);
  // In a tab, the user may have chosen an encoding that no setting tells of.
  const shown = findTabs(uri).length > 0 ? findOpenDocument(path) : undefined;
  if (shown) return shown.encoding;
  if (!dependsOnFile(uri)) return readEncodingSetting(uri);
  // Only a document tells of a file's language, and of what the editor guesses for it.
  const document = await vscode.workspace.openTextDocument(uri).then(undefined, () => undefined);
  const isGuessed = document && getSettings(document).get('autoGuessEncoding', false);
  return isGuessed ? document.encoding : readEncodingSetting(document ?? uri);
}

/** Whether the editor may read some file below `path` in another encoding than `files.encoding`. */
export function mixesEncodings(path: string): boolean {
  const usual = defaultEncoding(path);
  return (
    dependsOnFile(vscode.Uri.file(path)) ||
    vscode.workspace.textDocuments.some(
      ({ uri, encoding }) => uri.scheme === 'file' && encoding !== usual,
    )
  );
}

/** Whether encodings are guessed there, or set for some language. */
function dependsOnFile(uri: vscode.Uri): boolean {
  const settings = getSettings(uri);
  return (
    settings.get('autoGuessEncoding', false) ||
    ['encoding', 'autoGuessEncoding'].some((key) => settings.inspect(key)?.languageIds?.length)
  );
}

/** The editor too takes a name that it does not know for UTF-8. */
function readEncodingSetting(scope: vscode.ConfigurationScope): string {
  const name = getSettings(scope).get('encoding', 'utf8');
  return isEncoding(name) ? name : 'utf8';
}

function getSettings(scope: vscode.ConfigurationScope): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration('files', scope);
}
