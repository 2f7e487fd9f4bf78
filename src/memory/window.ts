import { Selection } from './selection';
import type { Strategy } from './strategy';

/** Keeps the user's words and the newest steps. */
export const windowStrategy: Strategy = {
  compact(messages, { targetTokens }) {
    const selection = new Selection(messages, targetTokens);
    selection.keepRecent();
    return Promise.resolve(selection.messages());
  },
};
