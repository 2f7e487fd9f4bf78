import { isRecord, tryParse } from '../../common/json';
import type { ToolCall } from '../../kernel/message';

export const CALL_TAG = '<tool_call>';
/** How Llama and Qwen Coder start a call that has no tag. */
export const BARE_CALL = '{"name"';

/** A tag with JSON in it. The closing tag may be missing, since some servers stop at it. */
const TAGGED = /<tool_call>\s*([[{].*?)(<\/tool_call>|$)/gs;

/**
 * Finds the calls that a model wrote as text. They open or close the reply: with prose on both
 * sides, inside a sentence or inside a code block, the same markup is a quotation.
 */
export function textCalls(
  text: string,
  offered: string[],
  truncated: boolean,
): { prose: string; calls: ToolCall[] } | undefined {
  if (text.trimStart().startsWith(BARE_CALL)) {
    const calls = parseCalls(text, offered, truncated);
    return calls && { prose: '', calls };
  }
  let calls: ToolCall[] = [];
  let start = 0;
  let end = 0;
  for (const { 0: markup, 1: json = '', 2: closed, index } of text.matchAll(TAGGED)) {
    const found = parseCalls(json, offered, Boolean(closed) || truncated);
    if (!found) continue;
    if (calls.length === 0 || text.slice(end, index).trim()) [calls, start] = [[], index];
    calls.push(...found);
    end = index + markup.length;
  }
  const before = text.slice(0, start);
  const after = text.slice(end).trim();
  const inSentence = !/(^|[\n.!])[ \t]*$/.test(before);
  const inCode = before.split('```').length % 2 === 0;
  if (calls.length === 0 || inSentence || inCode || (before.trim() && after)) return undefined;
  return { prose: before.trim() || after, calls };
}

/** A broken call stays a call if `keepBroken`, so that its error shows the model a right one. */
function parseCalls(json: string, offered: string[], keepBroken: boolean): ToolCall[] | undefined {
  const call = (name: unknown, input: string): ToolCall[] =>
    typeof name === 'string' && offered.includes(name)
      ? [{ type: 'tool_call', id: '', name, input }]
      : [];
  const parsed = tryParse(json);
  if (parsed === undefined) {
    const broken = keepBroken ? call(/"name":\s*"([^"]+)"/.exec(json)?.[1], json) : [];
    return broken.length ? broken : undefined;
  }
  const calls = [parsed]
    .flat()
    .filter(isRecord)
    .flatMap(({ name, parameters = {}, arguments: input = parameters }) =>
      call(name, typeof input === 'string' ? input : JSON.stringify(input)),
    );
  return calls.length ? calls : undefined;
}
