import OpenAI from 'openai';
import { _iterSSEMessages as readEvents } from 'openai/core/streaming';
import { isRecord, tryParse } from '../../common/json';
import type { Block, ToolCall, Usage } from '../../kernel/message';
import type { Reply } from '../../kernel/provider';
import { createEarlyEndError, StreamFault } from '../transport/errors';
import type { Adapter } from './adapter';
import { buildChatBody, type ChatBody, type Reasoning } from './chat-body';
import { checkCallsArrived, readStop, readUsage } from './ending';
import { asArguments, asRecord, asRecords, asText } from './loose';

type Fields = Record<string, unknown>;

export const adapter: Adapter<ChatBody> = {
  body: buildChatBody,

  async read(body, { options, signal, emit, source }) {
    const calls = new Calls(source);
    const reasoning: Reasoning & { details?: Fields[] } = {};
    const written = { thinking: '', text: '' };
    const write = (type: keyof typeof written, text: string) => {
      written[type] += text;
      if (text) emit({ type, text });
    };
    let stop: Reply['stop'] | undefined;
    let lastReason = '';
    let done = false;
    let usage: Usage | undefined;

    // The SDK's parsed stream throws on a gateway's empty keep-alive events. It also hides
    // `[DONE]`, the only sign of a whole reply from a server that gives no `finish_reason`.
    const client = new OpenAI(options);
    const response = await client.chat.completions.create(body, { signal }).asResponse();
    for await (const { event, data } of readEvents(response, new AbortController())) {
      done = data === '[DONE]';
      if (done) break;
      if (!data.trim()) continue;
      const chunk = parseChunk(event, data);
      if (isRecord(chunk.usage)) usage = readUsage(chunk.usage);
      const [choice = {}] = asRecords(chunk.choices);
      if (choice.error) throw new StreamFault(choice.error);
      const delta = asRecord(choice.delta);

      const field = asText(delta.reasoning_content) ? 'reasoning_content' : 'reasoning';
      if (asText(delta[field])) reasoning.field = field;
      write('thinking', asText(delta[field]));
      for (const detail of asRecords(delta.reasoning_details)) {
        merge((reasoning.details ??= []), detail);
      }
      // Mistral sends a list of parts, and its thinking is a list in turn.
      for (const part of asRecords(delta.content)) write('thinking', joinParts(part.thinking));
      write('text', joinParts(delta.content) || asText(delta.refusal));
      for (const call of asRecords(delta.tool_calls)) calls.add(call);

      const reason = asText(delta.refusal) ? 'refusal' : asText(choice.finish_reason);
      // Some servers finish twice. A later `stop` must not replace an earlier `length`.
      if (reason && (stop ?? 'end') === 'end') stop = readStop(reason);
      lastReason = reason || lastReason;
    }

    const { thinking, text } = written;
    const said: Block[] = [...(text ? [{ type: 'text', text } as const] : []), ...calls.all];
    if (!stop && !(done && said.length > 0 && calls.areWhole())) throw createEarlyEndError();
    if (stop === 'end') checkCallsArrived(lastReason, said);
    const replay = (reasoning.field ?? reasoning.details) && {
      opaque: { source, data: reasoning },
    };
    const thought: Block[] =
      thinking || replay ? [{ type: 'thinking', text: thinking, ...replay }] : [];
    return { blocks: [...thought, ...said], stop: stop ?? 'end', usage };
  },
};

function parseChunk(event: string | null, data: string): Fields {
  const chunk = tryParse(data);
  // The error of `JSON.parse` would quote the text, which may hold part of a key.
  if (chunk === undefined) throw new SyntaxError('An event in the stream is not JSON.');
  const { error } = asRecord(chunk);
  if (error || event === 'error') throw new StreamFault(error ?? chunk);
  return asRecord(chunk);
}

function joinParts(content: unknown): string {
  return asText(content) || asRecords(content).reduce((all, { text }) => all + asText(text), '');
}

/** Assembles calls from deltas whose index and id may each be missing, repeated or reused. */
class Calls {
  readonly all: ToolCall[] = [];
  private readonly byIndex = new Map<number, ToolCall>();

  constructor(private readonly source: string) {}

  add(delta: Fields): void {
    const { index, extra_content } = delta;
    const id = asText(delta.id);
    const name = asText(asRecord(delta.function).name);
    const input = asArguments(asRecord(delta.function).arguments);
    let call = typeof index === 'number' ? this.byIndex.get(index) : this.all.at(-1);
    if (typeof index !== 'number' && id) call = this.all.findLast((one) => one.id === id) ?? call;
    if (!call && !id && !name && !input && !isRecord(extra_content)) return;
    if (!call || (name && call.name && startsAnother(call, id, name, input))) {
      call = { type: 'tool_call', id: '', name: '', input: '' };
      this.all.push(call);
      if (typeof index === 'number') this.byIndex.set(index, call);
    }
    call.id ||= id;
    call.name ||= name;
    call.input = joinArguments(call.input, input);
    if (isRecord(extra_content)) call.opaque = { source: this.source, data: { extra_content } };
  }

  areWhole(): boolean {
    return this.all.every(({ input }) => !input || tryParse(input) !== undefined);
  }
}

/** Some servers name the call in every delta, so a name alone does not start a new one. */
function startsAnother(call: ToolCall, id: string, name: string, input: string): boolean {
  if (name !== call.name || (id && call.id && id !== call.id)) return true;
  if (id && (call.input === '{}' || input === '{}')) return false;
  return input.startsWith('{') && tryParse(call.input) !== undefined;
}

/** Some servers put an empty object before or after the real arguments. */
function joinArguments(earlier: string, next: string): string {
  if (earlier === '{}' && next.trim()) return next;
  return next === '{}' && tryParse(earlier) !== undefined ? earlier : earlier + next;
}

/** OpenRouter streams a block of reasoning in fragments, and wants it back in one piece. */
function merge(details: Fields[], next: Fields): void {
  const last = details.at(-1);
  const field = next.type === 'reasoning.summary' ? 'summary' : 'text';
  const continues = last && last.type === next.type && last.index === next.index && !last.signature;
  if (!continues || next.type === 'reasoning.encrypted') details.push({ ...next });
  else Object.assign(last, next, { [field]: asText(last[field]) + asText(next[field]) });
}
