import Anthropic from '@anthropic-ai/sdk';
import type { Block, ImageBlock, Usage } from '../../kernel/message';
import type { Reply, ToolSpec } from '../../kernel/provider';
import { chooseEffort, chooseOutputTokens, getUsualOutputTokens, type Profile } from '../profile';
import { createEarlyEndError } from '../transport/errors';
import type { Adapter } from './adapter';
import { checkCallsArrived, readStop } from './ending';
import { createHistoryConverter, parseCallInput } from './history';
import { asAmount, asArguments, asRecord, asText } from './loose';
import { toWellFormed } from './well-formed';

type Body = Anthropic.MessageCreateParamsStreaming;
type Fields = Record<string, unknown>;

const MIN_BUDGET = 1024;
const BUDGETS = { low: 2048, medium: 8192, high: 16_384, xhigh: 24_576, max: 32_768 };
const CACHED = { cache_control: { type: 'ephemeral' } } as const;

const history = createHistoryConverter<Anthropic.MessageParam>(({ role, blocks }) => [
  { role, content: blocks.map(toContent) },
]);

export const adapter: Adapter<Body> = {
  body(profile, { system, tools, messages }) {
    const maxTokens = chooseOutputTokens(profile) ?? getUsualOutputTokens(profile);
    return {
      model: profile.model,
      max_tokens: maxTokens,
      stream: true,
      ...reasoning(profile, maxTokens),
      // Caches the whole conversation, and the system prompt apart, as that outlives a compaction.
      ...CACHED,
      ...(system.trim() && { system: [{ type: 'text', text: system.toWellFormed(), ...CACHED }] }),
      ...(tools.length > 0 && { tools: toWellFormed(tools.map(toTool)) }),
      messages: history(profile, messages),
    };
  },

  async read(body, { options, signal, emit, source }) {
    const drafts = new Map<unknown, Draft>();
    let counts: Fields = {};
    let ending: Fields = {};
    let complete = false;

    const client = new Anthropic({ ...options, openTelemetry: false, streamIdleTimeout: null });
    // Raw events, because the SDK's helper repairs a call that was cut into one that looks whole.
    const events: AsyncIterable<unknown> = await client.messages.create(body, { signal });
    for await (const given of events) {
      const event = asRecord(given);
      if (event.type === 'content_block_delta') {
        const delta = asRecord(event.delta);
        const draft = drafts.get(event.index);
        if (!draft) continue;
        if (delta.type === 'input_json_delta') draft.streamed += asText(delta.partial_json);
        else if (delta.type === 'signature_delta') draft.signature += asText(delta.signature);
        else if (delta.type === 'text_delta' || delta.type === 'thinking_delta') {
          const type = delta.type === 'text_delta' ? 'text' : 'thinking';
          const text = asText(delta[type]);
          draft.streamed += text;
          emit({ type, text });
        }
      } else if (event.type === 'content_block_start') {
        const start = asRecord(event.content_block);
        drafts.set(event.index, { start, streamed: '', signature: '' });
      } else if (event.type === 'message_start') counts = asRecord(asRecord(event.message).usage);
      else if (event.type === 'message_delta') {
        ending = { ...ending, ...withoutNulls(event.delta) };
        counts = { ...counts, ...withoutNulls(event.usage) };
      } else if (event.type === 'message_stop') complete = true;
    }
    if (!complete) throw createEarlyEndError();

    const stop = readStop(asText(ending.stop_reason) || 'end_turn');
    const blocks = [...drafts.values()].flatMap((draft) => toBlock(draft, source, stop));
    checkCallsArrived(asText(ending.stop_reason), blocks);
    const explanation = asText(asRecord(ending.stop_details).explanation);
    if (explanation) blocks.push({ type: 'text', text: explanation });
    return { blocks, stop, usage: toUsage(counts) };
  },
};

function withoutNulls(fields: unknown): Fields {
  return Object.fromEntries(Object.entries(asRecord(fields)).filter(([, value]) => value !== null));
}

function reasoning(profile: Profile, maxTokens: number): Partial<Body> {
  const { thinking, thinkingOff, effort: wanted } = profile;
  if (thinking === false) return {};
  if (thinking === 'budget') {
    const tokens = wanted && wanted !== 'none' ? BUDGETS[wanted] : 0;
    const budget = Math.min(tokens, Math.floor(maxTokens * 0.75));
    return budget < MIN_BUDGET ? {} : { thinking: { type: 'enabled', budget_tokens: budget } };
  }
  // Left unasked, the newest models think at length, and some cannot be stopped from thinking.
  if (wanted === 'none' && thinkingOff) return { thinking: { type: thinkingOff } };
  if (wanted === 'none' && !thinking) return {};
  const effort = chooseEffort({ ...profile, effort: wanted === 'none' ? 'low' : wanted });
  return {
    // Without `display`, what the model says between calls arrives as empty thinking.
    ...((thinking ?? wanted) && { thinking: { type: 'adaptive', display: 'summarized' } }),
    ...(effort && effort !== 'none' && { output_config: { effort } }),
  };
}

function toTool({ name, description, schema }: ToolSpec): Anthropic.Tool {
  // Combinators are refused at the root. The tool still checks its own input.
  const { oneOf, anyOf, allOf, ...rest } = schema;
  const input_schema = { ...rest, type: 'object' as const };
  return { name, description, input_schema, eager_input_streaming: true };
}

function toContent(block: Block): Anthropic.ContentBlockParam {
  switch (block.type) {
    case 'text':
      return { type: 'text', text: block.text };
    case 'image':
      return toImage(block);
    case 'thinking': {
      const data = block.opaque?.data as { signature: string } | { data: string };
      return 'data' in data
        ? { type: 'redacted_thinking', ...data }
        : { type: 'thinking', thinking: block.text, ...data };
    }
    case 'tool_call':
      return { type: 'tool_use', id: block.id, name: block.name, input: parseCallInput(block) };
    case 'tool_result': {
      const text = block.text.trim() ? block.text : '(no output)';
      return {
        type: 'tool_result',
        tool_use_id: block.callId,
        content: block.images?.length
          ? [{ type: 'text', text }, ...block.images.map(toImage)]
          : text,
        ...(block.status !== 'ok' && { is_error: true }),
      };
    }
  }
}

function toImage({ mediaType, base64 }: ImageBlock): Anthropic.ImageBlockParam {
  return { type: 'image', source: { type: 'base64', media_type: mediaType, data: base64 } };
}

interface Draft {
  start: Fields;
  streamed: string;
  signature: string;
}

function toBlock(draft: Draft, source: string, stop: Reply['stop']): Block[] {
  const { start, streamed } = draft;
  switch (start.type) {
    case 'text':
      return [{ type: 'text', text: asText(start.text) + streamed }];
    case 'thinking': {
      const signature = draft.signature || asText(start.signature);
      const replay = signature && { opaque: { source, data: { signature } } };
      return [{ type: 'thinking', text: asText(start.thinking) + streamed, ...replay }];
    }
    case 'redacted_thinking':
      return [
        { type: 'thinking', text: '', opaque: { source, data: { data: asText(start.data) } } },
      ];
    case 'tool_use': {
      // The opening `{}` is the input of a call without deltas, unless the limit came first.
      const input = streamed || (stop === 'length' ? '' : asArguments(start.input) || '{}');
      return [{ type: 'tool_call', id: asText(start.id), name: asText(start.name), input }];
    }
    default:
      return [];
  }
}

function toUsage(counts: Fields): Usage | undefined {
  const output = asAmount(counts.output_tokens);
  if (output === undefined) return undefined;
  const cacheRead = asAmount(counts.cache_read_input_tokens) ?? 0;
  const cacheWrite = asAmount(counts.cache_creation_input_tokens) ?? 0;
  const input = (asAmount(counts.input_tokens) ?? 0) + cacheRead + cacheWrite;
  return { input, output, cacheRead, cacheWrite };
}
