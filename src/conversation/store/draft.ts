import { randomUUID } from 'node:crypto';
import * as l10n from '@vscode/l10n';
import type { ImageBlock, Message, TextBlock } from '../../kernel/message';
import { getTypedText, isTyped } from '../../memory/news';

/** A chip in the input. */
export type Attachment = { id: string; label: string; topic?: TextBlock['topic'] } & (
  | { kind: 'file' | 'folder'; uri: string }
  | { kind: 'symbol'; uri: string; startLine: number; endLine: number }
  | { kind: 'problems' | 'changes' }
  /** Without text, the terminal's last command at the time of sending. */
  | { kind: 'terminal'; text?: string }
  | { kind: 'selection' | 'paste'; text: string }
  | ({ kind: 'image' } & Pick<ImageBlock, 'mediaType' | 'base64'>)
);

export interface Draft {
  text: string;
  attachments: Attachment[];
}

/** Names one state of the input. A page counts its own changes to each draft that it loads. */
export interface Revision {
  writer: string;
  number: number;
}

export interface StoredDraft extends Draft {
  /** The last one that the host has seen, sent or not. */
  revision?: Revision;
}

export function toDraft(message: Message): Draft {
  const attachments = message.blocks.flatMap((block): Attachment[] => {
    const id = randomUUID();
    if (block.type === 'image') return [{ ...block, id, kind: 'image', label: l10n.t('Image') }];
    if (block.type !== 'text' || isTyped(block)) return [];
    const { label = '', text, topic } = block;
    return [{ id, kind: 'selection', label, text, ...(topic && { topic }) }];
  });
  return { text: getTypedText(message), attachments };
}
