import { isRecord, tryParse } from '../../common/json';
import type { ToolCall } from '../../kernel/message';
import type { ToolSpec } from '../../kernel/provider';
import { asRecord } from './loose';

/** What a call in markup starts with. Qwen Coder often leaves out the first. */
export const CALL_TAGS = ['<tool_call>', '<function='];
export const CALL_START = /<tool_call>\s*([[{]|<function=)|<function=/;
/** How Llama and Qwen Coder start a call that has no tag, white space aside. */
export const BARE_CALL = '{"name"';

/** The closing tag of either kind may be missing, since some servers stop at it. */
const JSON_CALL = /<tool_call>\s*(?<json>[[{].*?)(?<end><\/tool_call>|$)/;
const XML_CALL =
  /(<tool_call>\s*)?<function=(?<name>[\w.-]+)>(?<body>.*?)(?<close><\/function>(\s*<\/tool_call>)?|<\/tool_call>|$)/;
const TAGGED = new RegExp(`${JSON_CALL.source}|${XML_CALL.source}`, 'gs');
const PARAMETER = /\s*<parameter=([^>\s]+)>\n?(.*?)\n?<\/parameter>\s*(?=<parameter=|$)/gsy;

/** Makes the start of a reply comparable with `BARE_CALL`: ` { "name"` gives `{"name"`. */
export function trimOpening(text: string): string {
  return text.trimStart().replace(/^\{\s+/, '{');
}

/**
 * Finds the calls that a model wrote as text. They open or close the reply: with prose on both
 * sides, inside a sentence or inside a code block, the same markup is a quotation.
 */
export function findTextCalls(
  text: string,
  offered: readonly ToolSpec[],
  truncated: boolean,
): { prose: string; calls: ToolCall[] } | undefined {
  if (trimOpening(text).startsWith(BARE_CALL)) {
    const calls = parseJsonCalls(text, offered, truncated);
    return calls.length > 0 ? { prose: '', calls } : undefined;
  }
  let calls: ToolCall[] = [];
  let start = 0;
  let end = 0;
  for (const { 0: markup, groups = {}, index } of text.matchAll(TAGGED)) {
    const found = groups.json
      ? parseJsonCalls(groups.json, offered, Boolean(groups.end) || truncated)
      : parseXmlCall(groups, offered, truncated);
    if (found.length === 0) continue;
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

function toCall(name: unknown, input: string, offered: readonly ToolSpec[]): ToolCall[] {
  const tool = offered.find((each) => each.name === name);
  return tool ? [{ type: 'tool_call', id: '', name: tool.name, input }] : [];
}

/** A broken call stays a call if `keepBroken`, so that its error shows the model a right one. */
function parseJsonCalls(json: string, offered: readonly ToolSpec[], keepBroken: boolean) {
  const parsed = tryParse(json);
  if (parsed === undefined) {
    return keepBroken ? toCall(/"name":\s*"([^"]+)"/.exec(json)?.[1], json, offered) : [];
  }
  return [parsed]
    .flat()
    .filter(isRecord)
    .flatMap(({ name, parameters = {}, arguments: input = parameters }) =>
      toCall(name, typeof input === 'string' ? input : JSON.stringify(input), offered),
    );
}

function parseXmlCall(
  { name, body = '', close }: Partial<Record<string, string>>,
  offered: readonly ToolSpec[],
  truncated: boolean,
): ToolCall[] {
  // Without its end, more parameters may have been coming.
  if (!close) return truncated ? toCall(name, `<function=${name}>${body}`, offered) : [];
  // What is left is Llama's JSON, or else broken, and then fails as input.
  if (body.replace(PARAMETER, '').trim()) return toCall(name, body.trim(), offered);
  const properties = asRecord(offered.find((tool) => tool.name === name)?.schema.properties);
  const entries = [...body.matchAll(PARAMETER)].map(([, key = '', text = '']) => {
    // The markup has no types, so only the schema tells the text `5` from the number.
    const isText = [asRecord(properties[key]).type].flat().includes('string');
    const json = text.replace(/^(True|False)$/, (word) => word.toLowerCase());
    return [key, isText ? text : (tryParse(json) ?? text)];
  });
  return toCall(name, JSON.stringify(Object.fromEntries(entries)), offered);
}
