import type { Block, Message } from '../kernel/message';
import type { Request } from '../kernel/provider';

const BYTES_PER_TOKEN = 3.5;
export const IMAGE_TOKENS = 1600;
const FRAMING_TOKENS = 4;

/** Counting UTF-8 bytes suits code, prose and CJK alike. A server's own count corrects it later. */
export function estimateText(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

function estimateBlock(block: Block): number {
  if (block.type === 'image') return IMAGE_TOKENS;
  if (block.type === 'tool_call') return estimateText(block.name + block.input);
  const images = block.type === 'tool_result' ? (block.images?.length ?? 0) : 0;
  return estimateText(block.text) + images * IMAGE_TOKENS;
}

export function estimate(message: Message): number {
  return message.blocks.reduce((sum, block) => sum + estimateBlock(block) + FRAMING_TOKENS, 0);
}

export function estimateAll(messages: readonly Message[]): number {
  return messages.reduce((sum, message) => sum + estimate(message), 0);
}

export function estimateFixed({ system, tools }: Pick<Request, 'system' | 'tools'>): number {
  return estimateText(system + JSON.stringify(tools));
}

/** Cuts the middle out of `text`, leaving about `tokens`. */
export function abridge(text: string, tokens: number): string {
  const size = estimateText(text);
  if (size <= tokens) return text;
  const half = Math.floor((text.length * Math.max(tokens - 16, 0)) / size / 2);
  const gap = '\n[… cut to fit the context …]\n';
  return (text.slice(0, half) + gap + text.slice(text.length - half)).toWellFormed();
}
