import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Loupe } from '../api/loupe';
import { createApi } from './hosts/vscode/api';
import { registerAttachCommands } from './hosts/vscode/attachments/commands';
import { EditorContext } from './hosts/vscode/attachments/editor-context';
import { Terminals } from './hosts/vscode/attachments/terminals';
import { Citations } from './hosts/vscode/citations/citations';
import { registerConversationCommands } from './hosts/vscode/commands/conversation';
import { registerFix } from './hosts/vscode/commands/fix';
import { withErrorsShown } from './hosts/vscode/commands/register';
import { registerGitReview } from './hosts/vscode/commands/review-git';
import { registerAnalyzeFolder } from './hosts/vscode/map/analyze-folder';
import { registerShowMap } from './hosts/vscode/map/show-map';
import { registerMcpCommands } from './hosts/vscode/mcp/commands';
import { registerModelCommands } from './hosts/vscode/models/commands';
import { logRuns } from './hosts/vscode/output-log';
import { ActiveConversation } from './hosts/vscode/panel/active-conversation';
import { reportUnseenEndings, showActivity } from './hosts/vscode/panel/activity';
import { handleMessage } from './hosts/vscode/panel/messages';
import { Presenter } from './hosts/vscode/panel/presenter';
import { Sender } from './hosts/vscode/panel/sender';
import { View } from './hosts/vscode/panel/view';
import { createReview, registerReview } from './hosts/vscode/review/register';
import { registerSecretCommand } from './hosts/vscode/secrets';
import { WindowServices } from './hosts/vscode/window-services';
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
