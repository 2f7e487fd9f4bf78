import * as l10n from '@vscode/l10n';
import { isRecord, tryParse } from '../../common/json';
import { getBaseUrl, getOrigin, isLocal, type Endpoint } from './endpoint';
import { ProviderError } from './errors';
import { explainFault, explainSilence, explainThrown, type Attempt } from './explain';

const STALL_SECONDS = 240;
const MAX_TIMER_MS = 2 ** 31 - 1;
const PROTOCOL_HEADERS = ['accept', 'content-type', 'anthropic-version'];

/** What the constructor of either SDK takes. */
export interface ClientOptions {
  baseURL: string;
  apiKey: string;
  defaultHeaders: Headers;
  fetch: typeof fetch;
  maxRetries: number;
  timeout: number;
  logLevel: 'off';
}

/**
 * The one way to a model server. It sends the key to the profile's origin and nowhere else,
 * watches for stalls, and turns every failure into an `Overflow` or a `ProviderError`.
 */
export async function exchange<T>(
  attempt: Attempt,
  stop: AbortSignal,
  work: (options: ClientOptions, signal: AbortSignal) => Promise<T>,
  onBytes?: () => void,
): Promise<T> {
  stop.throwIfAborted();
  const { profile } = attempt;
  // The first failure is kept as the abort reason: Anthropic's SDK drops the cause of a time-out.
  const failure = new AbortController();

  // Keep-alive lines are signs of life, and the SDKs pass over them, so bytes are watched.
  const seconds = profile.stallSeconds ?? (isLocal(profile) ? 0 : STALL_SECONDS);
  const stall = () => failure.abort(explainSilence(profile, seconds));
  const watchdog = seconds ? setTimeout(stall, seconds * 1000) : undefined;
  async function* watch(body: AsyncIterable<Uint8Array>) {
    for await (const bytes of body) {
      watchdog?.refresh();
      onBytes?.();
      yield bytes;
    }
  }

  try {
    const defaultHeaders = buildHeaders(attempt);
    const options: ClientOptions = {
      baseURL: getBaseUrl(profile),
      // Given no key, the SDKs look for one in the environment. The stand-in is never sent.
      apiKey: attempt.key || 'none',
      defaultHeaders,
      // `withRetry` and the watchdog do these two where the user can see them.
      maxRetries: 0,
      timeout: MAX_TIMER_MS,
      logLevel: 'off',
      async fetch(url, init) {
        // No option stops the SDKs from adding OPENAI_CUSTOM_HEADERS or ANTHROPIC_CUSTOM_HEADERS.
        const headers = [...new Headers(init?.headers)].filter(
          ([name]) => defaultHeaders.has(name) || PROTOCOL_HEADERS.includes(name),
        );
        try {
          const response = await checkedFetch(attempt, url, { ...init, headers });
          return new Response(response.body && watch(response.body), response);
        } catch (error) {
          failure.abort(error);
          throw error;
        }
      },
    };
    return await work(options, AbortSignal.any([stop, failure.signal]));
  } catch (error) {
    stop.throwIfAborted();
    failure.abort(error);
    throw explainThrown(attempt, failure.signal.reason);
  } finally {
    clearTimeout(watchdog);
  }
}

function buildHeaders({ key, headers: extra = {} }: Endpoint): Headers {
  if (key && /[^ -~]/.test(key)) {
    const message = l10n.t('The API key holds a character that no key has. Set it again.');
    throw new ProviderError(message, { fix: 'setKey' });
  }
  const headers = new Headers({ 'user-agent': 'Loupe' });
  // An Authorization header in the environment would outrank `apiKey`, but not this.
  if (key) headers.set('authorization', `Bearer ${key}`);
  for (const [name, value] of Object.entries(extra)) headers.set(name, value);
  return headers;
}

async function checkedFetch(attempt: Attempt, url: string | URL | Request, init: RequestInit) {
  const { profile } = attempt;
  // The global `fetch` is the one to which the editor applies its proxy and certificate settings.
  const response = await fetch(url, { ...init, redirect: 'manual' });
  const location = response.headers.get('location');
  if (location && response.status >= 300 && response.status < 400) {
    const message = l10n.t(
      '{0} redirects to {1}. Loupe does not follow, to protect the key. If you trust that address, put it in the profile.',
      getOrigin(profile),
      location.replace(/\?.*/, ''),
    );
    throw new ProviderError(message, { fix: 'openSettings' });
  }
  // The SDKs' errors have no body unless it is JSON, and Ollama's "404 page not found" is not.
  if (!response.ok) {
    const text = await response.text();
    throw explainFault(attempt, tryParse(text) ?? text, response);
  }
  const type = response.headers.get('content-type') ?? '';
  // LM Studio and some gateways report an error with status 200. A real stream has no length.
  if (attempt.request && type.includes('json') && response.headers.has('content-length')) {
    const body = tryParse(await response.clone().text());
    if (isRecord(body) && body.error) throw explainFault(attempt, body, response);
  }
  if (type.includes('text/html')) {
    const message = l10n.t(
      '{0} answered with a web page. Check the address in the profile, or sign in to your network.',
      getBaseUrl(profile),
    );
    throw new ProviderError(message, { fix: 'checkConnection' });
  }
  return response;
}
