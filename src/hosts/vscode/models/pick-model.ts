import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';

/** Typing only filters the list. An id that is not listed takes a second, deliberate step. */
export async function pickModel(ids: string[]): Promise<string | undefined> {
  if (ids.length === 0) return askId(l10n.t('No models are listed. Type the id of one.'));
  const other = { label: l10n.t('Enter another id…'), alwaysShow: true };
  const picker = vscode.window.createQuickPick();
  picker.title = l10n.t('Select Model');
  picker.placeholder = l10n.t('Choose a model');
  picker.ignoreFocusOut = true;
  picker.items = [...ids.map((label) => ({ label })), other];
  const { item, typed } = await new Promise<{ item?: vscode.QuickPickItem; typed?: string }>(
    (resolve) => {
      picker.onDidAccept(() => {
        const [item] = picker.selectedItems;
        if (item) resolve({ item, typed: picker.value });
      });
      picker.onDidHide(() => resolve({}));
      picker.show();
    },
  ).finally(() => picker.dispose());
  if (item !== other) return item?.label;
  return askId(l10n.t('The server does not list this id. Press Enter to use it anyway.'), typed);
}

export function askDeployment(): Promise<string | undefined> {
  return askId(l10n.t('The name of your deployment, as the Azure portal shows it.'));
}

async function askId(prompt: string, value?: string): Promise<string | undefined> {
  const options = { title: l10n.t('Select Model'), prompt, value, ignoreFocusOut: true };
  return (await vscode.window.showInputBox(options))?.trim();
}
