import type { Message } from '../kernel/message';
import type { Provider, Request } from '../kernel/provider';
import type { Adapter } from './adapter';
import { originOf, sourceOf, usesHttp, VENDOR_URLS } from './endpoint';
import { StaleThinking } from './errors';
import { withMarkup } from './markup';
import type { Profile } from './profile';
import { withRetry } from './retry';
import { withSafeCalls } from './safe-calls';
import { exchange } from './transport';

export { withRetry };

/** The provider for a profile that names one of the three wire formats. */
export function connect(profile: Profile, key: string | undefined): Provider {
  return withRetry(connectOnce(profile, key));
}

/** Like `connect`, but it reports the first failure. */
export function connectOnce(profile: Profile, key: string | undefined): Provider {
  const source = sourceOf(profile);
  const provider = withStaleThinkingDropped({
    async reply(request, { signal, emit }) {
      const adapter = await adapterFor(profile);
      const body = adapter.body(profile, request);
      return exchange({ profile, key }, signal, (client) =>
        adapter.read(body, { client, emit, source }),
      );
    },
  });
  // The vendors parse their own models' markup, so any that is left is meant as text.
  const vendor = Object.values(VENDOR_URLS).some(
    (url) => new URL(url).origin === originOf(profile),
  );
  return withSafeCalls(vendor ? provider : withMarkup(provider));
}

/** The JSON body that `connect` sends. A provider that is not HTTP gets the request itself. */
export async function wireRequest(profile: Profile, request: Request): Promise<unknown> {
  return usesHttp(profile) ? (await adapterFor(profile)).body(profile, request) : request;
}

async function adapterFor({ provider }: Profile): Promise<Adapter> {
  if (provider === 'anthropic') return (await import('./anthropic')).adapter;
  if (provider === 'openai') return (await import('./responses')).adapter;
  return (await import('./chat')).adapter;
}

/** A signature that stops being valid, say with a new account, must not end the conversation. */
function withStaleThinkingDropped(provider: Provider): Provider {
  const withoutThinking = (message: Message): Message => ({
    ...message,
    blocks: message.blocks.filter((block) => block.type !== 'thinking'),
  });
  return {
    reply: (request, options) =>
      provider.reply(request, options).catch((error: unknown) => {
        if (!(error instanceof StaleThinking)) throw error;
        const messages = request.messages.map(withoutThinking);
        return provider.reply({ ...request, messages }, options);
      }),
  };
}
