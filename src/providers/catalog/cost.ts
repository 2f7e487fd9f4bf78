import type { Usage } from '../../kernel/message';
import type { Provider } from '../../kernel/provider';
import type { Profile } from '../profile';
import { isSelfHosted, usesHttp } from '../transport/endpoint';
import { lookUp } from './table';

/** That of the dearest flagship models in the table, so that the cap errs on the early side. */
export const CAUTIOUS_PRICE = { input: 10, output: 50, cacheRead: 1, cacheWrite: 12.5 };

/** Somebody charges for each token. */
export function isMetered(profile: Profile): boolean {
  return usesHttp(profile) && !isSelfHosted(profile);
}

/** Fills in `usage.cost` when the server gave none. */
export function withCost(provider: Provider, profile: Profile): Provider {
  return {
    async reply(request, options) {
      const reply = await provider.reply(request, options);
      const { usage } = reply;
      if (!usage || usage.cost !== undefined) return reply;
      return { ...reply, usage: await addCost(usage, profile) };
    },
  };
}

async function addCost(usage: Usage, profile: Profile): Promise<Usage> {
  if (profile.price) return { ...usage, cost: computeCost(profile.price, usage) };
  // The table rejects counts that do not add up, which is no reason to lose a reply.
  const listed = await lookUp(profile, usage).catch(() => undefined);
  if (listed?.cost !== undefined) return { ...usage, cost: listed.cost };
  if (!isMetered(profile)) return usage;
  return { ...usage, cost: computeCost(CAUTIOUS_PRICE, usage), estimated: true };
}

function computeCost(price: NonNullable<Profile['price']>, usage: Usage): number {
  const { input, output, cacheRead = 0, cacheWrite = 0 } = usage;
  const microdollars =
    Math.max(0, input - cacheRead - cacheWrite) * price.input +
    cacheRead * (price.cacheRead ?? price.input) +
    cacheWrite * (price.cacheWrite ?? price.input) +
    output * price.output;
  return microdollars / 1e6;
}
