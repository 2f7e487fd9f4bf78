import type { Conversation } from '../../src/conversation/conversation';

/** What the transcript says to the user alone. */
export function listNotices({ log }: Conversation): string[] {
  return log.entries.flatMap((entry) => (entry.type === 'notice' ? entry.text : []));
}

/** What the model has been told that the user did not type. */
export function listNews({ state }: Conversation): string[] {
  const blocks = state.context.messages.flatMap((message) => message.blocks);
  return blocks.flatMap((block) =>
    block.type === 'text' && block.origin === 'news' ? block.text : [],
  );
}

/** The texts of its tools' results. */
export function listResults({ state }: Conversation): string[] {
  const blocks = state.context.messages.flatMap((message) => message.blocks);
  return blocks.flatMap((block) => (block.type === 'tool_result' ? block.text : []));
}
