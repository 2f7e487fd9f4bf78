import type { Strategy } from './strategy';
import { TurnSelection } from './turn-selection';

/** Keeps the user's words and the newest steps. */
export const windowStrategy: Strategy = {
  compact(messages, { targetTokens }) {
    const kept = new TurnSelection(messages, targetTokens);
    kept.keepRecent();
    return Promise.resolve(kept.messages());
  },
};
