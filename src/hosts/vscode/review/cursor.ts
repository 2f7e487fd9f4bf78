import * as vscode from 'vscode';
import type { Hunk, Pending } from '../../../changes/changes';

/** The changes to a document, by default the active one. */
export function findPending<File extends Pick<Pending, 'place'>>(
  files: readonly File[],
  uri = vscode.window.activeTextEditor?.document.uri,
): File | undefined {
  const isIt = (path: string) =>
    uri?.scheme === 'file' && vscode.Uri.file(path).fsPath === uri.fsPath;
  return files.find(({ place }) => isIt(place.path) || isIt(place.real));
}

export function hunkAtCursor({ hunks }: Pending): Hunk | undefined {
  const line = cursorLine();
  return hunks.find(
    ({ newStart, newEnd }) => line === newStart || (newStart < line && line < newEnd),
  );
}

/** Goes on into the next file, and from the last round to the first. */
export async function goToHunk(files: readonly Pending[], step: 1 | -1): Promise<void> {
  const here = findPending(files);
  const stops = files.flatMap((file) =>
    file.hunks.map(({ newStart }) => ({ file, line: newStart })),
  );
  if (step < 0) stops.reverse();
  const next =
    stops.find(({ file, line }) => file === here && (line - cursorLine()) * step > 0) ??
    stops[(stops.findLastIndex(({ file }) => file === here) + 1) % stops.length];
  if (!next) return;
  const selection = new vscode.Selection(next.line, 0, next.line, 0);
  const editor = vscode.window.activeTextEditor;
  if (editor && next.file === here) {
    editor.selection = selection;
    editor.revealRange(selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  } else {
    await vscode.window.showTextDocument(vscode.Uri.file(next.file.place.path), { selection });
  }
}

function cursorLine(): number {
  return vscode.window.activeTextEditor?.selection.active.line ?? 0;
}
