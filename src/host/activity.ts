import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat } from './panel/chat';
import { View } from './panel/view';

/** Shows runs and waiting decisions that the panel does not, so that neither goes unseen. */
export function showActivity(chat: Chat): vscode.Disposable {
  const { services, view } = chat;
  let item: vscode.StatusBarItem | undefined;
  const update = () => {
    const waiting = services.questions.waiting.length;
    view.badge = { value: waiting, tooltip: l10n.t('Loupe is waiting for your decision') };
    const unseen = services.shelf.running.some((each) => !view.visible || each !== chat.current);
    if (!unseen) return item?.hide();
    item ??= vscode.window.createStatusBarItem('run', vscode.StatusBarAlignment.Right);
    item.name = 'Loupe';
    if (waiting) {
      item.text = `$(bell-dot) ${l10n.t('Loupe is waiting for your decision')}`;
      item.tooltip = l10n.t('Open Loupe');
      item.command = `${View.id}.focus`;
    } else {
      item.text = `$(loading~spin) ${l10n.t('Loupe is working: Stop')}`;
      item.tooltip = services.shelf.running.map(({ state }) => state.title).join('\n');
      item.command = 'loupe.stop';
    }
    item.show();
  };
  return vscode.Disposable.from(chat.onDidChange(update), view.onDidChangeVisibility(update), {
    dispose: () => item?.dispose(),
  });
}
