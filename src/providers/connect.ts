import type { Block, Message } from '../kernel/message';
import type { Provider, Request } from '../kernel/provider';
import type { Profile } from './profile';
import { getOrigin, getSourceTag, usesHttp, VENDOR_URLS } from './transport/endpoint';
import { NoImages, StaleThinking } from './transport/errors';
import { exchange } from './transport/transport';
import type { Adapter } from './wire/adapter';
import { withMarkup } from './wire/markup';
import { withSafeCalls } from './wire/safe-calls';

/** The models that refused an image although their profiles did not say that they would. */
const blind = new Set<string>();
/** Unset until there is any, which spares each step a pass over the history. */
let staleThinking: WeakSet<Block> | undefined;

/** The provider for a profile that names one of the three wire formats. It does not retry. */
export function connect(profile: Profile, key: string | undefined): Provider {
  const source = getSourceTag(profile);
  const provider = withStaleThinkingDropped({
    async reply(request, { signal, emit }) {
      const adapter = await loadAdapter(profile);
      const body = adapter.body(
        blind.has(source) ? { ...profile, vision: false } : profile,
        request,
      );
      try {
        return await exchange({ profile, key }, signal, (send) =>
          adapter.read(body, { send, emit, source }),
        );
      } catch (error) {
        // The image stays in the conversation, and would fail every later request too.
        if (error instanceof NoImages) blind.add(source);
        throw error;
      }
    },
  });
  // The vendors parse their own models' markup, so any that is left is meant as text.
  const vendor = Object.values(VENDOR_URLS).some(
    (url) => new URL(url).origin === getOrigin(profile),
  );
  return withSafeCalls(vendor ? provider : withMarkup(provider));
}

/** The JSON body that `connect` sends. A provider that is not HTTP gets the request itself. */
export async function wireRequest(profile: Profile, request: Request): Promise<unknown> {
  return usesHttp(profile) ? (await loadAdapter(profile)).body(profile, request) : request;
}

async function loadAdapter({ provider }: Profile): Promise<Adapter> {
  if (provider === 'anthropic') return (await import('./wire/anthropic')).adapter;
  if (provider === 'openai') return (await import('./wire/responses')).adapter;
  return (await import('./wire/chat')).adapter;
}

/** A signature that stops being valid, say with a new account, must not end the conversation. */
function withStaleThinkingDropped(provider: Provider): Provider {
  const isFresh = (block: Block) => !staleThinking?.has(block);
  const fresh = (message: Message): Message =>
    message.blocks.every(isFresh)
      ? message
      : { ...message, blocks: message.blocks.filter(isFresh) };
  const attempt: Provider['reply'] = (request, options) =>
    provider.reply(
      staleThinking ? { ...request, messages: request.messages.map(fresh) } : request,
      options,
    );
  return {
    reply: (request, options) =>
      attempt(request, options).catch((error: unknown) => {
        if (!(error instanceof StaleThinking)) throw error;
        for (const block of request.messages.flatMap(({ blocks }) => blocks)) {
          if (block.type === 'thinking') (staleThinking ??= new WeakSet()).add(block);
        }
        return attempt(request, options);
      }),
  };
}
