import { readFileSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { merge } from '../../changes/merge';
import type { FollowUp, FollowUpWatch, UserListener } from '../../files/editor';
import { MAX_FILE_BYTES } from '../../files/types';
import { findOpenDocument, getRealPath } from './documents';

const POLL_MS = 50;
const QUIET_MS = 400;
/** Most servers edit before the move ends. TypeScript does so after it, and may ask the user first. */
const TYPESCRIPT_WAIT_MS: Record<string, number> = { always: 8_000, prompt: 20_000 };
const SCRIPT = /^(type|java)script/;

/** The targets of the moves that Loupe is making, by the editor's paths. */
const ownMoves = new Set<string>();

export function isOwnMove(to: vscode.Uri): boolean {
  return ownMoves.has(to.fsPath);
}

export async function move(from: string, to: string): Promise<void> {
  const target = vscode.Uri.file(to);
  const edit = new vscode.WorkspaceEdit();
  edit.renameFile(vscode.Uri.file(from), target);
  ownMoves.add(target.fsPath);
  try {
    if (!(await vscode.workspace.applyEdit(edit)))
      throw new Error(`The editor could not move ${from}.`);
  } finally {
    ownMoves.delete(target.fsPath);
  }
}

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
      editedAt = Date.now();
      edited.set(fsPath, { isTypedIn: false, ...known, before, after: text });
    }),
    workspace.onDidRenameFiles(({ files }) => {
      for (const { oldUri, newUri } of files) {
        for (const map of [unsaved, edited]) renameKeys<unknown>(map, oldUri.fsPath, newUri.fsPath);
      }
    }),
  );
  return {
    async finish(areExpected, signal) {
      const deadline = Date.now() + getWaitMs(areExpected);
      const isOver = () => Date.now() >= (editedAt ? editedAt + QUIET_MS : deadline);
      while (!isOver() && !signal.aborted && Date.now() < deadline + 5 * QUIET_MS)
        await sleep(POLL_MS);
      listeners.dispose();
      const followUps: FollowUp[] = [];
      for (const [path, each] of edited) {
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

function getWaitMs(areExpected: boolean): number {
  const hasScripts = vscode.workspace.textDocuments.some(({ languageId }) =>
    SCRIPT.test(languageId),
  );
  if (!hasScripts) return QUIET_MS;
  // The moved file's own imports may need updating, although nothing imports it.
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

export function watchUser(listener: UserListener): () => void {
  const { workspace } = vscode;
  const saving = new Map<string, (after: Uint8Array | undefined) => void>();
  const willSave = ({ uri }: { uri: vscode.Uri }) => {
    if (uri.scheme !== 'file') return;
    saving.set(uri.fsPath, listener.onSave(getRealPath(uri), readSmallFile(uri.fsPath)));
  };
  const didSave = ({ uri }: { uri: vscode.Uri }) =>
    saving.get(uri.fsPath)?.(readSmallFile(uri.fsPath));
  const report = (uris: readonly vscode.Uri[]) =>
    uris.forEach((uri) => listener.onFileOperation(getRealPath(uri)));
  const listeners = vscode.Disposable.from(
    workspace.onWillSaveTextDocument(({ document }) => willSave(document)),
    workspace.onDidSaveTextDocument(didSave),
    workspace.onWillSaveNotebookDocument(({ notebook }) => willSave(notebook)),
    workspace.onDidSaveNotebookDocument(didSave),
    workspace.onDidCreateFiles(({ files }) => report(files)),
    workspace.onWillDeleteFiles(({ files }) => report(files)),
    workspace.onWillRenameFiles(({ files }) => report(files.map(({ oldUri }) => oldUri))),
    workspace.onDidRenameFiles(({ files }) => report(files.map(({ newUri }) => newUri))),
  );
  return () => void listeners.dispose();
}

function readSmallFile(path: string): Uint8Array | undefined {
  try {
    return statSync(path).size > MAX_FILE_BYTES ? undefined : readFileSync(path);
  } catch {
    return undefined;
  }
}
