import Anthropic from '@anthropic-ai/sdk';
import type { Block, ImageBlock, Usage } from '../../kernel/message';
import type { Reply, ToolSpec } from '../../kernel/provider';
import type { Profile } from '../profile';
import { endedEarly, StreamFault } from '../transport/errors';
import { CLIENT_OPTIONS, through } from '../transport/transport';
import type { Adapter } from './adapter';
import { encodeBody } from './encode';
import { createHistoryConverter, parseCallInput } from './history';
import { toWellFormed } from './well-formed';

type Body = Anthropic.MessageCreateParamsStreaming;
type Counts = Partial<Anthropic.MessageDeltaUsage>;

const MAX_TOKENS = 32_000;
const MIN_BUDGET = 1024;
const BUDGETS = { low: 2048, medium: 8192, high: 16_384, xhigh: 24_576, max: 32_768 };
const CACHED = { cache_control: { type: 'ephemeral' } } as const;
const STOPS: Partial<Record<Anthropic.StopReason, Reply['stop']>> = {
  max_tokens: 'length',
  model_context_window_exceeded: 'length',
  pause_turn: 'length',
  refusal: 'refusal',
};

const history = createHistoryConverter<Anthropic.MessageParam>(({ role, blocks }) => [
  { role, content: blocks.map(toContent) },
]);

const sdk = new Anthropic({ ...CLIENT_OPTIONS, openTelemetry: false, streamIdleTimeout: null });

export const adapter: Adapter<Body> = {
  body(profile, { system, tools, messages }) {
    const maxTokens = profile.maxOutputTokens ?? MAX_TOKENS;
    return {
      model: profile.model,
      max_tokens: maxTokens,
      stream: true,
      ...reasoning(profile, maxTokens),
      // One breakpoint follows the end of the conversation. The other outlives a compaction.
      ...CACHED,
      ...(system.trim() && { system: [{ type: 'text', text: system.toWellFormed(), ...CACHED }] }),
      ...(tools.length > 0 && { tools: toWellFormed(tools.map(toTool)) }),
      messages: history(profile, messages),
    };
  },

  async read(body, { send, emit, source }) {
    const drafts = new Map<number, Draft>();
    let counts: Counts = {};
    let ending: Anthropic.RawMessageDeltaEvent.Delta | undefined;
    let complete = false;

    // Raw events, because the SDK's helper repairs a call that was cut into one that looks whole.
    for await (const event of await sdk.messages.create(body, {
      ...encodeBody(body, 'messages'),
      ...through(send),
    })) {
      if (event.type === 'content_block_delta') {
        const { delta } = event;
        const draft = drafts.get(event.index);
        if (!draft) continue;
        if (delta.type === 'input_json_delta') draft.streamed += delta.partial_json;
        else if (delta.type === 'signature_delta') draft.signature += delta.signature;
        else if (delta.type === 'text_delta') {
          draft.streamed += delta.text;
          emit({ type: 'text', text: delta.text });
        } else if (delta.type === 'thinking_delta') {
          draft.streamed += delta.thinking;
          emit({ type: 'thinking', text: delta.thinking });
        }
      } else if (event.type === 'content_block_start') {
        drafts.set(event.index, { start: event.content_block, streamed: '', signature: '' });
      } else if (event.type === 'message_start') counts = event.message.usage;
      else if (event.type === 'message_delta') {
        ending = event.delta;
        const given = Object.entries(event.usage ?? {}).filter(([, count]) => count !== null);
        counts = { ...counts, ...Object.fromEntries(given) };
      } else if (event.type === 'message_stop') complete = true;
    }
    if (!complete) throw endedEarly();
    const reason = ending?.stop_reason ?? 'end_turn';
    if (reason === 'schema_enforcement_failed') throw new StreamFault(reason);

    const stop = STOPS[reason] ?? 'end';
    const blocks = [...drafts.values()].flatMap((draft) => toBlock(draft, source, stop));
    const explanation = ending?.stop_details?.explanation;
    if (explanation) blocks.push({ type: 'text', text: explanation });
    return { blocks, stop, usage: toUsage(counts) };
  },
};

function reasoning({ thinking, effort }: Profile, maxTokens: number): Partial<Body> {
  // The newest models refuse `disabled`, so `none` asks for no thinking rather than forbidding it.
  if (effort === 'none' || thinking === false) return {};
  if (thinking === 'budget') {
    const budget = effort ? Math.min(BUDGETS[effort], Math.floor(maxTokens * 0.75)) : 0;
    return budget < MIN_BUDGET ? {} : { thinking: { type: 'enabled', budget_tokens: budget } };
  }
  return {
    // Without `display`, what the model says between calls arrives as empty thinking.
    ...((thinking ?? effort) && { thinking: { type: 'adaptive', display: 'summarized' } }),
    ...(effort && { output_config: { effort } }),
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
  start: Anthropic.ContentBlock;
  streamed: string;
  signature: string;
}

function toBlock(draft: Draft, source: string, stop: Reply['stop']): Block[] {
  const { start, streamed } = draft;
  switch (start.type) {
    case 'text':
      return [{ type: 'text', text: (start.text ?? '') + streamed }];
    case 'thinking': {
      const signature = draft.signature || start.signature;
      const replay = signature && { opaque: { source, data: { signature } } };
      return [{ type: 'thinking', text: (start.thinking ?? '') + streamed, ...replay }];
    }
    case 'redacted_thinking':
      return [{ type: 'thinking', text: '', opaque: { source, data: { data: start.data } } }];
    case 'tool_use': {
      // The opening `{}` is the input of a call without deltas, unless the limit came first.
      const input = streamed || (stop === 'length' ? '' : JSON.stringify(start.input ?? {}));
      return [{ type: 'tool_call', id: start.id ?? '', name: start.name, input }];
    }
    default:
      return [];
  }
}

function toUsage(counts: Counts = {}): Usage | undefined {
  if (counts.output_tokens === undefined) return undefined;
  const cacheRead = counts.cache_read_input_tokens ?? 0;
  const cacheWrite = counts.cache_creation_input_tokens ?? 0;
  const input = (counts.input_tokens ?? 0) + cacheRead + cacheWrite;
  return { input, output: counts.output_tokens, cacheRead, cacheWrite };
}
