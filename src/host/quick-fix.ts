import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';

export function registerQuickFix(): vscode.Disposable {
  const kind = vscode.CodeActionKind.QuickFix;
  const provider: vscode.CodeActionProvider = {
    provideCodeActions({ uri }, _range, { diagnostics }) {
      const [first, ...others] = diagnostics;
      if (!first) return [];
      const range = others.reduce((all, each) => all.union(each.range), first.range);
      const title = l10n.t('Fix with Loupe');
      const command = { title, command: 'loupe.fix', arguments: [uri, range] };
      return [{ title, kind, command, diagnostics: [...diagnostics] }];
    },
  };
  return vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, provider, {
    providedCodeActionKinds: [kind],
  });
}
