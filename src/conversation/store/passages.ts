import { isRecord, tryParse } from '../../common/json';
import type { ToolCall } from '../../kernel/message';
import { getBlocks, type Entry } from '../log/entry';

/** What `recall` searches in a conversation. */
export function extractPassages(entries: Entry[]): { text: string; where: string }[] {
  const title = entries.findLast((entry) => entry.type === 'title')?.title ?? '';
  const tools = new Map<string, string>();
  return entries.flatMap((entry) =>
    getBlocks(entry).flatMap((block) => {
      if (block.type === 'tool_call') tools.set(block.id, describeSource(block));
      if (block.type !== 'text' && block.type !== 'tool_result') return [];
      const role = entry.type === 'message' ? entry.message.role : '';
      const speaker = block.type === 'text' ? role : tools.get(block.callId);
      // Earlier hits would only echo.
      if (speaker === 'recall') return [];
      const day = new Date(entry.at).toISOString().slice(0, 10);
      return { text: block.text, where: `conversation "${title}", ${day}, ${speaker}` };
    }),
  );
}

/** With the path, so that the model can cite or reread what a hit quotes. */
function describeSource({ name, input }: ToolCall): string {
  const parsed = tryParse(input);
  const path = name !== 'recall' && isRecord(parsed) ? parsed.path : undefined;
  return typeof path === 'string' ? `${name} ${path}` : name;
}
