import { homedir } from 'node:os';
import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Conversation } from '../../../conversation/conversation';
import { toMarkdown } from '../../../conversation/export';

export function exportChat({ state, log }: Conversation): Promise<void> {
  if (!state.hasBegun) throw new Error(l10n.t('There is nothing to export yet.'));
  return saveMarkdown(state.title, toMarkdown(state.title, log.entries));
}

export async function saveMarkdown(title: string, text: string): Promise<void> {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
  const name = title.match(/[\p{L}\p{N}]+/gu)?.join('-') ?? 'loupe';
  const uri = await vscode.window.showSaveDialog({
    defaultUri: vscode.Uri.joinPath(folder, `${name}.md`),
    filters: { Markdown: ['md'] },
  });
  if (!uri) return;
  await vscode.workspace.fs.writeFile(uri, Buffer.from(text));
  await vscode.window.showTextDocument(uri);
}
