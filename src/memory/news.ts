import type { Block, Message } from '../kernel/message';

/** Something the model should know that the user did not type. */
export function news(text: string, label?: string): Message {
  return { role: 'user', blocks: [{ type: 'text', text, origin: 'news', label }] };
}

export function isTyped(block: Block): boolean {
  return block.type === 'text' && !block.origin;
}

export function isNews(message: Message): boolean {
  return message.blocks.every((block) => block.type === 'text' && block.origin === 'news');
}

/** What the user typed in this message, without attachments. */
export function getTypedText(message: Message): string {
  if (message.role !== 'user') return '';
  const typed = message.blocks.filter(isTyped);
  return typed.map((block) => (block.type === 'text' ? block.text : '')).join('\n');
}

/** Sent by a person, unlike results and news. */
export function isFromUser(message: Message): boolean {
  return message.role === 'user' && !isNews(message) && message.blocks[0]?.type !== 'tool_result';
}
