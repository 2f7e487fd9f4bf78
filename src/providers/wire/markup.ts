import type { ReplyEvent } from '../../kernel/events';
import type { Block } from '../../kernel/message';
import type { Provider, Reply, ToolSpec } from '../../kernel/provider';
import { BARE_CALL, CALL_START, CALL_TAGS, findTextCalls, trimOpening } from './text-calls';

const THINK = '<think>';
const END_THINK = '</think>';
const CALL_OPENINGS = [CALL_TAGS.join(''), ...CALL_TAGS];
const THOUGHT = /^\s*<think>(.*?)(?:<\/think>\s*|$)/s;
/** Some chat templates put the opening tag in the prompt. A tag in a sentence is only a word. */
const UNOPENED_THOUGHT = /^((?:(?!<think>|```).)*?)<\/think>(?![`'".,]| [a-z])\s*/s;

/** Does the work of a server that has no parser for reasoning or for tool calls. */
export function withMarkup(provider: Provider): Provider {
  return {
    async reply(request, { signal, emit }) {
      const filter = new StreamFilter(emit);
      const reply = await provider.reply(request, {
        signal,
        emit: (event) => (event.type === 'text' ? filter.push(event.text) : emit(event)),
      });
      const blocks = splitThought(reply.blocks);
      const calling = splitCalls(blocks, request.tools, reply.stop);
      if (!calling) filter.flush();
      return { ...reply, blocks: calling ?? blocks };
    },
  };
}

function splitThought(blocks: Block[]): Block[] {
  const [first, ...rest] = blocks;
  if (first?.type !== 'text' || !first.text.includes('think>')) return blocks;
  const [markup, thought = ''] =
    THOUGHT.exec(first.text) ?? UNOPENED_THOUGHT.exec(first.text) ?? [];
  if (!markup) return blocks;
  const text = first.text.slice(markup.length);
  return [{ type: 'thinking', text: thought.trim() }, { type: 'text', text }, ...rest];
}

function splitCalls(
  blocks: Block[],
  offered: readonly ToolSpec[],
  stop: Reply['stop'],
): Block[] | undefined {
  const last = blocks.at(-1);
  if (last?.type !== 'text' || blocks.some(({ type }) => type === 'tool_call')) return undefined;
  const found = findTextCalls(last.text, offered, stop === 'length');
  if (!found) return undefined;
  const prose: Block[] = found.prose ? [{ type: 'text', text: found.prose }] : [];
  return [...blocks.slice(0, -1), ...prose, ...found.calls];
}

/** Keeps markup out of the live text, wherever the chunks split it. */
class StreamFilter {
  private state: 'start' | 'thinking' | 'text' | 'call' = 'start';
  private pending = '';

  constructor(private readonly emit: (event: ReplyEvent) => void) {}

  push(chunk: string): void {
    this.pending += chunk;
    if (this.state === 'start') this.open();
    if (this.state === 'thinking') this.think();
    if (this.state === 'text') this.say();
  }

  /** Shows what was held back and turned out not to be a call. */
  flush(): void {
    this.release(this.pending.length);
  }

  private open(): void {
    const text = trimOpening(this.pending);
    if (text.startsWith(THINK)) [this.state, this.pending] = ['thinking', text.slice(THINK.length)];
    else if (text.startsWith(BARE_CALL)) this.state = 'call';
    else if (!THINK.startsWith(text) && !BARE_CALL.startsWith(text)) this.state = 'text';
  }

  private think(): void {
    const end = this.pending.indexOf(END_THINK);
    this.release(end < 0 ? this.findPartial([END_THINK]) : end);
    if (end < 0) return;
    this.pending = this.pending.slice(END_THINK.length).trimStart();
    this.state = 'start';
    this.push('');
  }

  private say(): void {
    const start = this.pending.search(CALL_START);
    this.release(start < 0 ? this.findPartial(CALL_OPENINGS) : start);
    if (start >= 0) this.state = 'call';
  }

  /** Where the pending text ends in what may become one of `tags`, or else its length. */
  private findPartial(tags: string[]): number {
    const last = this.pending.lastIndexOf('<');
    const starts = [this.pending.lastIndexOf('<', last - 1), last].filter((start) => start >= 0);
    const isPartial = (start: number) => {
      const tail = this.pending.slice(start).replace(/(?<=>)\s+/, '');
      return tags.some((tag) => tag.startsWith(tail));
    };
    return starts.find(isPartial) ?? this.pending.length;
  }

  private release(length: number): void {
    const text = this.pending.slice(0, length);
    this.pending = this.pending.slice(length);
    if (text) this.emit({ type: this.state === 'thinking' ? 'thinking' : 'text', text });
  }
}
