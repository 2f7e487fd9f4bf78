import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { HeaderSecrets } from '../../../app/headers';
import { registerCommands } from './register';

export function registerSecretCommand(headers: HeaderSecrets): vscode.Disposable {
  return registerCommands({ setSecret: () => setSecret(headers) });
}

async function setSecret(headers: HeaderSecrets): Promise<void> {
  const name = await chooseName(headers.listNames('secret'));
  if (!name) return;
  const typed = await vscode.window.showInputBox({
    title: l10n.t('Value of {0}', `\${secret:${name}}`),
    prompt: l10n.t('It is kept in secret storage. An empty value removes it.'),
    password: true,
    ignoreFocusOut: true,
  });
  if (typed !== undefined) await headers.store(name, typed.trim());
}

async function chooseName(names: string[]): Promise<string | undefined> {
  const title = l10n.t('Name of the secret');
  const used = names.map((name) => ({ label: name, name }));
  if (used.length > 0) {
    const other = { label: l10n.t('Another name…'), name: undefined };
    const picked = await vscode.window.showQuickPick([...used, other], { title });
    if (picked !== other) return picked?.name;
  }
  return vscode.window.showInputBox({
    title,
    prompt: l10n.t('A header in your settings then uses it as {0}.', '${secret:NAME}'),
    ignoreFocusOut: true,
    validateInput: (name) =>
      /^[\w.-]+$/.test(name) ? undefined : l10n.t('Use letters, digits, _, - and . only.'),
  });
}
