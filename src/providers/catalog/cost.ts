import type { MatchLogic } from '@pydantic/genai-prices';
import type { Usage } from '../../kernel/message';
import type { Provider } from '../../kernel/provider';
import type { Profile } from '../profile';

/** The price table's name for each vendor. A proxy or a reseller may charge anything. */
const VENDORS = new Map([
  ['https://api.anthropic.com', 'anthropic'],
  ['https://api.openai.com', 'openai'],
  ['https://openrouter.ai', 'openrouter'],
  ['https://generativelanguage.googleapis.com', 'google'],
  ['https://api.deepseek.com', 'deepseek'],
  ['https://api.mistral.ai', 'mistral'],
  ['https://api.x.ai', 'x-ai'],
  ['https://api.groq.com', 'groq'],
  ['https://api.cerebras.ai', 'cerebras'],
  ['https://api.fireworks.ai', 'fireworks'],
  ['https://api.together.xyz', 'together'],
]);

/** Fills in `usage.cost` when the server gave none and the price is known. */
export function withCost(provider: Provider, profile: Profile): Provider {
  return {
    async reply(request, options) {
      const reply = await provider.reply(request, options);
      const { usage } = reply;
      if (!usage || usage.cost !== undefined) return reply;
      const cost = profile.price
        ? computeCost(profile.price, usage)
        : // The table rejects counts that do not add up, which is no reason to lose a reply.
          await listedCost(profile, usage).catch(() => undefined);
      return cost === undefined ? reply : { ...reply, usage: { ...usage, cost } };
    },
  };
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

async function listedCost(profile: Profile, usage: Usage): Promise<number | undefined> {
  const providerId = findVendor(profile);
  if (!providerId) return undefined;
  const { calcPrice } = await import('@pydantic/genai-prices');
  const model = profile.model.replace(/^models\//, '');
  const tokens = {
    input_tokens: usage.input,
    output_tokens: usage.output,
    cache_read_tokens: usage.cacheRead ?? 0,
    cache_write_tokens: usage.cacheWrite ?? 0,
  };
  const listed = calcPrice(tokens, model, { providerId });
  // The table gives zero for a model that it lists without prices.
  if (!listed?.total_price) return undefined;
  // It also matches by prefix, which would give a new model the price of an older one.
  const names = [listed.model.id, ...listNames(listed.model.match)];
  return names.map(undated).includes(undated(model)) ? listed.total_price : undefined;
}

function findVendor({ provider, baseUrl }: Profile): string | undefined {
  if (baseUrl) return VENDORS.get(new URL(baseUrl).origin);
  return provider === 'anthropic' || provider === 'openai' ? provider : undefined;
}

function listNames(match: MatchLogic): string[] {
  if ('or' in match) return match.or.flatMap(listNames);
  if ('and' in match) return match.and.flatMap(listNames);
  return Object.values(match);
}

function undated(model: string): string {
  return model.toLowerCase().replace(/-(latest|\d{4}-?\d\d-?\d\d)$/, '');
}
