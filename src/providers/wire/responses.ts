import OpenAI from 'openai';
import { isRecord } from '../../common/json';
import type { Block, ImageBlock, Message } from '../../kernel/message';
import type { Reply } from '../../kernel/provider';
import { chooseEffort, chooseOutputTokens } from '../profile';
import { createEarlyEndError, StreamFault } from '../transport/errors';
import type { Adapter } from './adapter';
import { readStop, readUsage } from './ending';
import { createHistoryConverter, formatArguments, formatResult, toDataUrl } from './history';
import { asArguments, asRecord, asRecords, asText } from './loose';
import { toWellFormed } from './well-formed';

type Body = OpenAI.Responses.ResponseCreateParamsStreaming;
type Input = OpenAI.Responses.ResponseInputItem;
type Fields = Record<string, unknown>;

const MAX_CACHE_KEY_LENGTH = 64;

const history = createHistoryConverter(({ role, blocks }) =>
  blocks.map((block) => toInput(block, role)),
);

export const adapter: Adapter<Body> = {
  body(profile, { system, tools, messages, cacheKey }) {
    const { model, thinking = !/^gpt-[34]/.test(model), reasoningSummary = true } = profile;
    const effort = chooseEffort(profile);
    const maxOutputTokens = chooseOutputTokens(profile);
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
        reasoning: { ...(reasoningSummary && { summary: 'auto' }), ...(effort && { effort }) },
        include: ['reasoning.encrypted_content'],
      }),
      ...(maxOutputTokens && { max_output_tokens: maxOutputTokens }),
      ...(cacheKey && { prompt_cache_key: cacheKey.slice(0, MAX_CACHE_KEY_LENGTH) }),
      ...(system && { instructions: system.toWellFormed() }),
      ...(tools.length > 0 && { tools: toWellFormed(functions) }),
      input: history(profile, messages),
    };
  },

  async read(body, { options, signal, emit, source }) {
    // Only an item's `done` copy is whole. The token limit may leave text or a call without one.
    const items: Fields[] = [];
    const openCalls = new Map<unknown, Fields>();
    let openText = '';
    let response: Fields | undefined;

    const client = new OpenAI(options);
    const events: AsyncIterable<unknown> = await client.responses.create(body, { signal });
    for await (const given of events) {
      const event = asRecord(given);
      const item = asRecord(event.item);
      switch (event.type) {
        case 'response.output_text.delta':
        case 'response.refusal.delta':
          openText += asText(event.delta);
          emit({ type: 'text', text: asText(event.delta) });
          break;
        case 'response.reasoning_summary_part.added':
          if (event.summary_index) emit({ type: 'thinking', text: '\n\n' });
          break;
        case 'response.reasoning_summary_text.delta':
        case 'response.reasoning_text.delta':
          emit({ type: 'thinking', text: asText(event.delta) });
          break;
        case 'response.output_item.added':
          if (item.type === 'function_call') openCalls.set(item.call_id, item);
          break;
        case 'response.output_item.done':
          if (item.type === 'function_call') openCalls.delete(item.call_id);
          if (item.type === 'message') openText = '';
          items.push(item);
          break;
        case 'response.completed':
        case 'response.incomplete':
          response = { status: event.type.replace('response.', ''), ...asRecord(event.response) };
          break;
        case 'response.failed':
          throw new StreamFault(asRecord(event.response).error || event.type);
        case 'error':
          throw new StreamFault(event);
        default:
      }
    }
    if (!response || (openCalls.size > 0 && response.status !== 'incomplete'))
      throw createEarlyEndError();

    const blocks = items.flatMap((item) => toBlock(item, source));
    if (openText) blocks.push({ type: 'text', text: openText });
    blocks.push(...[...openCalls.values()].flatMap((item) => toBlock(item, source)));
    const usage = isRecord(response.usage) ? readUsage(response.usage) : undefined;
    const stop = readStatus(response, items);
    // llama.cpp and Ollama call a reply complete even when the limit cut it.
    const atLimit = (usage?.output ?? 0) >= (body.max_output_tokens ?? Infinity);
    return { blocks, stop: stop === 'end' && atLimit ? 'length' : stop, usage };
  },
};

function readStatus({ status, error, incomplete_details }: Fields, items: Fields[]): Reply['stop'] {
  if (error) throw new StreamFault(error);
  if (items.some(({ content }) => asRecords(content)[0]?.type === 'refusal')) return 'refusal';
  const reason = asText(asRecord(incomplete_details).reason) || asText(status);
  if (reason === 'incomplete') return 'length';
  return !reason || reason === 'completed' ? 'end' : readStop(reason);
}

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

function toBlock(item: Fields, source: string): Block[] {
  switch (item.type) {
    case 'message': {
      const phase = asText(item.phase);
      const text = asRecords(item.content)
        .map((part) => asText(part.text) || asText(part.refusal))
        .join('');
      return [{ type: 'text', text, ...(phase && { opaque: { source, data: { phase } } }) }];
    }
    case 'reasoning': {
      const { status, ...data } = item;
      const summary = asRecords(data.summary);
      const parts = summary.length > 0 ? summary : asRecords(data.content);
      const text = parts.map((part) => asText(part.text)).join('\n\n');
      const replay = asText(data.encrypted_content) && { opaque: { source, data } };
      return [{ type: 'thinking', text, ...replay }];
    }
    case 'function_call': {
      const [id, name] = [asText(item.call_id), asText(item.name)];
      return [{ type: 'tool_call', id, name, input: asArguments(item.arguments) }];
    }
    default:
      return [];
  }
}
