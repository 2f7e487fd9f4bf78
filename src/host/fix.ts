import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { selectionAttachment } from './attachments';
import { openReader } from './open-reader';
import type { Chat } from './panel/chat';
import { send } from './panel/sending';

/** Sends the lines and their problems at once. The draft stays as it is. */
export async function fix(chat: Chat, uri?: vscode.Uri, given?: vscode.Range): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const range = given instanceof vscode.Range ? given : undefined;
  const document = uri && range ? await vscode.workspace.openTextDocument(uri) : editor?.document;
  const lines = range ?? editor?.selection;
  if (!document || !lines) throw new Error(l10n.t('Open a file first.'));
  const attachment = await selectionAttachment(document, lines, openReader().reader);
  // Such as the one that a folder's analysis leaves open, in which nothing could be fixed.
  const { state, log } = chat.current;
  const cannotEdit = state.mode === 'ask' || chat.agent?.tools?.includes('edit_file') === false;
  if (cannotEdit || log.elsewhere) chat.switchTo(chat.services.shelf.open());
  await send(chat, l10n.t('Fix the problems in this code.'), [attachment]);
  await chat.view.reveal(true);
}
