import { posix } from 'node:path';
import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { attachPlace } from '../../../app/messages/mentions';
import type { Reader } from '../../../files/types';
import type { Attachment } from '../../../protocol';

const MAX_SELECTION_CHARS = 200_000;
const MAX_PROBLEMS = 30;

export async function attachUri(uri: vscode.Uri, reader: Reader): Promise<Attachment> {
  const place = await reader.resolve(uri.fsPath, { exact: true });
  return attachPlace(place, (await reader.stat(place))?.isFolder ? 'folder' : 'file');
}

/** The whole lines of `range` as they are in the editor now, and the problems in them. */
export async function attachSelection(
  document: vscode.TextDocument,
  range: vscode.Range,
  reader: Reader,
): Promise<Attachment> {
  const lines = toWholeLines(document, range);
  if (document.getText(lines).length > MAX_SELECTION_CHARS) {
    throw new Error(l10n.t('Select at most {0} characters.', MAX_SELECTION_CHARS));
  }
  // The user chose this text, so it goes even if the tools could not read its file.
  const place = await reader.resolve(document.uri.fsPath, { exact: true }).catch(() => undefined);
  const path = place?.shown ?? posix.basename(document.uri.path);
  const problems = listProblems(document, path, vscode.DiagnosticSeverity.Warning, [lines]);
  const text = [
    quoteSelection(document, range, path),
    ...(problems.length ? ['Problems in it:', ...problems] : []),
  ].join('\n');
  const label = `${posix.basename(path)}:${formatSpan(lines)}`;
  return { kind: 'selection', id: getSelectionId(document, range), label, text };
}

export function getSelectionId({ uri }: vscode.TextDocument, { start, end }: vscode.Range): string {
  return [uri, start.line, start.character, end.line, end.character].join(':');
}

export function toWholeLines(
  document: vscode.TextDocument,
  { start, end }: vscode.Range,
): vscode.Range {
  const last = end.line - (end.character === 0 && end.line > start.line ? 1 : 0);
  return new vscode.Range(start.line, 0, last, document.lineAt(last).text.length);
}

export function formatSpan({ start, end }: vscode.Range): string {
  return start.line === end.line ? `${start.line + 1}` : `${start.line + 1}-${end.line + 1}`;
}

/** Numbered lines, and which part of the first and the last is meant. */
export function quoteSelection(
  document: vscode.TextDocument,
  range: vscode.Range,
  path: string,
): string {
  const lines = toWholeLines(document, range);
  const parts = [...new Set([lines.start.line, lines.end.line])].flatMap((number) => {
    const line = document.lineAt(number);
    const part = document.getText(line.range.intersection(range));
    const isPartial = part.trim() !== '' && part.trim() !== line.text.trim();
    const column = (number === range.start.line ? range.start.character : 0) + 1;
    return isPartial
      ? `Of line ${number + 1}, only this is selected, from column ${column}: ${part}`
      : [];
  });
  return [
    `Selection ${path}:${formatSpan(lines)}${describeSource(document)}:`,
    ...document
      .getText(lines)
      .split(/\r?\n/)
      .map((line, at) => `${lines.start.line + at + 1}|${line}`),
    ...parts,
  ].join('\n');
}

/** Those of at least this severity that touch `ranges`. Without ranges, those of the whole file. */
export function listProblems(
  document: vscode.TextDocument,
  path: string,
  severity: vscode.DiagnosticSeverity,
  ranges: vscode.Range[],
): string[] {
  return vscode.languages
    .getDiagnostics(document.uri)
    .filter((each) => each.severity <= severity)
    .filter(({ range }) => ranges.length === 0 || ranges.some((lines) => range.intersection(lines)))
    .slice(0, MAX_PROBLEMS)
    .map(({ range, message }) => `${path}:${range.start.line + 1}: ${message}`);
}

function describeSource({ uri, isDirty }: vscode.TextDocument): string {
  if (uri.scheme === 'vscode-notebook-cell') return ' (lines are counted within one cell)';
  if (uri.scheme === 'file' || uri.scheme === 'untitled')
    return isDirty ? ' (with unsaved changes)' : '';
  return ` (from a ${uri.scheme} view, which may differ from the file)`;
}
