import { responses } from './responses';
import {
  addImage,
  addResult,
  addText,
  demand,
  forbid,
  parseArguments,
  turn,
  type Json,
  type SeenMessage,
  type Wire,
} from './wire';

export const chat: Wire = {
  format: 'openai-compatible',

  read(body) {
    forbid(body, 'input', 'instructions', 'max_completion_tokens');
    demand(body.tools?.length !== 0, 'tools must not be an empty array');
    const messages: SeenMessage[] = [];
    let system = '';
    body.messages.forEach((item: Json, index: number) => {
      if (item.role === 'system') {
        demand(index === 0, 'System message must be at the beginning.');
        system = item.content;
      } else if (item.role === 'tool') {
        demand(typeof item.content === 'string', 'tool messages are text only');
        addResult(turn(messages, 'user'), { id: item.tool_call_id, text: item.content });
      } else {
        demand(['user', 'assistant'].includes(item.role), `unexpected role: ${item.role}`);
        demand(item.content?.length || item.tool_calls?.length, 'content must be non-empty');
        demand(item.tool_calls?.length !== 0, 'tool_calls must not be an empty array');
        const message = turn(messages, item.role);
        message.thinking += item.reasoning_content ?? item.reasoning ?? '';
        if (Array.isArray(item.content)) {
          for (const part of item.content) {
            if (part.type === 'image_url') addImage(message, part.image_url.url);
            else addText(message, part.text);
          }
        } else if (item.content) addText(message, item.content);
        for (const { id, function: call } of item.tool_calls ?? []) {
          demand(id && id.length <= 40, `Invalid tool call id: ${id}`);
          message.calls.push({ id, name: call.name, input: parseArguments(call.arguments) });
        }
      }
    });
    return { system, tools: (body.tools ?? []).map((tool: Json) => tool.function.name), messages };
  },

  write({ thinking = '', text = '', calls, stop, reason, asParts, usage, pieces }, body) {
    const chunk = (delta: object, finish_reason: string | null = null) => ({
      choices: [{ index: 0, delta, finish_reason }],
    });
    const end = calls.length ? 'tool_calls' : 'stop';
    const totals = {
      prompt_tokens: usage.input,
      prompt_tokens_details: { cached_tokens: usage.cacheRead },
      completion_tokens: usage.output,
      total_tokens: usage.input + usage.output + (usage.unlisted ?? 0),
      ...(usage.cost !== undefined && {
        cost: usage.cost,
        is_byok: usage.upstreamCost !== undefined,
        cost_details: { upstream_inference_cost: usage.upstreamCost ?? usage.cost },
      }),
    };
    const toParts = (text: string) => [{ type: 'text', text }];
    const think = (part: string) =>
      asParts
        ? { content: [{ type: 'thinking', thinking: toParts(part) }] }
        : { reasoning_content: part };
    const usual = { end, length: 'length', refusal: 'content_filter' }[stop ?? 'end'];
    return {
      content: [
        chunk({ role: 'assistant', content: '' }),
        ...pieces(thinking).map((part) => chunk(think(part))),
        ...pieces(text).map((part) => chunk({ content: asParts ? toParts(part) : part })),
        ...calls.flatMap(({ id, name, json }, index) => [
          chunk({
            tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }],
          }),
          ...pieces(json).map((part) =>
            chunk({ tool_calls: [{ index, function: { arguments: part } }] }),
          ),
        ]),
      ],
      ending: [
        chunk({}, reason === undefined ? usual : reason),
        ...(body.stream_options?.include_usage ? [{ choices: [], usage: totals }] : []),
        'data: [DONE]\n\n',
      ],
    };
  },

  overloaded: { error: { code: 502, message: 'Overloaded' } },
  overflow: (tokens, limit) => ({
    status: 400,
    message: `This model's maximum context length is ${limit} tokens. You requested ${tokens}.`,
  }),
  errorBody: responses.errorBody,
};
