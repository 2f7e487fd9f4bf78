import { createHash } from 'node:crypto';
import {
  addImage,
  addResult,
  addText,
  demand,
  forbid,
  turn,
  type Json,
  type SeenMessage,
  type Wire,
} from './wire';

const ERROR_TYPES: Record<number, string> = {
  401: 'authentication_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  500: 'api_error',
  529: 'overloaded_error',
};

const blocksOf = (content: Json = []): Json[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;

const toDataUrl = ({ source }: Json) => `data:${source.media_type};base64,${source.data}`;

/** Visits each block with a function that signs thinking for exactly what came before it. */
function walk(body: Json, visit?: (block: Json, role: Json, sign: Sign) => void): Sign {
  const prefix = createHash('sha256');
  const add = ({ cache_control, ...part }: Json) => prefix.update(JSON.stringify(part));
  const sign = (thinking: string) => prefix.copy().update(thinking).digest('base64');
  (body.tools ?? []).toSorted((a: Json, b: Json) => a.name.localeCompare(b.name)).forEach(add);
  blocksOf(body.system).forEach(add);
  for (const { role, content } of body.messages) {
    demand(role === 'user' || role === 'assistant', `unexpected role: ${role}`);
    demand(content?.length, 'all messages must have non-empty content');
    for (const block of blocksOf(content)) {
      visit?.(block, role, sign);
      add({ role, ...block });
    }
  }
  return sign;
}
type Sign = (thinking: string) => string;

export const anthropic: Wire = {
  format: 'anthropic',

  read(body) {
    forbid(body, 'temperature', 'top_p', 'top_k');
    demand(body.max_tokens > 0, 'max_tokens: Field required');
    if (body.thinking?.type === 'enabled') {
      const budget = body.thinking.budget_tokens;
      demand(budget >= 1024 && budget < body.max_tokens, 'thinking.budget_tokens is out of range');
    }
    demand(body.output_config?.effort !== 'none', 'output_config.effort: invalid value');
    const system = blocksOf(body.system).map((block) => block.text);
    demand(!system.some((text) => !text.trim()), 'system: text content blocks must be non-empty');
    for (const { input_schema: schema } of body.tools ?? []) {
      demand(schema?.type === 'object', 'input_schema.type: must be object');
      forbid(schema, 'oneOf', 'anyOf', 'allOf');
    }
    const messages: SeenMessage[] = [];
    let breakpoints = [body, ...blocksOf(body.system), ...(body.tools ?? [])].filter(
      (part) => part.cache_control,
    ).length;
    walk(body, (block, role, sign) => {
      const message = turn(messages, role);
      if (block.cache_control) demand(++breakpoints <= 4, 'at most 4 blocks with cache_control');
      if (block.type === 'text') addText(message, block.text);
      else if (block.type === 'image') addImage(message, toDataUrl(block));
      else if (block.type === 'thinking') {
        demand(
          block.signature === sign(block.thinking),
          'Invalid `signature` in `thinking` block. The block is bound to a different conversation.',
        );
        message.thinking += block.thinking;
      } else if (block.type === 'tool_use') {
        demand(/^[\w-]+$/.test(block.id), `tool_use.id: invalid: ${block.id}`);
        demand(block.input?.constructor === Object, 'tool_use.input: must be an object');
        message.calls.push({ id: block.id, name: block.name, input: block.input });
      } else if (block.type === 'tool_result') {
        let text = '';
        for (const part of blocksOf(block.content)) {
          if (part.type === 'image') addImage(message, toDataUrl(part), true);
          else text += part.text;
        }
        demand(text || !block.is_error, 'content cannot be empty if `is_error` is true');
        addResult(message, { id: block.tool_use_id, text, isError: block.is_error === true });
      } else demand(block.type === 'redacted_thinking', `unknown block type: ${block.type}`);
    });
    const tools = (body.tools ?? []).map((tool: Json) => tool.name);
    return { system: system.join('\n'), tools, messages };
  },

  write({ serial, thinking, text, calls, stop, reason, usage, pieces }, body) {
    const blocks: [start: object, deltas: object[]][] = [];
    if (thinking !== undefined) {
      const deltas = pieces(thinking).map((thinking) => ({ type: 'thinking_delta', thinking }));
      const signature = { type: 'signature_delta', signature: walk(body)(thinking) };
      blocks.push([{ type: 'thinking', thinking: '', signature: '' }, [...deltas, signature]]);
    }
    if (text !== undefined) {
      const deltas = pieces(text).map((text) => ({ type: 'text_delta', text }));
      blocks.push([{ type: 'text', text: '' }, deltas]);
    }
    for (const { id, name, json } of calls) {
      const deltas = pieces(json).map((part) => ({ type: 'input_json_delta', partial_json: part }));
      blocks.push([{ type: 'tool_use', id, name, input: {} }, deltas]);
    }
    const message = {
      id: `msg_${serial}`,
      type: 'message',
      role: 'assistant',
      model: body.model,
      content: [],
      usage: {
        input_tokens: usage.input - usage.cacheRead,
        cache_read_input_tokens: usage.cacheRead,
        cache_creation_input_tokens: 0,
        output_tokens: 1,
      },
    };
    const end = calls.length ? 'tool_use' : 'end_turn';
    const usual = { end, length: 'max_tokens', refusal: 'refusal' }[stop ?? 'end'];
    return {
      content: [
        { type: 'message_start', message },
        ...blocks.flatMap(([content_block, deltas], index) => [
          { type: 'content_block_start', index, content_block },
          ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
          { type: 'content_block_stop', index },
        ]),
      ],
      ending: [
        {
          type: 'message_delta',
          delta: { stop_reason: reason === undefined ? usual : reason },
          usage: { input_tokens: null, output_tokens: usage.output },
        },
        { type: 'message_stop' },
      ],
    };
  },

  overloaded: { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } },
  overflow: (tokens, limit) => ({
    status: 400,
    message: `prompt is too long: ${tokens} tokens > ${limit} maximum`,
  }),
  errorBody: ({ status, type = ERROR_TYPES[status] ?? 'invalid_request_error', message }) => ({
    type: 'error',
    error: { type, message },
  }),
};
