import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { merge } from '../../../changes/merge';
import type { FollowUp, FollowUpWatch } from '../../../files/editor';
import { findOpenDocument, getRealPath, readSmallFile } from '../editor/documents';

const POLL_MS = 50;
const QUIET_MS = 400;
/** Most servers edit before the move ends. TypeScript does so after it, and may ask the user first. */
const TYPESCRIPT_WAIT_MS: Record<string, number> = { always: 8_000, prompt: 20_000 };
const SCRIPT = /^(type|java)script/;
const OPEN_IMPORT = /\b(from|import|require)[\s(]*['"][^'"]*$/;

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
  let editedAt: number | undefined;
  let endLateWait: (() => void) | undefined;
  let hasFinished = false;
  const listeners = vscode.Disposable.from(
    // The question is modal, so whoever works in an editor has answered it.
    vscode.window.onDidChangeTextEditorSelection(({ kind }) => isByHand(kind) && endLateWait?.()),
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
      // By then the agent is at work again, and only a new path can be the server's.
      if (hasFinished && !changesImports(event)) {
        if (document.isDirty) unsaved.set(fsPath, text);
        return;
      }
      // A moved document gets its unsaved text again.
      if ([...unsaved.values()].includes(text)) return;
      // Read at once, since the editor saves a refactoring by itself.
      const disk = readSmallFile(fsPath);
      const isReload = disk && new TextDecoder().decode(disk) === text;
      const before = known?.before ?? unsaved.get(fsPath) ?? disk;
      if (isReload || before === undefined) return;
      editedAt = Date.now();
      endLateWait?.();
      edited.set(fsPath, { isTypedIn: false, ...known, before, after: text });
    }),
    workspace.onDidSaveTextDocument(({ uri }) => unsaved.delete(uri.fsPath)),
    workspace.onDidRenameFiles(({ files }) => {
      endLateWait?.();
      for (const { oldUri, newUri } of files) {
        for (const map of [unsaved, edited]) renameKeys<unknown>(map, oldUri.fsPath, newUri.fsPath);
      }
    }),
  );
  const collect = async (waitMs: number, signal?: AbortSignal): Promise<FollowUp[]> => {
    const deadline = Date.now() + waitMs;
    const isOver = () => Date.now() >= (editedAt ? editedAt + QUIET_MS : deadline);
    while (!isOver() && !signal?.aborted && Date.now() < deadline + 5 * QUIET_MS)
      await sleep(POLL_MS);
    const found = [...edited];
    edited.clear();
    [editedAt, hasFinished] = [undefined, true];
    const followUps: FollowUp[] = [];
    for (const [path, each] of found) {
      const real = getRealPath(vscode.Uri.file(path));
      followUps.push({ real, before: await settle(path, each) });
    }
    return followUps;
  };
  return {
    finish: (areExpected, signal) => collect(getWaitMs(areExpected), signal),
    async waitForLate() {
      if (hasScripts()) await new Promise<void>((end) => (endLateWait = end));
      return collect(0);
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

function changesImports({ document, contentChanges }: vscode.TextDocumentChangeEvent): boolean {
  return contentChanges.some(({ range: { start } }) =>
    OPEN_IMPORT.test(document.getText(new vscode.Range(start.with({ character: 0 }), start))),
  );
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

function isByHand(kind: vscode.TextEditorSelectionChangeKind | undefined): boolean {
  const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
  return kind === Keyboard || kind === Mouse;
}

function hasScripts(): boolean {
  return vscode.workspace.textDocuments.some(({ languageId }) => SCRIPT.test(languageId));
}

function getWaitMs(areExpected: boolean): number {
  if (!hasScripts()) return QUIET_MS;
  if (!areExpected) return 4 * QUIET_MS;
  const choices = ['js/ts', 'typescript', 'javascript'].flatMap((section) => {
    const setting = vscode.workspace
      .getConfiguration(section)
      .inspect<string>('updateImportsOnFileMove.enabled');
    return setting?.workspaceValue ?? setting?.globalValue ?? [];
  });
  return TYPESCRIPT_WAIT_MS[choices[0] ?? 'prompt'] ?? QUIET_MS;
}

function renameKeys<Value>(map: Map<string, Value>, from: string, to: string): void {
  for (const [path, value] of [...map]) {
    const rest = path.slice(from.length);
    if (path.startsWith(from) && /^([\\/]|$)/.test(rest) && map.delete(path))
      map.set(to + rest, value);
  }
}
