import * as l10n from '@vscode/l10n';
import { LOG_FORMAT, type Entry } from './entry';

export const LOG_FILE = 'log.jsonl';

/** `type` comes first, so that a line's kind shows without parsing it. */
export function formatEntry({ type, ...rest }: Entry): string {
  return `${JSON.stringify({ type, ...rest })}\n`;
}

/** Undefined for a line that a crash tore. Throws on the header of a newer format. */
export function parseEntry(line: string): Entry | undefined {
  let entry: Entry | null;
  try {
    entry = JSON.parse(line) as Entry | null;
  } catch {
    return undefined;
  }
  if (entry?.type === 'header' && entry.format > LOG_FORMAT) {
    throw new Error(
      l10n.t(
        'This conversation is in format {0}, and this Loupe reads up to format {1}. Update Loupe to open it. The file was left as it is.',
        entry.format,
        LOG_FORMAT,
      ),
    );
  }
  return entry?.type ? entry : undefined;
}

export function parseLog(text: string): Entry[] {
  return text.split('\n').flatMap((line) => parseEntry(line) ?? []);
}
