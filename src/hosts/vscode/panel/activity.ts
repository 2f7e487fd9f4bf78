import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Project } from '../../../app/project';
import { endedEarly } from '../../../protocol';
import { withErrorsShown } from '../commands/register';
import { listen } from '../listen';
import type { ActiveConversation } from './active-conversation';
import { View } from './view';

/** Shows runs and waiting decisions that the panel does not, so that neither goes unseen. */
export function showActivity(
  project: Project,
  active: ActiveConversation,
  view: View,
): vscode.Disposable {
  let item: vscode.StatusBarItem | undefined;
  const update = () => {
    const waiting = project.conversations.waiting.length;
    view.badge = { value: waiting, tooltip: l10n.t('Loupe is waiting for your decision') };
    const unseen = project.conversations.running.some(
      (each) => !view.visible || each !== active.current,
    );
    if (!unseen) return item?.hide();
    item ??= vscode.window.createStatusBarItem('run', vscode.StatusBarAlignment.Right);
    item.name = 'Loupe';
    if (waiting) {
      item.text = `$(bell-dot) ${l10n.t('Loupe is waiting for your decision')}`;
      item.tooltip = l10n.t('Open Loupe');
      item.command = `${View.id}.focus`;
    } else {
      item.text = `$(loading~spin) ${l10n.t('Loupe is working: Stop')}`;
      item.tooltip = project.conversations.running.map(({ state }) => state.title).join('\n');
      item.command = 'loupe.stop';
    }
    item.show();
  };
  return vscode.Disposable.from(
    active.onDidChange(update),
    active.onDidSwitch(update),
    listen(project, 'change', update),
    view.onDidChangeVisibility(update),
    {
      dispose: () => item?.dispose(),
    },
  );
}

/** Tells of a run that ends out of sight with its work undone. */
export function reportUnseenEndings(
  project: Project,
  active: ActiveConversation,
  view: View,
): void {
  const report = async (id: string) => {
    // Fixed words, since a notification would turn a server's text into links.
    const message = l10n.t('A run of Loupe ended before its work was done.');
    if (!(await vscode.window.showWarningMessage(message, l10n.t('Open Loupe')))) return;
    active.open(id);
    await view.reveal();
  };
  project.conversations.on('opened', (conversation) => {
    conversation.on('update', (update) => {
      if (!('entry' in update) || update.entry.type !== 'end' || update.entry.thread) return;
      // Another window, or the extension that started the run, reports its own.
      if (!endedEarly(update.entry) || !conversation.running || !active.hasShown(conversation))
        return;
      if (!view.visible || conversation !== active.current)
        void withErrorsShown(report)(conversation.log.id);
    });
  });
}
