import type { Provider, Request } from '../kernel/provider';
import type { Profile } from './profile';
import { withoutRefusedTools } from './request';
import {
  getOrigin,
  getSourceTag,
  usesHttp,
  VENDOR_URLS,
  type Endpoint,
} from './transport/endpoint';
import { exchange } from './transport/transport';
import type { Adapter } from './wire/adapter';
import { withoutImages } from './wire/history';
import { withMarkup } from './wire/markup';
import { withSafeCalls } from './wire/safe-calls';

/** The provider for a profile that names one of the three wire formats. It does not retry. */
export function connect(
  profile: Profile,
  key: string | undefined,
  extra?: Pick<Endpoint, 'headers' | 'secrets'>,
): Provider {
  const source = getSourceTag(profile);
  const provider: Provider = {
    async reply(whole, { signal: stop, emit }) {
      const request = withoutRefusedTools(whole, profile);
      const adapter = await loadAdapter(profile);
      const body = adapter.body(profile, request);
      return exchange(
        { ...extra, profile, key, request },
        stop,
        (options, signal) => adapter.read(body, { options, signal, emit, source }),
        // A tool call's arguments emit no events, so a long call would look like silence.
        () => emit({ type: 'silence', ms: 0 }),
      );
    },
  };
  // The vendors parse their own models' markup, so any that is left is meant as text.
  const vendor = Object.values(VENDOR_URLS).some(
    (url) => new URL(url).origin === getOrigin(profile),
  );
  return withSafeCalls(vendor ? provider : withMarkup(provider));
}

/** The JSON body that `connect` sends. A provider that is not HTTP gets the request itself. */
export async function wireRequest(profile: Profile, request: Request): Promise<unknown> {
  if (usesHttp(profile)) {
    return (await loadAdapter(profile)).body(profile, withoutRefusedTools(request, profile));
  }
  if (profile.provider !== 'vscode' || profile.vision !== false) return request;
  const messages = request.messages.map((one) => ({
    ...one,
    blocks: one.blocks.map(withoutImages),
  }));
  return { ...request, messages };
}

async function loadAdapter({ provider }: Profile): Promise<Adapter> {
  if (provider === 'anthropic') return (await import('./wire/anthropic')).adapter;
  if (provider === 'openai') return (await import('./wire/responses')).adapter;
  return (await import('./wire/chat')).adapter;
}
