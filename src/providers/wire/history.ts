import { isRecord, tryParse } from '../../common/json';
import type { Block, ImageBlock, Message, ToolCall, ToolResult } from '../../kernel/message';
import type { Profile } from '../profile';
import { getSourceTag } from '../transport/endpoint';
import { toWellFormed } from './well-formed';

const CONTINUE: Message = { role: 'user', blocks: [{ type: 'text', text: 'Continue.' }] };
const NO_IMAGE = '[An image, which this model cannot see.]';

/**
 * Turns a converter of one message into a converter of a history. `convert` sees only blocks worth
 * sending and opaque data of its own. A longer history always extends a shorter one's result.
 */
export function createHistoryConverter<Item>(
  convert: (message: Message, profile: Profile) => Item[],
): (profile: Profile, messages: readonly Message[]) => Item[] {
  // Keyed by the first block, as the message that gathers a step's results is new at every step.
  const cache = new WeakMap<Block, { variant: string; blocks: Block[]; items: Item[] }>();

  return (profile, messages) => {
    const source = getSourceTag(profile);
    const variant = `${source} ${profile.vision} ${profile.resultImages}`;
    const convertCached = ({ role, blocks }: Message): Item[] => {
      if (!blocks[0]) return [];
      const known = cache.get(blocks[0]);
      if (known?.variant === variant && same(known.blocks, blocks)) return known.items;
      const all = sendable(blocks, source, profile.vision);
      const kept = profile.resultImages === false ? withImagesLifted(all) : all;
      const items = kept.length ? toWellFormed(convert({ role, blocks: kept }, profile)) : [];
      cache.set(blocks[0], { variant, blocks, items });
      return items;
    };

    // The APIs want a user message before each reply, and most want one at the end.
    const history: Item[] = [];
    let userSpoke = false;
    for (const message of messages) {
      const items = convertCached(message);
      if (items.length === 0) continue;
      if (message.role === 'assistant' && !userSpoke) history.push(...convertCached(CONTINUE));
      history.push(...items);
      userSpoke = message.role === 'user';
    }
    if (!userSpoke) history.push(...convertCached(CONTINUE));
    return history;
  };
}

function same(a: Block[], b: Block[]): boolean {
  return a === b || (a.length === b.length && a.every((block, index) => block === b[index]));
}

function sendable(blocks: Block[], source: string, vision = true): Block[] {
  const kept = blocks
    .map((block) => (block.opaque?.source === source ? block : { ...block, opaque: undefined }))
    .map((block) => (vision ? block : withoutImages(block)))
    .filter((block) => block.type !== 'text' || block.text.trim())
    .filter((block) => block.type !== 'thinking' || block.opaque);
  // The APIs refuse a reply that ends in thinking.
  return kept.slice(0, kept.findLastIndex((block) => block.type !== 'thinking') + 1);
}

export function withoutImages(block: Block): Block {
  if (block.type === 'image') return { type: 'text', text: NO_IMAGE };
  if (block.type !== 'tool_result' || !block.images?.length) return block;
  const text = [block.text, ...block.images.map(() => NO_IMAGE)].join('\n');
  return { ...block, text, images: undefined };
}

/** For formats whose results hold only text: their images, as blocks to send after the results. */
export function liftImages(blocks: Block[]): Block[] {
  return blocks.flatMap((block): Block[] =>
    block.type === 'tool_result' && block.images?.length
      ? [{ type: 'text', text: `[From the result of call ${block.callId}:]` }, ...block.images]
      : [],
  );
}

function withImagesLifted(blocks: Block[]): Block[] {
  const bare = blocks.map((block) =>
    block.type === 'tool_result' ? { ...block, images: undefined } : block,
  );
  return [...bare, ...liftImages(blocks)];
}

export function toDataUrl({ mediaType, base64 }: ImageBlock): string {
  return `data:${mediaType};base64,${base64}`;
}

/** Servers parse past calls, so one that was broken goes back empty. Its result says why. */
export function parseCallInput(call: ToolCall): object {
  const input = tryParse(call.input);
  return isRecord(input) ? input : {};
}

/** The model's own spelling where it is safe, since a local server's cache holds exactly that. */
export function formatArguments(call: ToolCall): string {
  const safe = !/\\ud[89a-f]/i.test(call.input) && isRecord(tryParse(call.input));
  return safe ? call.input : JSON.stringify(toWellFormed(parseCallInput(call)));
}

/** For formats that have no flag for a failed call. */
export function formatResult({ status, text }: ToolResult): string {
  return status === 'ok' ? text || '(no output)' : `Error: ${text || status}`;
}
