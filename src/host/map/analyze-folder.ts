import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { buildAnalysisRequest, FAN_OUT_FILES, MAX_ANALYSERS } from '../../agents/analysis';
import { divideFolder, mapFolder } from '../../map/folder-map';
import { getMaxResultChars } from '../../tools/context';
import { registerCommands } from '../commands/register';
import { openFiles } from '../editor/open-files';
import type { ActiveConversation } from '../panel/active-conversation';
import { View } from '../panel/view';
import type { WindowServices } from '../window-services';

const MAP_MS = 60_000;
const MAX_TREE_CHARS = 6_000;

type Services = Pick<WindowServices, 'conversations' | 'models'>;

export function registerAnalyzeFolder(
  active: ActiveConversation,
  view: View,
  services: Services,
): vscode.Disposable {
  return registerCommands({
    analyzeFolder: (uri?: unknown) =>
      analyzeFolder(active, view, services, uri instanceof vscode.Uri ? uri : undefined),
  });
}

/** Draws the map, which needs no model, then starts a read-only conversation with it. */
async function analyzeFolder(
  active: ActiveConversation,
  view: View,
  services: Services,
  given?: vscode.Uri,
): Promise<void> {
  const uri = given ?? (await askFolder());
  if (!uri) return;

  const { conversations, models } = services;
  const { reader } = openFiles();
  const place = await reader.resolve(uri.fsPath);
  const signal = AbortSignal.timeout(MAP_MS);
  const treeChars = Math.min(
    getMaxResultChars(models.abilities().contextWindow) / 2,
    MAX_TREE_CHARS,
  );
  void view.reveal();
  const { map, parts } = await vscode.window.withProgress(
    { location: { viewId: View.id } },
    async () => {
      const map = await mapFolder(reader, place, { treeChars, signal });
      const large = map.files > FAN_OUT_FILES;
      return { map, parts: large ? await divideFolder(reader, place, MAX_ANALYSERS, signal) : [] };
    },
  );

  const conversation = conversations.open();
  conversation.choose('ask');
  conversation.log.append({ type: 'title', title: l10n.t('Analysis of {0}', map.name) });
  conversation.log.append({
    type: 'map',
    map,
    ...(parts.length > 1 && { parts: parts.map(({ paths }) => paths) }),
  });
  void conversation.send(buildAnalysisRequest(map));

  active.switchTo(conversation);
}

async function askFolder(): Promise<vscode.Uri | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (!folders.length) throw new Error(l10n.t('Open a folder first.'));
  const choice = await vscode.window.showQuickPick<vscode.QuickPickItem & { uri?: vscode.Uri }>(
    [
      ...folders.map(({ name, uri }) => ({ label: name, description: uri.fsPath, uri })),
      { label: l10n.t('A subfolder…') },
    ],
    { placeHolder: l10n.t('Choose the folder to analyze') },
  );
  if (!choice || choice.uri) return choice?.uri;
  const options = { canSelectFolders: true, canSelectFiles: false, defaultUri: folders[0]?.uri };
  return (await vscode.window.showOpenDialog(options))?.[0];
}
