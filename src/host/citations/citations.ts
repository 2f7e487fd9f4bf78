import * as l10n from '@vscode/l10n';
import pLimit from 'p-limit';
import * as vscode from 'vscode';
import { splitLines } from '../../files/lines';
import type { Place } from '../../files/paths';
import { MAX_FILE_BYTES, type Reader } from '../../files/types';
import { listWorkspaceFiles } from '../editor/file-list';

const FILES_AT_ONCE = 4;

function parse(citation: string): { path: string; first?: number; last?: number } {
  const [, path = citation, first, last] = /^(.*?):(\d+)(?:[-–](\d+))?$/s.exec(citation) ?? [];
  return first ? { path, first: Number(first), last: Number(last ?? first) } : { path };
}

/** Models often leave out the start of a path. That is no fault while only one file ends so. */
async function locate(path: string, reader: Reader): Promise<Place | undefined> {
  const place = await reader.resolve(path).catch(() => undefined);
  if (place && (await reader.stat(place))) return place;
  const files = await listWorkspaceFiles(reader);
  const findBySuffix = (end: string) => files.filter(({ shown }) => shown.endsWith(end));
  const whole = findBySuffix(`/${path}`);
  // In prose, a path with a space is read only from its last one.
  const matches = whole.length > 0 ? whole : findBySuffix(` ${path}`);
  return matches.length === 1 ? matches[0] : undefined;
}

async function countLines(path: string, reader: Reader): Promise<number> {
  const place = await locate(path, reader);
  if (!place) return 0;
  // Too large to count at each answer, so only the path is checked.
  if (((await reader.stat(place))?.size ?? 0) > MAX_FILE_BYTES) return Infinity;
  return splitLines((await reader.peek(place))?.text ?? '').length;
}

/** A citation is real if its file is in the workspace and has its first line. */
export async function checkCitations(
  citations: string[],
  reader: Reader,
): Promise<Record<string, boolean>> {
  const limit = pLimit(FILES_AT_ONCE);
  const counts = new Map<string, Promise<number>>();
  const checks = citations.map(async (citation) => {
    const { path, first = 1 } = parse(citation);
    const count = counts.get(path) ?? limit(countLines, path, reader).catch(() => 0);
    counts.set(path, count);
    return [citation, first >= 1 && first <= (await count)] as const;
  });
  return Object.fromEntries(await Promise.all(checks));
}

export async function openCitation(citation: string, reader: Reader): Promise<void> {
  const { path, first, last = 1 } = parse(citation);
  const place = await locate(path, reader);
  if (!place) throw new Error(l10n.t('{0} is not in the workspace.', path));
  const uri = vscode.Uri.file(place.path);
  if ((await reader.stat(place))?.isFolder) {
    return vscode.commands.executeCommand('revealInExplorer', uri);
  }
  const lineEnd = last > (first ?? 1) ? Number.MAX_SAFE_INTEGER : 0;
  const selection = first ? new vscode.Range(last - 1, lineEnd, first - 1, 0) : undefined;
  await vscode.commands.executeCommand('vscode.open', uri, { selection });
}
