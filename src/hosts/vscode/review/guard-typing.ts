import { readFileSync } from 'node:fs';
import * as vscode from 'vscode';
import { merge } from '../../../changes/merge';
import { replaceFile } from '../../../common/replace-file';
import { toLf } from '../../../files/lines';
import { findOpenDocument, findTabs, getRealPath, replaceText } from '../editor/documents';

const MAX_TRIES = 20;

/** The documents that are behind their files because of a write of Loupe's. */
const guarded = new WeakSet<vscode.TextDocument>();

/**
 * The editor loads a changed file late, or never, and not at all once the user has typed. Saving
 * could then keep only one of the two, so the write is made in the document instead.
 */
export async function guardTyping(real: string, write: () => Promise<void>): Promise<void> {
  const visible = vscode.window.visibleTextEditors.map(({ document }) => document);
  const document = visible.find(({ uri }) => getRealPath(uri) === real) ?? findOpenDocument(real);
  const bytes =
    document && findTabs(document.uri).length > 0 && !guarded.has(document) && read(real);
  if (!bytes) return write();
  let loaded: { text: string; bytes?: Uint8Array } = {
    text: await vscode.workspace.decode(bytes, { encoding: document.encoding }),
    bytes,
  };
  await write();

  const decode = (content: Uint8Array) =>
    vscode.workspace.decode(content, { encoding: document.encoding });
  const look = async () => {
    const written = read(real);
    if (!written || document.isClosed) return stop();
    const text = await decode(written);
    if (!guarded.has(document)) return;
    if (document.isDirty) {
      stop();
      return bringIn(document, real, loaded, { text, bytes: written });
    }
    if (toLf(document.getText()) === toLf(text)) stop();
  };
  const listeners = vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document: changed, contentChanges }) => {
      if (changed !== document) return;
      // A reload is reported with the document clean, but so is the first key that is typed.
      const disk = contentChanges.length > 0 && !document.isDirty ? read(real) : undefined;
      const text = document.getText();
      const noting =
        disk && decode(disk).then((now) => toLf(now) === toLf(text) && (loaded = { text }));
      Promise.resolve(noting).then(look).catch(stop);
    }),
    vscode.workspace.onDidCloseTextDocument((closed) => closed === document && stop()),
  );
  function stop() {
    listeners.dispose();
    guarded.delete(document!);
  }
  guarded.add(document);
  await look().catch(stop);
}

async function bringIn(
  document: vscode.TextDocument,
  real: string,
  loaded: { text: string; bytes?: Uint8Array },
  written: { text: string; bytes: Uint8Array },
) {
  // An edit is refused if a key is typed while it is on its way.
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    let conflicts = 0;
    const text = merge(
      loaded.text,
      document.getText(),
      written.text,
      ({ current }) => (conflicts++, current),
    );
    // Both stay where they are, and on saving the editor offers to compare them.
    if (conflicts > 0) return;
    if (!(await replaceText(document, text))) continue;
    // With the file as the editor knows it, saving does not ask about a newer one.
    const isAsWritten = Buffer.compare(read(real) ?? Buffer.of(), written.bytes) === 0;
    if (loaded.bytes && isAsWritten && document.isDirty) await replaceFile(real, loaded.bytes);
    return;
  }
}

function read(real: string): Uint8Array | undefined {
  try {
    return readFileSync(real);
  } catch {
    return undefined;
  }
}
