import type { Block, Message } from '../kernel/message';
import { abridge, estimateAll } from './estimate';
import { isTyped, news, typedText } from './news';

/** A user's message, or a reply with all its results: kept or dropped whole. */
export type Turn = Message[];

export const DROPPED = news('Earlier steps were dropped to fit the context. recall can find them.');

export function turnsOf(messages: readonly Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    if (message.blocks[0]?.type === 'tool_result') turns.at(-1)?.push(message);
    else turns.push([message]);
  }
  return turns;
}

/** The turn with its attachments and results cut to `tokens` each. Typed text and calls stay. */
export function shortened(turn: Turn, tokens: number): Turn {
  const shorten = (block: Block): Block => {
    if (block.type === 'tool_call' || block.type === 'image' || isTyped(block)) return block;
    const text = abridge(block.text, tokens);
    return text === block.text ? block : { ...block, text };
  };
  return turn.map((message) => {
    const blocks = message.blocks.map(shorten);
    const same = blocks.every((block, index) => block === message.blocks[index]);
    return same ? message : { ...message, blocks };
  });
}

/**
 * Turns chosen within a budget. It starts with what every strategy keeps: the user's own words,
 * and the latest turn.
 */
export class Selection {
  readonly turns: Turn[];
  private readonly chosen = new Map<Turn, Turn>();
  left: number;

  constructor(messages: readonly Message[], budget: number) {
    this.turns = turnsOf(messages);
    this.left = budget - estimateAll([DROPPED]);
    const latest = this.turns.at(-1) ?? [];
    const spoken = this.turns.filter(([first]) => first && typedText(first));
    const words = (turn: Turn): Turn =>
      turn.map((message) =>
        message.blocks.every(isTyped)
          ? message
          : { role: 'user', blocks: message.blocks.filter(isTyped) },
      );
    for (const turn of [spoken[0], spoken.at(-1)]) if (turn) this.choose(turn, words(turn));
    // Only when they alone would fill the budget do the oldest of the user's words give way.
    for (const turn of spoken.toReversed()) this.offer(turn, words(turn));
    const parts = latest.reduce((sum, message) => sum + message.blocks.length, 0);
    const share = Math.max(this.left, budget / 4) / Math.max(parts - latest.length + 1, 1);
    if (!this.offer(latest)) this.choose(latest, this.fitted(latest, share));
  }

  private fitted(turn: Turn, tokens: number): Turn {
    const short = shortened(turn, tokens);
    return estimateAll(short) > this.left && tokens > 64 ? this.fitted(turn, tokens * 0.7) : short;
  }

  private choose(turn: Turn, form: Turn): void {
    this.left -= estimateAll(form) - estimateAll(this.chosen.get(turn) ?? []);
    this.chosen.set(turn, form);
  }

  /** Keeps the turn in this form, if there is room. */
  offer(turn: Turn, form: Turn = turn): boolean {
    const fits = estimateAll(form) - estimateAll(this.chosen.get(turn) ?? []) <= this.left;
    if (fits) this.choose(turn, form);
    return fits;
  }

  has(turn: Turn): boolean {
    return this.chosen.has(turn);
  }

  /** Keeps the newest turns until `reserve` is all that is left. Returns the older ones. */
  keepRecent(reserve = 0): Turn[] {
    const older = this.turns.slice(0, -1);
    this.left -= reserve;
    for (let turn = older.at(-1); turn && this.offer(turn); turn = older.at(-1)) older.pop();
    this.left += reserve;
    return older;
  }

  /** What was chosen, in order, with `marker` where the last turn was dropped. */
  messages(marker: Message = DROPPED): Message[] {
    const gap = this.turns.findLast((turn) => !this.has(turn));
    return this.turns.flatMap((turn) => (turn === gap ? marker : (this.chosen.get(turn) ?? [])));
  }
}
