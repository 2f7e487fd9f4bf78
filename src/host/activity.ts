import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { endedEarly } from '../protocol';
import type { Chat } from './panel/chat';
import { View } from './panel/view';
import { reportingErrors } from './report-errors';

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

/** Tells of a run that ends out of sight with its work undone. */
export function reportUnseenEndings(chat: Chat): void {
  const { services, view } = chat;
  const report = async (id: string) => {
    // Fixed words, since a notification would turn a server's text into links.
    const message = l10n.t('A run of Loupe ended before its work was done.');
    if (!(await vscode.window.showWarningMessage(message, l10n.t('Open Loupe')))) return;
    chat.switchTo(services.shelf.open(id));
    await view.reveal();
  };
  services.shelf.on('opened', (conversation) => {
    conversation.on('update', (update) => {
      if (!('entry' in update) || update.entry.type !== 'end' || update.entry.thread) return;
      // Another window, or the extension that started the run, reports its own.
      if (!endedEarly(update.entry) || !conversation.running || !chat.hasShown(conversation))
        return;
      if (!view.visible || conversation !== chat.current)
        void reportingErrors(report)(conversation.log.id);
    });
  });
}
