import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import {
  loadConfigs,
  withRememberedAnswers,
  type ConfigSources,
  type McpConfigs,
} from '../tools/mcp/config';

/** One for the window, so that a refusal lasts until it closes. */
let consent: ConfigSources['consent'] | undefined;

export function mcpConfigs(context: vscode.ExtensionContext): Promise<McpConfigs> {
  const { workspaceFolders = [], isTrusted } = vscode.workspace;
  return loadConfigs({
    settings: vscode.workspace.getConfiguration('loupe').get('mcpServers'),
    folders: workspaceFolders.flatMap(({ uri }) => (uri.scheme === 'file' ? uri.fsPath : [])),
    trusted: isTrusted,
    consent: (consent ??= withRememberedAnswers(ask, context.globalState)),
  });
}

async function ask(detail: string): Promise<boolean> {
  const allow = l10n.t('Allow');
  const question = l10n.t('Let Loupe use this MCP server from the workspace? It acts as you.');
  const choice = await vscode.window.showWarningMessage(question, { modal: true, detail }, allow);
  return choice === allow;
}
