import * as l10n from '@vscode/l10n';
import { clip } from '../common/clip';
import type { Message } from '../kernel/message';
import { getTypedText } from '../memory/news';

export const MAX_TITLE_CHARS = 80;

/** The first sentence of the first message, which costs no tokens. */
export function createTitle(message: Message): string {
  const text =
    getTypedText(message).trim() || listAttached(message).join(', ') || l10n.t('Untitled');
  const [first = ''] = text.slice(0, 1000).split(/\n|(?<=[^\n]{12}[.?!])\s|(?<=[。？！])/);
  return clip(first.replace(/\s+/g, ' ').replace(/(?<=.)[.。]$/, ''), MAX_TITLE_CHARS);
}

export function listAttached({ blocks }: Message): string[] {
  return blocks.flatMap((block) => {
    if (block.type === 'image') return l10n.t('Image');
    return (block.type === 'text' && block.label) || [];
  });
}

/** The mark goes first, where a narrow list cannot cut it off, and only once. */
export function createForkTitle(title: string): string {
  const mark = l10n.t('Fork: {0}', '');
  return title.startsWith(mark) ? title : clip(mark + title, MAX_TITLE_CHARS);
}
