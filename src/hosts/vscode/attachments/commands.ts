import * as vscode from 'vscode';
import type { Project } from '../../../app/project';
import { registerCommands } from '../commands/register';
import type { View } from '../panel/view';
import { attachSelection, attachUri } from './attachments';
import type { Terminals } from './terminals';

export function registerAttachCommands(
  project: Project,
  view: View,
  terminals: Terminals,
): vscode.Disposable {
  return registerCommands({
    async askSelection() {
      const { reader } = project.files();
      const editor = vscode.window.activeTextEditor;
      const ranges = editor?.selections.toSorted((a, b) => a.start.compareTo(b.start)) ?? [];
      const chips = ranges.map((range) => attachSelection(editor!.document, range, reader));
      await view.attach(await Promise.all(chips));
    },
    askTerminal: async () => view.attach([await terminals.attachLatest()]),
    async addToChat(clicked?: vscode.Uri, selected?: vscode.Uri[]) {
      const { reader } = project.files();
      const uris = selected?.length
        ? selected
        : [clicked ?? vscode.window.activeTextEditor?.document.uri];
      await view.attach(
        await Promise.all(uris.flatMap((uri) => (uri ? attachUri(uri, reader) : []))),
      );
    },
  });
}
