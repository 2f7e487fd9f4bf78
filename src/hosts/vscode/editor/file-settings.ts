import * as vscode from 'vscode';

/** Whether the editor may read some file below `path` in another encoding than `files.encoding`. */
export function mixesEncodings(path: string): boolean {
  const settings = vscode.workspace.getConfiguration('files', vscode.Uri.file(path));
  const usual = settings.get('encoding', 'utf8');
  return (
    settings.get('autoGuessEncoding', false) ||
    ['encoding', 'autoGuessEncoding'].some((key) => settings.inspect(key)?.languageIds?.length) ||
    vscode.workspace.textDocuments.some(
      ({ uri, encoding }) => uri.scheme === 'file' && encoding !== usual,
    )
  );
}
