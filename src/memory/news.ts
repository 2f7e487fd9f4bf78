import type { Block, Message, TextBlock } from '../kernel/message';

/** Something the model should know that the user did not type. */
export function news(text: string, label?: string, topic?: TextBlock['topic']): Message {
  const block: TextBlock = { type: 'text', text, origin: 'news', label, ...(topic && { topic }) };
  return { role: 'user', blocks: [block] };
}

/** What the model was last told on a topic. */
export function findLatest(messages: Message[], topic: TextBlock['topic']): string | undefined {
  const isOnTopic = (block: Block): block is TextBlock =>
    block.type === 'text' && block.topic === topic;
  return messages.findLast(({ blocks }) => blocks.some(isOnTopic))?.blocks.findLast(isOnTopic)
    ?.text;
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
