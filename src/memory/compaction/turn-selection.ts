import { tryParse } from '../../common/json';
import type { Block, Message } from '../../kernel/message';
import { abridge, estimateAll, estimateText, IMAGE_TOKENS } from '../estimate';
import { isFromUser, isTyped, news } from '../news';

/** A user's message, or a reply with all its results: kept or dropped whole. */
export type Turn = Message[];

/** Below this a text says nothing. */
const LEAST_TOKENS = 32;
/** What must stay leaves some of the room for a summary. */
const SHARE = 0.75;

const DROPPED = news('Earlier steps were dropped to fit the context. recall can find them.');

export function splitTurns(messages: readonly Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    if (message.blocks[0]?.type === 'tool_result') turns.at(-1)?.push(message);
    else turns.push([message]);
  }
  return turns;
}

/** The turn with each of its texts cut to `tokens`, except what the user typed. */
export function shortenTurn(turn: Turn, tokens: number): Turn {
  const shorten = (block: Block, role: Message['role']): Block => {
    if (block.type === 'image' || (role === 'user' && isTyped(block))) return block;
    if (block.type === 'tool_call') {
      const long = estimateText(block.input) > tokens;
      return long ? { ...block, input: shortInput(block.input, tokens) } : block;
    }
    const text = abridge(block.text, tokens);
    if (block.type === 'tool_result' && (block.images?.length ?? 0) * IMAGE_TOKENS > tokens) {
      return {
        ...block,
        text: `${text}\n[Its images were dropped to fit the context.]`,
        images: undefined,
      };
    }
    return text === block.text ? block : { ...block, text };
  };
  return turn.map((message) => {
    const blocks = message.blocks.map((block) => shorten(block, message.role));
    const same = blocks.every((block, index) => block === message.blocks[index]);
    return same ? message : { ...message, blocks };
  });
}

function shortInput(json: string, tokens: number): string {
  return JSON.stringify(tryParse(json) ?? {}, (_, value: unknown) =>
    typeof value === 'string' ? abridge(value, tokens) : value,
  );
}

/** The turn, cut as little as it takes to fit `room`. */
function fitTurn(turn: Turn, room: number): Turn {
  let form = turn;
  for (let each = room; estimateAll(form) > room && each > LEAST_TOKENS; each *= 0.8) {
    form = shortenTurn(turn, each);
  }
  return estimateAll(form) > room ? shortenTurn(turn, LEAST_TOKENS) : form;
}

function keepUserWords(turn: Turn): Turn {
  const blocks = turn.flatMap((message) => message.blocks.filter(isTyped));
  if (blocks.length === turn[0]?.blocks.length) return turn;
  return blocks.length ? [{ role: 'user', blocks }] : shortenTurn(turn, LEAST_TOKENS);
}

/**
 * Turns chosen within a budget. It starts with what every strategy keeps: the user's own words,
 * and all from the last reply on, which the model has not yet read.
 */
export class TurnSelection {
  readonly turns: Turn[];
  private readonly chosen = new Map<Turn, Turn>();
  left: number;

  constructor(messages: readonly Message[], budget: number) {
    this.turns = splitTurns(messages);
    this.left = budget - estimateAll([DROPPED]);
    const spoken = this.turns.filter(([first]) => first && isFromUser(first));
    const tasks = new Set([...spoken.slice(-1), ...spoken.slice(0, 1)]);
    for (const turn of tasks) this.choose(turn, keepUserWords(turn));
    // Only when they alone would fill the budget do the oldest of the user's words give way.
    for (const turn of spoken.toReversed()) this.offer(turn, keepUserWords(turn));

    const lastReply = this.turns.findLastIndex(([first]) => first?.role === 'assistant');
    const unread = this.turns.slice(Math.max(lastReply, 0));
    // A long paste is an attachment, and may be the task itself.
    const wanted = [...new Set([...unread, ...tasks])].filter((t) => this.chosen.get(t) !== t);
    wanted.sort((a, b) => estimateAll(a) - estimateAll(b));
    wanted.forEach((turn, index) => {
      const share = (this.left * SHARE) / (wanted.length - index);
      const room = estimateAll(this.chosen.get(turn) ?? []) + Math.max(share, 0);
      this.choose(turn, fitTurn(turn, room));
    });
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
    const older = [...this.turns];
    this.left -= reserve;
    const keep = (turn?: Turn) => turn && (this.offer(turn) || this.has(turn));
    while (keep(older.at(-1))) older.pop();
    this.left += reserve;
    return older;
  }

  /** What was chosen, in order, with `marker` where the last turn was dropped. */
  messages(marker: Message = DROPPED): Message[] {
    const gap = this.turns.findLast((turn) => !this.has(turn));
    return this.turns.flatMap((turn) => (turn === gap ? marker : (this.chosen.get(turn) ?? [])));
  }
}
