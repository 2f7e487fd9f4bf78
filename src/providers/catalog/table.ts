import type { MatchLogic } from '@pydantic/genai-prices';
import type { Usage } from '../../kernel/message';
import type { Profile } from '../profile';
import { getOrigin, usesHttp } from '../transport/endpoint';

/** The table's name for each vendor. A proxy or a reseller may charge and allow anything. */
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

export function isVendor(profile: Profile): boolean {
  return VENDORS.has(getOrigin(profile));
}

/** What the bundled table lists for the model, and what `usage` costs by it. */
export async function lookUp(
  profile: Profile,
  usage: Usage = { input: 0, output: 0 },
): Promise<{ contextWindow?: number; cost?: number }> {
  const providerId = usesHttp(profile) && VENDORS.get(getOrigin(profile));
  if (!providerId) return {};
  const { calcPrice } = await import('@pydantic/genai-prices');
  const model = profile.model.replace(/^models\//, '');
  const tokens = {
    input_tokens: usage.input,
    output_tokens: usage.output,
    cache_read_tokens: usage.cacheRead ?? 0,
    cache_write_tokens: usage.cacheWrite ?? 0,
  };
  const listed = calcPrice(tokens, model, { providerId });
  // The table matches by prefix too, which would give a new model the figures of an older one.
  const names = listed ? [listed.model.id, ...listNames(listed.model.match)] : [];
  if (!listed || !names.map(removeDate).includes(removeDate(model))) return {};
  // It gives zero for a model that it lists without prices.
  return { contextWindow: listed.model.context_window, cost: listed.total_price || undefined };
}

function listNames(match: MatchLogic): string[] {
  if ('or' in match) return match.or.flatMap(listNames);
  if ('and' in match) return match.and.flatMap(listNames);
  return Object.values(match);
}

export function removeDate(model: string): string {
  return model.toLowerCase().replace(/-(latest|\d{4}-?\d\d-?\d\d)$/, '');
}
