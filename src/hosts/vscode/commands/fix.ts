import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Project } from '../../../app/project';
import { send } from '../../../app/messages/send';
import { hasEditTool } from '../../../agents/agent';
import { attachSelection } from '../attachments/attachments';
import type { ActiveConversation } from '../panel/active-conversation';
import type { View } from '../panel/view';
import { registerCommands } from './register';

const { QuickFix } = vscode.CodeActionKind;

/** "Fix with Loupe" sends the lines and their problems at once. The draft stays as it is. */
export function registerFix(
  project: Project,
  active: ActiveConversation,
  view: View,
): vscode.Disposable {
  const fix = async (uri?: vscode.Uri, given?: vscode.Range) => {
    const editor = vscode.window.activeTextEditor;
    const range = given instanceof vscode.Range ? given : undefined;
    const document = uri && range ? await vscode.workspace.openTextDocument(uri) : editor?.document;
    const lines = range ?? editor?.selection;
    if (!document || !lines) throw new Error(l10n.t('Open a file first.'));
    const { reader } = project.files();
    const attachment = await attachSelection(document, lines, reader);
    const isWithheld =
      vscode.workspace.getWorkspaceFolder(document.uri) &&
      !(await reader.resolve(document.uri.fsPath, { exact: true }).catch(() => undefined));
    // The user has not seen yet that lines of a secret file would go.
    if (isWithheld) return view.attach([attachment]);
    if (!canEdit(active)) active.open();
    const text = l10n.t('Fix the problems in this code.');
    project.conversations.markLast(active.current);
    await send(project, active.current, { text, attachments: [attachment] });
    await view.reveal(true);
  };
  return vscode.Disposable.from(
    registerCommands({ fix }),
    vscode.languages.registerCodeActionsProvider(
      { scheme: 'file' },
      { provideCodeActions },
      { providedCodeActionKinds: [QuickFix] },
    ),
  );
}

/** Not, for one, in the conversation that a folder's analysis leaves open. */
function canEdit({ current, agent }: ActiveConversation): boolean {
  return hasEditTool(agent) && current.state.mode === 'agent' && !current.log.elsewhere;
}

function provideCodeActions(
  { uri }: vscode.TextDocument,
  _range: vscode.Range,
  { diagnostics }: vscode.CodeActionContext,
): vscode.CodeAction[] {
  const [first, ...others] = diagnostics;
  if (!first) return [];
  const range = others.reduce((all, each) => all.union(each.range), first.range);
  const title = l10n.t('Fix with Loupe');
  const command = { title, command: 'loupe.fix', arguments: [uri, range] };
  return [{ title, kind: QuickFix, command, diagnostics: [...diagnostics] }];
}
