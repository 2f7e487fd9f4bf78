import * as l10n from '@vscode/l10n';
import { Overflow, type Provider } from '../kernel/provider';
import type { Profile } from './profile';
import { joinText } from './request';
import { isSelfHosted } from './transport/endpoint';
import { Correctable } from './transport/errors';

export const OLLAMA_DEFAULT_WINDOW = 4096;
/** Below this, a run has little room for files. */
export const MIN_WINDOW = 8192;
/** The system prompt is never dropped, so a smaller count is not one of the whole prompt. */
const MIN_COUNT = 512;

/** What to do about a server that keeps too little of a prompt. */
export function adviseOnWindow({
  truncates,
  contextWindow = Infinity,
}: Profile): string | undefined {
  if (!truncates || contextWindow >= MIN_WINDOW) return undefined;
  return l10n.t(
    'The server keeps only {0} tokens and silently drops the rest, so Loupe works within that. For more room, restart Ollama with OLLAMA_CONTEXT_LENGTH=32768, then run Check Connection.',
    contextWindow,
  );
}

/** Discards a reply to a prompt of which the server counted less than was certainly sent. */
export function withTruncationNoticed(provider: Provider, profile: Profile): Provider {
  const { truncates, contextWindow = OLLAMA_DEFAULT_WINDOW } = profile;
  // It may be an Ollama behind a proxy that hides its own API.
  const isSuspect = profile.provider === 'openai-compatible' && isSelfHosted(profile);
  if (!truncates && !isSuspect) return provider;
  const window = truncates ? contextWindow : OLLAMA_DEFAULT_WINDOW;
  return {
    async reply(request, options) {
      const reply = await provider.reply(request, options);
      const counted = reply.usage?.input ?? 0;
      if (counted < MIN_COUNT || counted > window) return reply;
      const least = countWords(joinText(request));
      if (least <= (truncates ? counted : window)) return reply;
      const text = l10n.t(
        'The server read only {0} tokens of a longer prompt, so its reply was discarded.',
        counted,
      );
      if (truncates) throw new Overflow(text);
      const facts = { truncates: true, contextWindow: Math.min(contextWindow, window) } as const;
      throw new Correctable(text, { facts });
    },
  };
}

/** Tokenisers split at white space first, so a text has at least this many tokens. */
function countWords(text: string): number {
  return text.match(/\S+/g)?.length ?? 0;
}
