import { posix } from 'node:path';
import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Place } from '../../files/paths';
import type { Reader } from '../../files/types';
import type { Attachment } from '../../protocol';

const MAX_SELECTION_CHARS = 200_000;
const MAX_PROBLEMS = 30;

/** Ids say what is attached, so that attaching it again replaces its chip. */
export function attachPlace(place: Place, kind: 'file' | 'folder' = 'file'): Attachment {
  const label = posix.basename(
    place.shown === '.' ? vscode.Uri.file(place.path).path : place.shown,
  );
  const uri = String(vscode.Uri.file(place.path));
  return { kind, id: uri, label, uri };
}

export async function attachUri(uri: vscode.Uri, reader: Reader): Promise<Attachment> {
  const place = await reader.resolve(uri.fsPath);
  return attachPlace(place, (await reader.stat(place))?.isFolder ? 'folder' : 'file');
}

/** The whole lines of `range` as they are in the editor now, and the problems in them. */
export async function attachSelection(
  document: vscode.TextDocument,
  range: vscode.Range,
  reader: Reader,
): Promise<Attachment> {
  const first = range.start.line;
  const last = range.end.line - (range.end.character === 0 && range.end.line > first ? 1 : 0);
  const lines = new vscode.Range(first, 0, last, document.lineAt(last).text.length);
  const selected = document.getText(lines);
  if (selected.length > MAX_SELECTION_CHARS) {
    throw new Error(l10n.t('Select at most {0} characters.', MAX_SELECTION_CHARS));
  }
  // The user chose this text, so it goes even if the tools could not read its file.
  const place = await reader.resolve(document.uri.fsPath).catch(() => undefined);
  const path = place?.shown ?? posix.basename(document.uri.path);
  const span = first === last ? `${first + 1}` : `${first + 1}-${last + 1}`;
  const problems = vscode.languages
    .getDiagnostics(document.uri)
    .filter((each) => each.severity <= vscode.DiagnosticSeverity.Warning)
    .filter((each) => each.range.intersection(lines))
    .slice(0, MAX_PROBLEMS)
    .map((each) => `${path}:${each.range.start.line + 1}: ${each.message}`);
  const text = [
    `Selection ${path}:${span}${describeSource(document)}:`,
    ...selected.split(/\r?\n/).map((line, offset) => `${first + offset + 1}|${line}`),
    ...(problems.length ? ['Problems in it:', ...problems] : []),
  ].join('\n');
  const id = `${String(document.uri)}:${span}`;
  return { kind: 'selection', id, label: `${posix.basename(path)}:${span}`, text };
}

function describeSource({ uri, isDirty }: vscode.TextDocument): string {
  if (uri.scheme === 'vscode-notebook-cell') return ' (lines are counted within one cell)';
  if (uri.scheme === 'file' || uri.scheme === 'untitled')
    return isDirty ? ' (with unsaved changes)' : '';
  return ` (from a ${uri.scheme} view, which may differ from the file)`;
}
