import { pathToFileURL } from 'node:url';
import * as l10n from '@vscode/l10n';
import fuzzysort from 'fuzzysort';
import * as vscode from 'vscode';
import { within } from '../../../common/within';
import type { Reader } from '../../../files/types';
import type { Attachment } from '../../../protocol';
import { findPaths } from '../../../files/file-list';
import { attachPlace, listNamed, type Mention } from '../../../app/messages/mentions';

const MAX_PATHS = 12;
const MAX_SYMBOLS = 5;
const SYMBOLS_MS = 400;

/** Files, folders, symbols and what has a name. Before any typing, the open files lead. */
export async function findMentions(query: string, reader: Reader): Promise<Mention[]> {
  const open = new Set(vscode.workspace.textDocuments.map(({ uri }) => uri.fsPath));
  const [found, symbols] = await Promise.all([
    findPaths(reader, query, { limit: MAX_PATHS, open }),
    suggestSymbols(query, reader),
  ]);
  const paths = found.map(({ place, kind }) => ({
    attachment: attachPlace(place, kind),
    detail: place.shown,
  }));
  return [...suggestProblems(query, reader), ...suggestNamed(query), ...paths, ...symbols];
}

function suggestNamed(query: string): Mention[] {
  return listNamed().filter(
    ({ attachment }) => query && attachment.id.startsWith(query.toLowerCase()),
  );
}

function suggestProblems(query: string, reader: Reader): Mention[] {
  const label = l10n.t('Problems');
  const start = query.toLowerCase();
  if (![label.toLowerCase(), 'problems'].some((name) => name.startsWith(start))) return [];
  const count = reader.language.knownProblems().length;
  if (count === 0 && start.length < 4) return [];
  return [{ attachment: { kind: 'problems', id: 'problems', label }, detail: String(count) }];
}

async function suggestSymbols(query: string, reader: Reader): Promise<Mention[]> {
  if (query.length < 2) return [];
  const asking = vscode.commands.executeCommand<vscode.SymbolInformation[]>(
    'vscode.executeWorkspaceSymbolProvider',
    query,
  );
  const symbols = (await within(SYMBOLS_MS, asking).catch(() => [])) ?? [];
  const best = fuzzysort.go(query, symbols, { key: 'name', limit: MAX_SYMBOLS });
  const mentions = best.map(async ({ obj: { name, location } }): Promise<Mention[]> => {
    const place = await reader.resolve(location.uri.fsPath, { exact: true }).catch(() => undefined);
    if (!place) return [];
    const lines = {
      startLine: location.range.start.line + 1,
      endLine: location.range.end.line + 1,
    };
    const uri = pathToFileURL(place.path).href;
    const id = `${uri}:${lines.startLine}:${name}`;
    const attachment: Attachment = { kind: 'symbol', id, label: name, uri, ...lines };
    return [{ attachment, detail: `${place.shown}:${lines.startLine}` }];
  });
  return (await Promise.all(mentions)).flat();
}
