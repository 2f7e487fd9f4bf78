import type { Profile } from '../profile';
import { getHost, isAzure } from '../transport/endpoint';

const MISTRAL = /(mi|mini|code|dev|magi|math)stral|(mi|pi|vo)xtral/i;

const at = (profile: Profile, domain: string) => `.${getHost(profile)}`.endsWith(`.${domain}`);
const isRouted = (profile: Profile) => at(profile, 'openrouter.ai');
const isMistral = (profile: Profile) => MISTRAL.test(profile.model) || at(profile, 'mistral.ai');
const isKimi = (profile: Profile) =>
  /moonshot|kimi/i.test(profile.model) ||
  ['moonshot.ai', 'moonshot.cn', 'kimi.com'].some((domain) => at(profile, domain));
const isDeepSeek = (profile: Profile) =>
  /deepseek/i.test(profile.model) || at(profile, 'deepseek.com');

/** Who needs what in Chat Completions. A server is known by its domain, a model by its family. */
export const NEEDS = {
  reasoningOnEveryReply: (profile) =>
    !isRouted(profile) && (isDeepSeek(profile) || isKimi(profile)),
  signedCalls: (profile) => !isRouted(profile) && /gemini/i.test(profile.model),
  nineCharacterIds: isMistral,
  dottedIds: isKimi,
  alternatingRoles: (profile) => isMistral(profile) || /gemma/i.test(profile.model),
  noStreamOptions: (profile) => at(profile, 'mistral.ai'),
  completionTokens: (profile) => at(profile, 'api.openai.com') || isAzure(profile),
  cacheControl: (profile) =>
    profile.cacheControl ?? (isRouted(profile) && /^~?anthropic\//.test(profile.model)),
} satisfies Record<string, (profile: Profile) => boolean>;
