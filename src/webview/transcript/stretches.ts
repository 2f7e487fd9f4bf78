import * as l10n from '@vscode/l10n';
import type { CallRow, Row } from './rows';

/** Reads and searches that follow one another, with any thinking between them. */
export interface StretchRow {
  kind: 'stretch';
  key: string;
  rows: Row[];
}

/** Gives each call a row of its own after its reply, and gathers those that only look. */
export function foldStretches(rows: Row[]): (Row | StretchRow)[] {
  const folded: (Row | StretchRow)[] = [];
  for (const row of rows.flatMap(separateCalls)) {
    const last = folded.at(-1);
    const isLook = row.kind === 'call' && looks(row);
    const isThought = row.kind === 'reply' && !row.text && row.calls[0] && looks(row.calls[0]);
    if (last?.kind === 'stretch' && (isLook || isThought)) last.rows.push(row);
    else folded.push(isLook ? { kind: 'stretch', key: `stretch ${row.key}`, rows: [row] } : row);
  }
  return folded;
}

function looks({ title }: CallRow): boolean {
  return title?.looksAt !== undefined;
}

function separateCalls(row: Row): Row[] {
  if (row.kind !== 'reply' || row.calls.length === 0) return [row];
  const calls = row.calls.flatMap((call): Row[] =>
    call.threads.length > 0 ? call.threads : [{ kind: 'call', ...call, replyIndex: row.index }],
  );
  return row.text.trim() || row.thinking ? [row, ...calls] : calls;
}

/** Such as "Read 6 files, 3 searches". It counts only what succeeded, and a file once. */
export function describeStretch(calls: CallRow[]): string {
  const done = calls.flatMap(({ title, result }) => (result?.status === 'ok' && title) || []);
  const list = (kind: string) => done.filter(({ looksAt }) => looksAt === kind);
  const count = (n: number, one: string, many: string) => (n === 0 ? [] : n === 1 ? one : many);
  const files = new Set(list('file').map(({ subject }) => subject.replace(/:\d+$/, ''))).size;
  const [searches, folders, lookups, pages] = [
    list('search').length,
    list('folder').length,
    list('code').length,
    list('page').length,
  ];
  const parts = [
    count(files, l10n.t('Read 1 file'), l10n.t('Read {0} files', files)),
    count(searches, l10n.t('1 search'), l10n.t('{0} searches', searches)),
    count(folders, l10n.t('1 folder listed'), l10n.t('{0} folders listed', folders)),
    count(lookups, l10n.t('1 code lookup'), l10n.t('{0} code lookups', lookups)),
    count(pages, l10n.t('1 web page'), l10n.t('{0} web pages', pages)),
  ].flat();
  return parts.length > 0
    ? parts.reduce((all, part) => l10n.t('{0}, {1}', all, part))
    : l10n.t('Reading and searching');
}
