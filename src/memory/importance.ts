import { isRecord, tryParse } from '../common/json';
import { callsOf, type ToolCall } from '../kernel/message';
import { Kept, shortened, type Turn } from './kept';
import type { Strategy } from './strategy';

const STALE_RESULT_TOKENS = 24;

/** Keeps the user's words, the latest state of each file and the model's conclusions. */
export const importanceStrategy: Strategy = {
  compact(messages, { targetTokens }) {
    const kept = new Kept(messages, targetTokens);
    const newestFirst = kept.turns.toReversed();
    const files = new Set<string>();
    const fileStates = newestFirst.filter((turn) => {
      const known = files.size;
      for (const path of callsIn(turn).flatMap(fileOf)) files.add(path);
      return files.size > known;
    });
    // Replies without calls are answers and decisions; news and summaries are kept with them.
    const conclusions = newestFirst.filter((turn) => callsIn(turn).length === 0);

    const reserve = kept.left / 3;
    kept.left -= reserve;
    for (const turn of fileStates) kept.offer(turn);
    kept.left += reserve;
    for (const turn of conclusions) kept.offer(turn);
    for (const turn of newestFirst) {
      if (!kept.has(turn)) kept.offer(turn, shortened(turn, STALE_RESULT_TOKENS));
    }
    return Promise.resolve(kept.messages());
  },
};

function callsIn(turn: Turn): ToolCall[] {
  return turn.flatMap(callsOf);
}

function fileOf(call: ToolCall): string[] {
  const input = call.name.endsWith('_file') && tryParse(call.input);
  const path = isRecord(input) && input.path;
  if (typeof path !== 'string') return [];
  // An edit holds only a part of the file, so the read before it still counts.
  return [call.name === 'edit_file' ? `edit ${path}` : path];
}
