import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Loupe } from '../api/loupe';
import type { Project } from './app/project';
import { createApi } from './hosts/vscode/api';
import { registerAttachCommands } from './hosts/vscode/attachments/commands';
import { EditorContext } from './hosts/vscode/attachments/editor-context';
import { Terminals } from './hosts/vscode/attachments/terminals';
import { Citations } from './hosts/vscode/citations/citations';
import { registerConversationCommands } from './hosts/vscode/commands/conversation';
import { registerFix } from './hosts/vscode/commands/fix';
import { withErrorsShown } from './hosts/vscode/commands/register';
import { registerGitReview } from './hosts/vscode/commands/review-git';
import { openWindow } from './hosts/vscode/host';
import { registerAnalyzeFolder } from './hosts/vscode/map/analyze-folder';
import { registerShowMap } from './hosts/vscode/map/show-map';
import { registerMcpCommands } from './hosts/vscode/mcp/commands';
import { registerModelCommands } from './hosts/vscode/models/commands';
import { logRuns } from './hosts/vscode/output-log';
import { ActiveConversation } from './hosts/vscode/panel/active-conversation';
import { reportUnseenEndings, showActivity } from './hosts/vscode/panel/activity';
import { handleMessage } from './hosts/vscode/panel/messages';
import { Presenter } from './hosts/vscode/panel/presenter';
import { View } from './hosts/vscode/panel/view';
import { EditorReview } from './hosts/vscode/review/editor-review';
import { registerReview } from './hosts/vscode/review/register';
import { registerSecretCommand } from './hosts/vscode/commands/set-secret';
import { TerminalActivity } from './hosts/vscode/terminal-activity';
import { stopWorker } from './map/worker-client';

let opened: Project | undefined;

export function activate(context: vscode.ExtensionContext): Loupe {
  if (vscode.l10n.bundle) l10n.config({ contents: vscode.l10n.bundle });
  const terminalActivity = new TerminalActivity();
  const project = (opened = openWindow(context, terminalActivity.wasBusy));
  const view = new View(vscode.Uri.joinPath(context.extensionUri, 'dist'));
  const active = new ActiveConversation(project);
  const review = new EditorReview(project.review, {
    getShown: () => active.current,
    switchTo: (conversation) => active.switchTo(conversation),
    reveal: () => void view.reveal(true),
  });
  const workbench = { editor: new EditorContext(project), terminals: new Terminals(project.shell) };
  const presenter = new Presenter(project, active, view, workbench);
  const citations = new Citations(project, active, view);
  const panel = { project, citations, active, view, presenter, review, workbench };
  context.subscriptions.push(
    terminalActivity,
    active,
    presenter,
    citations,
    workbench.editor,
    workbench.terminals,
    vscode.window.registerWebviewViewProvider(View.id, view),
    view.onMessage(withErrorsShown((message) => handleMessage(panel, message))),
    registerConversationCommands(active, view, project),
    registerAttachCommands(project, view, workbench.terminals),
    registerGitReview(project, active, view),
    registerSecretCommand(project.app.headers),
    registerMcpCommands(project, context.extension.id),
    registerModelCommands(project.app.models, () => active.agent?.profile),
    registerAnalyzeFolder(project, active, view),
    registerShowMap(project, context.extensionUri),
    registerReview(project, review, active),
    registerFix(project, active, view),
    showActivity(project, active, view),
    logRuns(project.conversations),
  );
  reportUnseenEndings(project, active, view);
  return createApi(project);
}

/** The editor waits for this, so runs end in the log and no process outlives the window. */
export async function deactivate(): Promise<void> {
  await Promise.all([opened?.dispose(), stopWorker()]);
}
