import * as l10n from '@vscode/l10n';
import { clip } from '../common/clip';
import type { Message } from '../kernel/message';
import { getTypedText } from '../memory/news';
import type { Title } from './log/entry';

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
export function createForkTitle({ title, hasForkMark }: Title): Title {
  const marked = hasForkMark ? title : clip(l10n.t('Fork: {0}', title), MAX_TITLE_CHARS);
  return { title: marked, hasForkMark: true };
}

/** For a title of which only the text is known: one that the user typed, or an old log's. */
export function toTitle(title: string): Title {
  return title.startsWith(l10n.t('Fork: {0}', '')) ? { title, hasForkMark: true } : { title };
}
