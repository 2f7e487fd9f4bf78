import * as vscode from 'vscode';
import type { ConversationStore } from '../../../conversation/store/store';
import type { Notes } from '../../../memory/notes';
import type { ActiveConversation } from '../panel/active-conversation';
import type { View } from '../panel/view';
import { exportChat } from './export';
import { inspectRequest } from './inspect-request';
import { registerCommands } from './register';

export function registerConversationCommands(
  active: ActiveConversation,
  view: View,
  { conversations, notes }: { conversations: ConversationStore; notes: Notes },
): vscode.Disposable {
  return registerCommands({
    async newChat() {
      if (active.current.state.hasBegun) active.open();
      await view.attach([]);
    },
    async history() {
      await view.reveal();
      view.post({ type: 'openHistory' });
    },
    async stop() {
      await Promise.all(conversations.running.map((conversation) => conversation.stop()));
    },
    compact: () => active.current.compact(),
    exportChat: () => exportChat(active.current),
    inspectRequest: (index?: unknown) =>
      inspectRequest(active.current.log, typeof index === 'number' ? index : undefined),
    async editNotes() {
      await notes.ensureFile();
      for (const file of [...notes.listShared(), notes.file]) {
        await vscode.window.showTextDocument(vscode.Uri.file(file), { preview: false });
      }
    },
    openSettings: () =>
      vscode.commands.executeCommand('workbench.action.openSettings', '@ext:loupe.loupe'),
  });
}
