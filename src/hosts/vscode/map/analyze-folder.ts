import { basename } from 'node:path';
import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { prepareAnalysis } from '../../../agents/analysis';
import type { MapOptions } from '../../../map/types';
import { registerCommands } from '../commands/register';
import { openFiles } from '../editor/open-files';
import type { ActiveConversation } from '../panel/active-conversation';
import type { View } from '../panel/view';
import type { WindowServices } from '../window-services';
import { chooseFolder } from './choose-folder';

type Services = Pick<WindowServices, 'conversations' | 'models'>;

export function registerAnalyzeFolder(
  active: ActiveConversation,
  view: View,
  services: Services,
): vscode.Disposable {
  return registerCommands({
    async analyzeFolder(given?: unknown) {
      const uri = await chooseFolder(given, l10n.t('Choose the folder to analyze'));
      if (uri) await analyzeFolder(active, view, services, uri);
    },
  });
}

/** Draws the map, which needs no model, then starts a read-only conversation with it. */
async function analyzeFolder(
  active: ActiveConversation,
  view: View,
  { conversations, models }: Services,
  uri: vscode.Uri,
): Promise<void> {
  const { reader } = openFiles();
  const place = await reader.resolve(uri.fsPath);
  const { contextWindow } = models.abilities();
  void view.reveal();
  const analysis = await withProgress(l10n.t('Mapping {0}', basename(place.path)), (options) =>
    prepareAnalysis(reader, place, { contextWindow, ...options }),
  );
  if (!analysis) return;

  const { entry, request } = analysis;
  const conversation = conversations.open();
  conversation.choose('ask');
  conversation.log.append({ type: 'title', title: l10n.t('Analysis of {0}', entry.map.name) });
  conversation.log.append({ type: 'map', ...entry });
  void conversation.send(request);
  active.switchTo(conversation);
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
      const result = await work({ signal, onProgress });
      return signal.aborted ? undefined : result;
    } catch (error) {
      if (signal.aborted) return undefined;
      throw error;
    }
  });
}
