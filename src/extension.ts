import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Loupe } from '../api/loupe';
import { reportUnseenEndings, showActivity } from './host/activity';
import { createApi } from './host/api';
import { registerCommands } from './host/commands';
import { logRuns } from './host/output-log';
import { Chat } from './host/panel/chat';
import { View } from './host/panel/view';
import { registerQuickFix } from './host/quick-fix';
import { reportingErrors } from './host/report-errors';
import { WindowServices } from './host/window-services';

let services: WindowServices | undefined;

export function activate(context: vscode.ExtensionContext): Loupe {
  if (vscode.l10n.bundle) l10n.config({ contents: vscode.l10n.bundle });
  services = new WindowServices(context);
  const view = new View(vscode.Uri.joinPath(context.extensionUri, 'dist'));
  const chat = new Chat(services, view);
  context.subscriptions.push(
    chat,
    vscode.window.registerWebviewViewProvider(View.id, view),
    view.onMessage(reportingErrors((message) => chat.receive(message))),
    registerCommands(chat),
    registerQuickFix(),
    showActivity(chat),
    logRuns(services.shelf),
  );
  reportUnseenEndings(chat);
  return createApi(services);
}

/** The editor waits for this, so runs end in the log and no process outlives the window. */
export async function deactivate(): Promise<void> {
  await services?.dispose();
}
