import { isRecord, tryParse } from '../../common/json';
import { getCalls, type ToolCall } from '../../kernel/message';
import { findTool } from '../../tools/table';
import type { Strategy } from './strategy';
import { shortenTurn, TurnSelection, type Turn } from './turn-selection';

const STALE_RESULT_TOKENS = 24;

/** Keeps the user's words, the latest state of each file and the model's conclusions. */
export const importanceStrategy: Strategy = {
  compact(messages, { targetTokens }) {
    const kept = new TurnSelection(messages, targetTokens);
    const newestFirst = kept.turns.toReversed();
    const files = new Set<string>();
    const fileStates = newestFirst.filter((turn) => {
      const known = files.size;
      for (const path of getTurnCalls(turn).flatMap(getTouchedFile)) files.add(path);
      return files.size > known;
    });
    // Replies without calls are answers and decisions; news and summaries are kept with them.
    const conclusions = newestFirst.filter((turn) => getTurnCalls(turn).length === 0);

    const reserve = kept.left / 3;
    kept.left -= reserve;
    for (const turn of fileStates) kept.offer(turn);
    kept.left += reserve;
    for (const turn of conclusions) kept.offer(turn);
    for (const turn of newestFirst) {
      if (!kept.has(turn)) kept.offer(turn, shortenTurn(turn, STALE_RESULT_TOKENS));
    }
    return Promise.resolve(kept.messages());
  },
};

function getTurnCalls(turn: Turn): ToolCall[] {
  return turn.flatMap(getCalls);
}

function getTouchedFile(call: ToolCall): string[] {
  const holds = findTool(call.name)?.holds;
  const input = holds && tryParse(call.input);
  // An edit holds only a part of the file, so the read before it still counts.
  return isRecord(input) && typeof input.path === 'string' ? [`${holds} ${input.path}`] : [];
}
