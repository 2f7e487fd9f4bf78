import * as l10n from '@vscode/l10n';
import { attempt } from '../../common/attempt';
import { tryParse } from '../../common/json';
import { refuseNewer } from '../../common/stored-format';
import { LOG_FORMAT, type Entry } from './entry';
import { upgradeEntry } from './upgrade';

export const LOG_FILE = 'log.jsonl';

/** `type` comes first, so that a line's kind shows without parsing it. */
export function formatEntry({ type, ...rest }: Entry): string {
  return `${JSON.stringify({ type, ...rest })}\n`;
}

/** Undefined for a line that a crash tore. Throws on the header of a newer format. */
export function parseEntry(line: string): Entry | undefined {
  const entry = tryParse(line) as Entry | undefined;
  if (entry?.type === 'header') refuseNewer(l10n.t('This conversation'), entry.format, LOG_FORMAT);
  if (!entry?.type) return undefined;
  // One damaged entry must not keep the rest from being listed or searched.
  attempt(() => upgradeEntry(entry));
  return entry;
}

export function parseLog(text: string): Entry[] {
  return text
    .trimEnd()
    .split('\n')
    .map(parseEntry)
    .filter((entry) => entry !== undefined);
}
