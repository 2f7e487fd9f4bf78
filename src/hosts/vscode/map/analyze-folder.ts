import { basename } from 'node:path';
import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Project } from '../../../app/project';
import { analyzeFolder } from '../../../app/messages/ready-made';
import type { MapOptions } from '../../../map/types';
import { registerCommands } from '../commands/register';
import type { ActiveConversation } from '../panel/active-conversation';
import type { View } from '../panel/view';
import { chooseFolder } from './choose-folder';

export function registerAnalyzeFolder(
  project: Project,
  active: ActiveConversation,
  view: View,
): vscode.Disposable {
  return registerCommands({
    async analyzeFolder(given?: unknown) {
      const uri = await chooseFolder(given, l10n.t('Choose the folder to analyze'));
      if (!uri) return;
      const folder = await project.files().reader.resolve(uri.fsPath);
      void view.reveal();
      const title = l10n.t('Mapping {0}', basename(folder.path));
      const started = await withProgress(title, (options) =>
        analyzeFolder(project, folder, options),
      );
      if (started) active.switchTo(started.conversation);
    },
  });
}

/** Undefined if the user cancels. */
function withProgress<T>(
  title: string,
  work: (options: MapOptions) => Promise<T>,
): Thenable<T | undefined> {
  const location = vscode.ProgressLocation.Notification;
  return vscode.window.withProgress({ location, title, cancellable: true }, async (bar, token) => {
    const controller = new AbortController();
    const { signal } = controller;
    token.onCancellationRequested(() => controller.abort());
    let reported = 0;
    const onProgress = (done: number, total: number) => {
      const percent = (100 * done) / (total || 1);
      const message = l10n.t('{0} of {1} files', done, total);
      bar.report({ message, increment: percent - reported });
      reported = percent;
    };
    try {
      return await work({ signal, onProgress });
    } catch (error) {
      if (signal.aborted) return undefined;
      throw error;
    }
  });
}
