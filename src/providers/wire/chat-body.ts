import { hash } from 'node:crypto';
import type OpenAI from 'openai';
import { getCalls, type Block, type Message } from '../../kernel/message';
import type { Request } from '../../kernel/provider';
import { chooseEffort, chooseOutputTokens, type Profile } from '../profile';
import {
  createHistoryConverter,
  formatArguments,
  formatResult,
  liftImages,
  toDataUrl,
} from './history';
import { NEEDS } from './quirks';
import { toWellFormed } from './well-formed';

export type ChatBody = OpenAI.ChatCompletionCreateParamsStreaming;
type ChatMessage = OpenAI.ChatCompletionMessageParam;
type Part = OpenAI.ChatCompletionContentPart;

/** The opaque data of a thinking block: where its text came from, and OpenRouter's own record. */
export interface Reasoning {
  field?: 'reasoning_content' | 'reasoning';
  details?: object[];
}

const UNSIGNED = {
  extra_content: { google: { thought_signature: 'skip_thought_signature_validator' } },
};

const history = createHistoryConverter((message, profile) =>
  message.role === 'user' ? fromUser(message, profile) : [fromAssistant(message, profile)],
);

export function buildChatBody(profile: Profile, { system, tools, messages }: Request): ChatBody {
  const effort = chooseEffort(profile);
  const maxOutputTokens = chooseOutputTokens(profile);
  const limit = NEEDS.completionTokens(profile) ? 'max_completion_tokens' : 'max_tokens';
  const functions = tools.map(({ name, description, schema: parameters }) => ({
    type: 'function' as const,
    function: { name, description, parameters },
  }));
  const opening: ChatMessage[] = system ? [{ role: 'system', content: system.toWellFormed() }] : [];
  const turns = history(profile, messages);
  return {
    model: profile.model,
    stream: true,
    ...(!NEEDS.noStreamOptions(profile) && { stream_options: { include_usage: true } }),
    ...(maxOutputTokens && { [limit]: maxOutputTokens }),
    ...(effort && profile.thinking !== false && { reasoning_effort: effort }),
    ...(NEEDS.cacheControl(profile) && { cache_control: { type: 'ephemeral' } }),
    ...(tools.length > 0 && { tools: toWellFormed(functions) }),
    messages: opening.concat(NEEDS.alternatingRoles(profile) ? alternating(turns) : turns),
  };
}

function fromUser({ blocks }: Message, profile: Profile): ChatMessage[] {
  const results = blocks
    .filter((block) => block.type === 'tool_result')
    .map((result): ChatMessage => {
      return {
        role: 'tool',
        tool_call_id: toCallId(result.callId, profile),
        content: formatResult(result),
      };
    });
  const parts = [...liftImages(blocks), ...blocks].flatMap(toPart);
  return parts.length ? [...results, { role: 'user', content: toContent(parts) }] : results;
}

function fromAssistant(message: Message, profile: Profile): ChatMessage {
  const thinking = message.blocks.find((block) => block.type === 'thinking');
  const { field, details } = (thinking?.opaque?.data ?? {}) as Reasoning;
  const calls = getCalls(message).map((call, index) => ({
    id: toCallId(call.id, profile),
    type: 'function' as const,
    function: { name: call.name, arguments: formatArguments(call) },
    // Gemini signs the first call of a reply, and wants a stand-in for one that it did not make.
    ...(call.opaque?.data ?? (index === 0 && NEEDS.signedCalls(profile) && UNSIGNED)),
  }));
  return {
    role: 'assistant',
    content: toContent(message.blocks.flatMap(toPart)) as string,
    ...(NEEDS.reasoningOnEveryReply(profile) && { reasoning_content: '' }),
    ...(details ? { reasoning_details: details } : field && { [field]: thinking?.text }),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}

function toPart(block: Block): Part[] {
  if (block.type === 'text') return [{ type: 'text', text: block.text }];
  return block.type === 'image'
    ? [{ type: 'image_url', image_url: { url: toDataUrl(block) } }]
    : [];
}

/** A plain string where possible, as not every server takes parts. */
function toContent(parts: Part[]): string | Part[] {
  const onlyText = parts.every((part) => part.type === 'text');
  return onlyText ? parts.map((part) => part.text).join('\n\n') : parts;
}

function toCallId(id: string, profile: Profile): string {
  if (NEEDS.nineCharacterIds(profile) && !/^[a-z\d]{9}$/i.test(id)) {
    return hash('sha256', id).slice(0, 9);
  }
  // Kimi's own `functions.name:0` was stored with dashes, which every other API takes.
  return NEEDS.dottedIds(profile) ? id.replace(/^functions-(.+)-(\d+)$/, 'functions.$1:$2') : id;
}

/** Some chat templates fail on a user message that follows anything but a reply. */
function alternating(messages: ChatMessage[]): ChatMessage[] {
  const toParts = (content: string | Part[]): Part[] =>
    typeof content === 'string' ? [{ type: 'text', text: content }] : content;
  const turns: ChatMessage[] = [];
  for (const message of messages) {
    const last = turns.at(-1);
    if (message.role === 'user' && last?.role === 'user') {
      const content = toContent([...toParts(last.content), ...toParts(message.content)]);
      turns[turns.length - 1] = { role: 'user', content };
    } else if (message.role === 'user' && last?.role === 'tool') {
      turns.push({ role: 'assistant', content: 'OK.' }, message);
    } else turns.push(message);
  }
  return turns;
}
