import { Kept } from './kept';
import type { Strategy } from './strategy';

/** Keeps the user's words and the newest steps. */
export const windowStrategy: Strategy = {
  compact(messages, { targetTokens }) {
    const kept = new Kept(messages, targetTokens);
    kept.keepRecent();
    return Promise.resolve(kept.messages());
  },
};
