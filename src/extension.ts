import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Loupe } from '../api/loupe';
import { createApi } from './host/api';
import { registerAttachCommands } from './host/attachments/commands';
import { EditorContext } from './host/attachments/editor-context';
import { Terminals } from './host/attachments/terminals';
import { Citations } from './host/citations/citations';
import { registerConversationCommands } from './host/commands/conversation';
import { registerFix } from './host/commands/fix';
import { withErrorsShown } from './host/commands/register';
import { registerGitReview } from './host/commands/review-git';
import { registerAnalyzeFolder } from './host/map/analyze-folder';
import { registerShowMap } from './host/map/show-map';
import { registerMcpCommands } from './host/mcp/commands';
import { registerModelCommands } from './host/models/commands';
import { logRuns } from './host/output-log';
import { ActiveConversation } from './host/panel/active-conversation';
import { reportUnseenEndings, showActivity } from './host/panel/activity';
import { handleMessage } from './host/panel/messages';
import { Presenter } from './host/panel/presenter';
import { Sender } from './host/panel/sender';
import { View } from './host/panel/view';
import { createReview, registerReview } from './host/review/register';
import { registerSecretCommand } from './host/secrets';
import { WindowServices } from './host/window-services';
import { stopWorker } from './map/worker-client';

let services: WindowServices | undefined;

export function activate(context: vscode.ExtensionContext): Loupe {
  if (vscode.l10n.bundle) l10n.config({ contents: vscode.l10n.bundle });
  services = new WindowServices(context);
  const view = new View(vscode.Uri.joinPath(context.extensionUri, 'dist'));
  const active = new ActiveConversation(services.conversations);
  const review = createReview(active, services, () => void view.reveal(true));
  const surroundings = { editor: new EditorContext(), terminals: new Terminals(services.shell) };
  const presenter = new Presenter(active, view, services, review, surroundings);
  const sender = new Sender(active, view, services, review, surroundings);
  const citations = new Citations(active, view);
  const panel = { citations, active, view, presenter, sender, review, services, surroundings };
  context.subscriptions.push(
    active,
    presenter,
    citations,
    surroundings.editor,
    surroundings.terminals,
    vscode.window.registerWebviewViewProvider(View.id, view),
    view.onMessage(withErrorsShown((message) => handleMessage(panel, message))),
    registerConversationCommands(active, view, services),
    registerAttachCommands(view, surroundings.terminals),
    registerGitReview(active, view, services),
    registerSecretCommand(context.secrets),
    registerMcpCommands(services.mcp, context.extension.id),
    registerModelCommands(services.models, () => active.agent?.profile),
    registerAnalyzeFolder(active, view, services),
    registerShowMap(context.extensionUri),
    registerReview(review, active, services),
    registerFix(active, sender, view),
    showActivity(active, view, services),
    logRuns(services.conversations),
  );
  reportUnseenEndings(active, view, services);
  return createApi(services);
}

/** The editor waits for this, so runs end in the log and no process outlives the window. */
export async function deactivate(): Promise<void> {
  await Promise.all([services?.dispose(), stopWorker()]);
}
