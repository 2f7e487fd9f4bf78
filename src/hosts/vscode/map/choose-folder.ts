import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';

/** The folder that a command was given, or else the one that the user picks. */
export async function chooseFolder(
  given: unknown,
  placeHolder: string,
): Promise<vscode.Uri | undefined> {
  if (given instanceof vscode.Uri) return given;
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (!folders.length) throw new Error(l10n.t('Open a folder first.'));
  const choice = await vscode.window.showQuickPick<vscode.QuickPickItem & { uri?: vscode.Uri }>(
    [
      ...folders.map(({ name, uri }) => ({ label: name, description: uri.fsPath, uri })),
      { label: l10n.t('A subfolder…') },
    ],
    { placeHolder },
  );
  if (!choice || choice.uri) return choice?.uri;
  const options = { canSelectFolders: true, canSelectFiles: false, defaultUri: folders[0]?.uri };
  return (await vscode.window.showOpenDialog(options))?.[0];
}
