import * as vscode from 'vscode';
import type { Chat } from './panel/chat';
import { reportingErrors } from './report-errors';

export function registerCommands(chat: Chat): vscode.Disposable {
  const { services, view } = chat;
  const { models, shelf, notes } = services;
  // A menu passes its own context to a command.
  const namedOrShown = (profile: unknown) =>
    typeof profile === 'string' ? profile : chat.agent?.profile;
  const commands: Record<string, (...input: never[]) => unknown> = {
    async analyzeFolder(uri?: unknown) {
      const { analyzeFolder } = await import('./analyze-folder');
      await analyzeFolder(chat, uri instanceof vscode.Uri ? uri : undefined);
    },
    async askSelection() {
      const { selectionAttachment } = await import('./attachments');
      const { reader } = await services.files();
      const editor = vscode.window.activeTextEditor;
      const chip = editor && (await selectionAttachment(editor.document, editor.selection, reader));
      await chat.attach(chip ? [chip] : []);
    },
    async addToChat(clicked?: vscode.Uri, selected?: vscode.Uri[]) {
      const { attachmentFor } = await import('./attachments');
      const { reader } = await services.files();
      const uris = selected?.length
        ? selected
        : [clicked ?? vscode.window.activeTextEditor?.document.uri];
      const chips = uris.flatMap((uri) => (uri ? attachmentFor(uri, reader) : []));
      await chat.attach(await Promise.all(chips));
    },
    fix: async (uri?: vscode.Uri, range?: vscode.Range) =>
      (await import('./fix')).fix(chat, uri, range),
    async newChat() {
      if (chat.current.state.title) chat.switchTo(shelf.open());
      await chat.attach([]);
    },
    async history() {
      await view.reveal();
      view.post({ type: 'openHistory' });
    },
    async stop() {
      await Promise.all(shelf.running.map((conversation) => conversation.stop()));
    },
    compact: () => chat.current.compact(),
    exportChat: async () => (await import('./export')).exportChat(chat.current),
    selectModel: () => models.select(),
    setKey: (profile?: unknown) => models.setKey(namedOrShown(profile)),
    checkConnection: (profile?: unknown) => models.check(namedOrShown(profile)),
    async inspectRequest(index?: unknown) {
      const { inspectRequest } = await import('./inspect-request');
      await inspectRequest(chat.current.log, typeof index === 'number' ? index : undefined);
    },
    async editNotes() {
      await notes.ensureFile();
      await vscode.window.showTextDocument(vscode.Uri.file(notes.file));
    },
    openSettings: () =>
      vscode.commands.executeCommand('workbench.action.openSettings', '@ext:loupe.loupe'),
    reviewChanges: () => chat.reviewLatest().open(),
    undoRun: () => chat.reviewLatest().undo(),
    redoRun: () => chat.reviewLatest().redo(),
  };
  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`loupe.${name}`, reportingErrors(run)),
    ),
  );
}
