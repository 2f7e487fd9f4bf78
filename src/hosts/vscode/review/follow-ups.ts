import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { merge } from '../../../changes/merge';
import type { FollowUp, FollowUpWatch } from '../../../files/editor';
import { findOpenDocument, getRealPath, readSmallFile } from '../editor/documents';

/** Most servers edit before the move ends, and the others just after it. */
const QUIET_MS = 400;
const MAX_WAITS = 6;

/** A document that a language server has edited. */
interface Edited {
  before: FollowUp['before'];
  /** Its text after the server's last edit. */
  after: string;
  isTypedIn: boolean;
}

export function watchFollowUps(): FollowUpWatch {
  const { workspace } = vscode;
  const unsaved = new Map(
    workspace.textDocuments
      .filter(({ isDirty }) => isDirty)
      .map((document) => [document.uri.fsPath, document.getText()]),
  );
  const edited = new Map<string, Edited>();
  let isQuiet = false;
  const listeners = vscode.Disposable.from(
    workspace.onDidChangeTextDocument((event) => {
      const { document, contentChanges } = event;
      const { scheme, fsPath } = document.uri;
      if (scheme !== 'file' || contentChanges.length === 0) return;
      const text = document.getText();
      const known = edited.get(fsPath);
      if (isTyping(event)) {
        if (known) known.isTypedIn = true;
        else unsaved.set(fsPath, text);
        return;
      }
      // A moved document gets its unsaved text again.
      if ([...unsaved.values()].includes(text)) return;
      // Read at once, since the editor saves a refactoring by itself.
      const disk = readSmallFile(fsPath);
      const isReload = disk && new TextDecoder().decode(disk) === text;
      const before = known?.before ?? unsaved.get(fsPath) ?? disk;
      if (isReload || before === undefined) return;
      isQuiet = false;
      edited.set(fsPath, { isTypedIn: false, ...known, before, after: text });
    }),
    workspace.onDidSaveTextDocument(({ uri }) => unsaved.delete(uri.fsPath)),
    workspace.onDidRenameFiles(({ files }) => {
      for (const { oldUri, newUri } of files) {
        for (const map of [unsaved, edited]) renameKeys<unknown>(map, oldUri.fsPath, newUri.fsPath);
      }
    }),
  );
  return {
    async finish() {
      for (let waits = 0; !isQuiet && waits < MAX_WAITS; waits++) {
        isQuiet = true;
        await sleep(QUIET_MS);
      }
      const followUps: FollowUp[] = [];
      for (const [path, each] of [...edited]) {
        const real = getRealPath(vscode.Uri.file(path));
        followUps.push({ real, before: await settle(path, each) });
      }
      return followUps;
    },
    dispose: () => void listeners.dispose(),
  };
}

/** Typing, pasting and deleting happen at the cursor. */
function isTyping({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent): boolean {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document !== document) return false;
  const isAtCursor = ({ range }: vscode.TextDocumentContentChangeEvent) =>
    editor.selections.some((selection) => range.intersection(selection));
  return reason !== undefined || contentChanges.some(isAtCursor);
}

/** Saves a document that holds only the server's edits. Gives its content without them. */
async function settle(path: string, { before, after, isTypedIn }: Edited) {
  const document = findOpenDocument(path);
  if (!document) return before;
  if (isTypedIn) {
    const { encoding } = document;
    const old =
      typeof before === 'string' ? before : await vscode.workspace.decode(before, { encoding });
    return merge(after, document.getText(), old, ({ current }) => current);
  }
  if (typeof before !== 'string' && document.isDirty) await document.save();
  return before;
}

function renameKeys<Value>(map: Map<string, Value>, from: string, to: string): void {
  for (const [path, value] of [...map]) {
    const rest = path.slice(from.length);
    if (path.startsWith(from) && /^([\\/]|$)/.test(rest) && map.delete(path))
      map.set(to + rest, value);
  }
}
