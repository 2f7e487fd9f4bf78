import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { analysisRequest, FAN_OUT_FILES, MAX_ANALYSERS } from '../agents/analysis';
import { maxResultChars } from '../conversation/toolset';
import { mapFolder, partsOf } from '../workspace/folder-map';
import { openReader } from './open-reader';
import type { Chat } from './panel/chat';
import { View } from './panel/view';

const MAP_MS = 60_000;
const MAX_TREE_CHARS = 6_000;

/** Draws the map, which needs no model, then starts a read-only conversation with it. */
export async function analyzeFolder(chat: Chat, given?: vscode.Uri): Promise<void> {
  const uri = given ?? (await askFolder());
  if (!uri) return;
  const { shelf, models } = chat.services;
  const { reader } = openReader();
  const place = await reader.resolve(uri.fsPath);
  const signal = AbortSignal.timeout(MAP_MS);
  const treeChars = Math.min(maxResultChars(models.abilities().contextWindow) / 2, MAX_TREE_CHARS);
  void chat.view.reveal();
  const { map, parts } = await vscode.window.withProgress(
    { location: { viewId: View.id } },
    async () => {
      const map = await mapFolder(reader, place, { treeChars, signal });
      const large = map.files > FAN_OUT_FILES;
      return { map, parts: large ? await partsOf(reader, place, MAX_ANALYSERS, signal) : [] };
    },
  );

  const conversation = shelf.open();
  conversation.choose('ask');
  conversation.log.append({ type: 'title', title: l10n.t('Analysis of {0}', map.name) });
  conversation.log.append({
    type: 'map',
    map,
    ...(parts.length > 1 && { parts: parts.map(({ paths }) => paths) }),
  });
  void conversation.send(analysisRequest(map));
  chat.switchTo(conversation);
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
