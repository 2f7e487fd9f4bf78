import type OpenAI from 'openai';
import type { Block, ImageBlock, Message, Usage } from '../../kernel/message';
import { endedEarly, StreamFault } from '../transport/errors';
import { openai } from '../transport/openai-client';
import { through } from '../transport/transport';
import type { Adapter } from './adapter';
import { encodeBody } from './encode';
import { createHistoryConverter, formatArguments, formatResult, toDataUrl } from './history';
import { toWellFormed } from './well-formed';

type Body = OpenAI.Responses.ResponseCreateParamsStreaming;
type Input = OpenAI.Responses.ResponseInputItem;
type Output = OpenAI.Responses.ResponseOutputItem;

const MAX_CACHE_KEY_LENGTH = 64;

const history = createHistoryConverter(({ role, blocks }) =>
  blocks.map((block) => toInput(block, role)),
);

export const adapter: Adapter<Body> = {
  body(profile, { system, tools, messages, cacheKey }) {
    const { model, effort, maxOutputTokens, thinking = !/^gpt-[34]/.test(model) } = profile;
    const functions = tools.map(({ name, description, schema: parameters }) => ({
      type: 'function' as const,
      name,
      description,
      parameters,
      // Left out, it means strict, which refuses optional properties.
      strict: false,
    }));
    return {
      model,
      stream: true,
      store: false,
      ...(thinking && {
        reasoning: { summary: 'auto', ...(effort && { effort }) },
        include: ['reasoning.encrypted_content'],
      }),
      ...(maxOutputTokens && { max_output_tokens: maxOutputTokens }),
      ...(cacheKey && { prompt_cache_key: cacheKey.slice(0, MAX_CACHE_KEY_LENGTH) }),
      ...(system && { instructions: system.toWellFormed() }),
      ...(tools.length > 0 && { tools: toWellFormed(functions) }),
      input: history(profile, messages),
    };
  },

  async read(body, { send, emit, source }) {
    // Only an item's `done` copy is whole. The token limit may leave text or a call without one.
    const items: Output[] = [];
    const openCalls = new Map<string, Output>();
    let openText = '';
    let response: OpenAI.Responses.Response | undefined;

    for await (const event of await openai.responses.create(body, {
      ...encodeBody(body, 'input'),
      ...through(send),
    })) {
      switch (event.type) {
        case 'response.output_text.delta':
        case 'response.refusal.delta':
          openText += event.delta;
          emit({ type: 'text', text: event.delta });
          break;
        case 'response.reasoning_summary_part.added':
          if (event.summary_index > 0) emit({ type: 'thinking', text: '\n\n' });
          break;
        case 'response.reasoning_summary_text.delta':
        case 'response.reasoning_text.delta':
          emit({ type: 'thinking', text: event.delta });
          break;
        case 'response.output_item.added':
          if (event.item.type === 'function_call') openCalls.set(event.item.call_id, event.item);
          break;
        case 'response.output_item.done':
          if (event.item.type === 'function_call') openCalls.delete(event.item.call_id);
          if (event.item.type === 'message') openText = '';
          items.push(event.item);
          break;
        case 'response.completed':
        case 'response.incomplete':
          response = event.response;
          break;
        case 'response.failed':
          throw new StreamFault(event.response.error ?? event.type);
        case 'error':
          throw new StreamFault(event);
        default:
      }
    }
    if (!response || (openCalls.size > 0 && response.status !== 'incomplete')) throw endedEarly();

    const blocks = items.flatMap((item) => toBlock(item, source));
    if (openText) blocks.push({ type: 'text', text: openText });
    blocks.push(...[...openCalls.values()].flatMap((item) => toBlock(item, source)));
    const refused =
      response.incomplete_details?.reason === 'content_filter' ||
      items.some((item) => item.type === 'message' && item.content[0]?.type === 'refusal');
    // llama.cpp and Ollama call a reply complete even when the limit cut it.
    const atLimit = (response.usage?.output_tokens ?? 0) >= (body.max_output_tokens ?? Infinity);
    const stop = refused
      ? 'refusal'
      : response.status === 'incomplete' || atLimit
        ? 'length'
        : 'end';
    return { blocks, stop, usage: response.usage ? toUsage(response.usage) : undefined };
  },
};

/** Messages and calls go back without their item ids, which refer to storage that is off. */
function toInput(block: Block, role: Message['role']): Input {
  switch (block.type) {
    case 'text':
      return { type: 'message', role, content: block.text, ...(block.opaque?.data as object) };
    case 'image':
      return { type: 'message', role, content: [toImage(block)] };
    case 'thinking':
      return block.opaque?.data as Input;
    case 'tool_call': {
      const { id: call_id, name } = block;
      return { type: 'function_call', call_id, name, arguments: formatArguments(block) };
    }
    case 'tool_result': {
      const text = formatResult(block);
      const output = block.images?.length
        ? [{ type: 'input_text', text } as const, ...block.images.map(toImage)]
        : text;
      return { type: 'function_call_output', call_id: block.callId, output };
    }
  }
}

function toImage(image: ImageBlock) {
  return { type: 'input_image', image_url: toDataUrl(image), detail: 'auto' } as const;
}

function toBlock(item: Output, source: string): Block[] {
  switch (item.type) {
    case 'message': {
      const { content, phase } = item;
      const text = content.map((part) => ('text' in part ? part.text : part.refusal)).join('');
      return [{ type: 'text', text, ...(phase && { opaque: { source, data: { phase } } }) }];
    }
    case 'reasoning': {
      const { status, ...data } = item;
      const parts = data.summary?.length ? data.summary : (data.content ?? []);
      const text = parts.map((part) => part.text).join('\n\n');
      return [
        { type: 'thinking', text, ...(data.encrypted_content && { opaque: { source, data } }) },
      ];
    }
    case 'function_call': {
      const { call_id: id = '', name, arguments: input = '' } = item;
      return [{ type: 'tool_call', id, name, input }];
    }
    default:
      return [];
  }
}

function toUsage(usage: OpenAI.Responses.ResponseUsage & { cost?: number }): Usage {
  return {
    input: usage.input_tokens,
    output: usage.output_tokens,
    cacheRead: usage.input_tokens_details?.cached_tokens ?? 0,
    cacheWrite: usage.input_tokens_details?.cache_write_tokens ?? 0,
    ...(typeof usage.cost === 'number' && { cost: usage.cost }),
  };
}
