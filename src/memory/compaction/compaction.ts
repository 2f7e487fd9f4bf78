import * as l10n from '@vscode/l10n';
import { abortable } from '../../common/within';
import { getErrorMessage } from '../../kernel/events';
import type { Memory } from '../../kernel/memory';
import { getCalls, type Message } from '../../kernel/message';
import type { Request } from '../../kernel/provider';
import { Pause } from '../../kernel/scheduler';
import { estimate, estimateAll, estimateFixed } from '../estimate';
import { getTypedText } from '../news';
import type { Compaction, Strategy } from './strategy';
import { splitTurns } from './turn-selection';
import { windowStrategy } from './window';

/** Shares of the window: act above FULL, aim for TARGET, and accept nothing above ROOMY. */
const FULL = 0.8;
const TARGET = 0.33;
const ROOMY = 0.65;
/** Left for messages however large the fixed prompt is. */
const LEAST = 0.15;

export class ContextTooSmall extends Error {}

export interface Compactor {
  name: string;
  strategy: Strategy;
  window: number;
  /** The estimated size of the next request, and the server's count for each estimated token. */
  measure(): { tokens: number; scale: number };
  /** No request can pass after this error, so trimming would lose context for nothing. */
  isHopeless(error: unknown): boolean;
  /** Shows that work is going on until `work` settles, then stores it. */
  record(work: Promise<Compaction>): Promise<void>;
}

export function withCompaction(memory: Memory, compactor: Compactor): Memory {
  return {
    append: (message) => memory.append(message),
    async load(step) {
      const request = await memory.load(step);
      const { tokens } = compactor.measure();
      if (!step.overflow && tokens <= compactor.window * FULL) return request;
      // An overflow shows that the window is smaller than we were told.
      const window = step.overflow ? Math.min(compactor.window, tokens) : compactor.window;
      await compactor.record(compact(request, { ...compactor, window }, step.signal));
      return memory.load(step);
    },
  };
}

/** Tries the chosen strategy, then plain trimming, then throws. */
export async function compact(
  request: Request,
  compactor: Compactor,
  signal: AbortSignal,
): Promise<Compaction> {
  const { name, strategy, window } = compactor;
  const { tokens: before, scale } = compactor.measure();
  const fixed = Math.round(estimateFixed(request) * scale);
  const room = Math.max(window * TARGET - fixed, window * LEAST);
  // On demand the context may be far from full, and should still shrink.
  const targetTokens = Math.min(room, (before - fixed) / 2) / scale;

  const attempt = async (chosen: Strategy): Promise<Omit<Compaction, 'strategy'>> => {
    const kept = await abortable(
      chosen.compact([...request.messages], { targetTokens, estimate, signal }),
      signal,
    );
    checkKept(request.messages, kept);
    const after = fixed + Math.round(estimateAll(kept) * scale);
    if (after > window * ROOMY) throw new ContextTooSmall(tooSmall(window, fixed, after - fixed));
    const places = new Map(request.messages.map((message, index) => [message, index]));
    return { kept: kept.map((message) => places.get(message) ?? message), before, after };
  };

  if (fixed > window * ROOMY) throw new ContextTooSmall(tooSmall(window, fixed, before - fixed));
  try {
    return { strategy: name, ...(await attempt(strategy)) };
  } catch (error) {
    if (signal.aborted || error instanceof Pause || compactor.isHopeless(error)) throw error;
    const fallback =
      error instanceof ContextTooSmall ? l10n.t('It freed too little.') : getErrorMessage(error);
    return { strategy: 'trim', ...(await attempt(windowStrategy)), fallback };
  }
}

function tooSmall(window: number, fixed: number, messages: number): string {
  return l10n.t(
    'This does not fit a context window of {0} tokens: the instructions and tool definitions take {1}, and the messages that must stay take {2}. Choose a model with a larger window, turn off some tools or MCP servers, or edit your message to be shorter.',
    window,
    fixed,
    messages,
  );
}

/** A strategy may come from another extension, and what it returns is stored for good. */
function checkKept(messages: readonly Message[], kept: Message[]): void {
  const task = messages.map(getTypedText).find(Boolean);
  if (task && !kept.some((message) => getTypedText(message).includes(task))) {
    throw new Error(l10n.t('It dropped the task.'));
  }
  const turns = splitTurns(kept);
  const ids = kept.flatMap(getCalls).map((call) => call.id);
  const whole = turns.every(([first, ...results]) => {
    const answered = results.flatMap(({ blocks }) => blocks).map((b) => 'callId' in b && b.callId);
    return first && getCalls(first).every((call) => answered.includes(call.id));
  });
  const framed = kept[0]?.role === 'user' && kept.at(-1)?.role === messages.at(-1)?.role;
  if (!whole || !framed || new Set(ids).size < ids.length) {
    throw new Error(l10n.t('It left messages that no model would accept.'));
  }
}
