import * as vscode from 'vscode';
import { registerCommands } from '../commands/register';
import { openFiles } from '../editor/open-files';
import type { View } from '../panel/view';
import { attachSelection, attachUri } from './attachments';

export function registerAttachCommands(view: View): vscode.Disposable {
  return registerCommands({
    async askSelection() {
      const editor = vscode.window.activeTextEditor;
      const chip =
        editor && (await attachSelection(editor.document, editor.selection, openFiles().reader));
      await view.attach(chip ? [chip] : []);
    },
    async addToChat(clicked?: vscode.Uri, selected?: vscode.Uri[]) {
      const { reader } = openFiles();
      const uris = selected?.length
        ? selected
        : [clicked ?? vscode.window.activeTextEditor?.document.uri];
      await view.attach(
        await Promise.all(uris.flatMap((uri) => (uri ? attachUri(uri, reader) : []))),
      );
    },
  });
}
