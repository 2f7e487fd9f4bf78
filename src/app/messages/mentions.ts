import { basename, posix } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as l10n from '@vscode/l10n';
import type { Attachment } from '../../conversation/store/draft';
import type { Place } from '../../files/paths';
import type { Reader } from '../../files/types';

const MAX_TYPED = 20;
const TYPED_MENTION = /(?<![\w@/])@([^\s。，；：！？]+)/g;

export interface Mention {
  attachment: Attachment;
  detail: string;
}

/** Ids say what is attached, so that attaching it again replaces its chip. */
export function attachPlace(place: Place, kind: 'file' | 'folder' = 'file'): Attachment {
  const label = place.shown === '.' ? basename(place.path) : posix.basename(place.shown);
  const uri = pathToFileURL(place.path).href;
  return { kind, id: uri, label, uri };
}

/** What `@name` stands for, besides a path. */
export function listNamed(): Mention[] {
  return [
    {
      attachment: { kind: 'changes', id: 'changes', label: 'changes' },
      detail: l10n.t('What git has not committed'),
    },
    {
      attachment: { kind: 'terminal', id: 'terminal', label: 'terminal' },
      detail: l10n.t('The last command and its output'),
    },
  ];
}

/** The mentions that were typed out in full, not picked from the list. Code is left alone. */
export async function findTypedMentions(text: string, reader: Reader): Promise<Attachment[]> {
  const prose = text.replace(/```[^]*?```|`[^`\n]*`/g, '');
  const words = [...prose.matchAll(TYPED_MENTION)].map(([, word = '']) =>
    word.replace(/[.,;:!?)"'。，；：！？）]+$/, ''),
  );
  const found = [...new Set(words)].slice(0, MAX_TYPED).map(async (word) => {
    const named = listNamed().find(({ attachment }) => attachment.id === word);
    if (named) return named.attachment;
    // A bare word, such as `@test`, is more often an annotation than a folder.
    const place = /[./]/.test(word) ? await reader.resolve(word).catch(() => undefined) : undefined;
    const stats = place && (await reader.stat(place));
    return stats ? attachPlace(place, stats.isFolder ? 'folder' : 'file') : [];
  });
  return (await Promise.all(found)).flat();
}
