import type OpenAI from 'openai';
import { isRecord, tryParse } from '../../common/json';
import type { Block, ToolCall, Usage } from '../../kernel/message';
import type { Reply } from '../../kernel/provider';
import { endedEarly, StreamFault } from '../transport/errors';
import { openai } from '../transport/openai-client';
import { through } from '../transport/transport';
import type { Adapter } from './adapter';
import { buildChatBody, type ChatBody, type Reasoning } from './chat-body';
import { encodeBody } from './encode';

/** A chunk as servers really send it: any part may be missing, and several are their own. */
interface Chunk {
  choices?: { delta?: Delta; finish_reason?: string | null; error?: unknown }[];
  usage?: (OpenAI.CompletionUsage & { cost?: number; prompt_cache_hit_tokens?: number }) | null;
}

interface Delta {
  content?: string | null;
  refusal?: string | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
  reasoning_details?: Detail[] | null;
  tool_calls?: CallDelta[] | null;
}

interface CallDelta {
  index?: number;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown };
  extra_content?: object;
}

interface Detail {
  type: string;
  index?: number;
  text?: string;
  summary?: string;
  signature?: string | null;
}

const STOPS: Record<string, Reply['stop']> = {
  length: 'length',
  model_length: 'length',
  content_filter: 'refusal',
};

export const adapter: Adapter<ChatBody> = {
  body: buildChatBody,

  async read(body, { send, emit, source }) {
    const calls = new Calls(source);
    const reasoning: Reasoning & { details?: Detail[] } = {};
    let thinking = '';
    let text = '';
    let refused = false;
    let finish: string | undefined;
    let usage: Usage | undefined;

    // Raw chunks, because the SDK's helper throws on a missing index and loses reasoning.
    const chunks: AsyncIterable<Chunk> = await openai.chat.completions.create(body, {
      ...encodeBody(body, 'messages'),
      ...through(send),
    });
    for await (const chunk of chunks) {
      if (chunk.usage) usage = toUsage(chunk.usage);
      const { delta, finish_reason, error } = chunk.choices?.[0] ?? {};
      if (error || finish_reason === 'error') throw new StreamFault(error ?? finish_reason);
      if (finish_reason) finish ??= finish_reason;
      if (!delta) continue;

      const thought = delta.reasoning_content || delta.reasoning;
      if (thought) {
        reasoning.field = delta.reasoning_content ? 'reasoning_content' : 'reasoning';
        thinking += thought;
        emit({ type: 'thinking', text: thought });
      }
      delta.reasoning_details?.forEach((detail) => merge((reasoning.details ??= []), detail));
      const said = delta.content || delta.refusal;
      if (said) {
        refused ||= !delta.content;
        text += said;
        emit({ type: 'text', text: said });
      }
      delta.tool_calls?.forEach((call) => calls.add(call));
    }
    if (!finish) throw endedEarly();

    const blocks: Block[] = [];
    if (reasoning.field || reasoning.details) {
      blocks.push({ type: 'thinking', text: thinking, opaque: { source, data: reasoning } });
    }
    if (text) blocks.push({ type: 'text', text });
    const stop = refused ? 'refusal' : (STOPS[finish] ?? 'end');
    return { blocks: [...blocks, ...calls.all], stop, usage };
  },
};

/** Assembles calls from deltas whose index and id may each be missing, repeated or reused. */
class Calls {
  readonly all: ToolCall[] = [];
  private readonly byIndex = new Map<number, ToolCall>();

  constructor(private readonly source: string) {}

  add({ index, id, function: { name, arguments: part } = {}, extra_content }: CallDelta): void {
    const input = typeof part === 'string' ? part : isRecord(part) ? JSON.stringify(part) : '';
    let call = typeof index === 'number' ? this.byIndex.get(index) : this.all.at(-1);
    if (typeof index !== 'number' && id) call = this.all.findLast((one) => one.id === id) ?? call;
    if (!call || (name && call.name && startsAnother(call, id, name, input))) {
      call = { type: 'tool_call', id: '', name: '', input: '' };
      this.all.push(call);
      if (typeof index === 'number') this.byIndex.set(index, call);
    }
    call.id ||= id ?? '';
    call.name ||= name ?? '';
    call.input += input;
    if (extra_content) call.opaque = { source: this.source, data: { extra_content } };
  }
}

/** Some servers name the call in every delta, so a name alone does not start a new one. */
function startsAnother(call: ToolCall, id: CallDelta['id'], name: string, input: string): boolean {
  if (name !== call.name || (id && call.id && id !== call.id)) return true;
  return input.startsWith('{') && tryParse(call.input) !== undefined;
}

/** OpenRouter streams a block of reasoning in fragments, and wants it back in one piece. */
function merge(details: Detail[], next: Detail): void {
  const last = details.at(-1);
  const field = next.type === 'reasoning.summary' ? 'summary' : 'text';
  const continues = last?.type === next.type && last.index === next.index && !last.signature;
  if (!continues || next.type === 'reasoning.encrypted') details.push({ ...next });
  else Object.assign(last, next, { [field]: (last[field] ?? '') + (next[field] ?? '') });
}

function toUsage(usage: NonNullable<Chunk['usage']>): Usage {
  const cache = usage.prompt_tokens_details;
  return {
    input: usage.prompt_tokens ?? 0,
    output: usage.completion_tokens ?? 0,
    cacheRead: cache?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? 0,
    cacheWrite: cache?.cache_write_tokens ?? 0,
    ...(typeof usage.cost === 'number' && { cost: usage.cost }),
  };
}
