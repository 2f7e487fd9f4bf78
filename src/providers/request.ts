import type { Message } from '../kernel/message';
import type { Request } from '../kernel/provider';
import type { Facts } from './profile';

export function hasImages({ blocks }: Message): boolean {
  return blocks.some(
    (block) => block.type === 'image' || (block.type === 'tool_result' && block.images?.length),
  );
}

/** What has come since the model last spoke. */
export function listUnanswered({ messages }: Request): Message[] {
  return messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1);
}

/** The text that every server puts in the prompt, for a rough measure of its size. */
export function joinText({ system, tools, messages }: Request): string {
  const texts = messages.flatMap(({ blocks }) =>
    blocks.map((block) => {
      if (block.type === 'tool_call') return block.input;
      return block.type === 'text' || block.type === 'tool_result' ? block.text : '';
    }),
  );
  return [system, ...tools.map(({ description }) => description), ...texts].join('\n');
}

export function withoutRefusedTools(request: Request, { refusedTools }: Facts): Request {
  if (!refusedTools) return request;
  return { ...request, tools: request.tools.filter(({ name }) => !refusedTools.includes(name)) };
}

/** Also drops the signatures on calls and text, which hold encrypted thinking. */
export function withoutThinking(message: Message): Message {
  if (!message.blocks.some((block) => block.type === 'thinking' || block.opaque)) return message;
  const blocks = message.blocks.filter((block) => block.type !== 'thinking');
  return { ...message, blocks: blocks.map(({ opaque, ...block }) => block) };
}
