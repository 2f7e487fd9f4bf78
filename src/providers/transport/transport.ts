import * as l10n from '@vscode/l10n';
import { isRecord, tryParse } from '../../common/json';
import { getBaseUrl, getOrigin, isLocal } from './endpoint';
import { ProviderError } from './errors';
import { explainFault, explainSilence, explainThrown, type Attempt } from './explain';

const STALL_SECONDS = 240;
/** The SDKs add headers from the environment, which may hold another vendor's credentials. */
const ALLOWED_HEADERS = ['accept', 'content-type', 'anthropic-version'];
/** Keep-alive lines on which the OpenAI SDK throws. */
const EMPTY_EVENT = /^(event: ?ping|data: *)\r?\n/gm;
const LAST_LINE = /^(?=data: ?\[DONE\])/m;

/** The type of an event that stands for `[DONE]`, which the OpenAI SDK keeps to itself. */
export const DONE = 'loupe.done';

/** Stands for the profile's address until the request is sent. */
const ANY_SERVER = 'https://server.invalid';

/** Sends one request for `exchange`. */
export type Send = (url: string, init: RequestInit) => Promise<Response>;

/**
 * Options for either SDK that leave it nothing to take from the environment, and no way out but a
 * request's own `send`. So one client, which is costly to make, serves every profile.
 */
export const CLIENT_OPTIONS = {
  baseURL: ANY_SERVER,
  apiKey: '-',
  maxRetries: 0,
  logLevel: 'off',
  fetch(url: unknown, init?: RequestInit): Promise<Response> {
    const { send, ...rest } = init as RequestInit & { send: Send };
    return send(url as string, rest);
  },
} as const;

/** The request options that carry `send` through an SDK. */
export function through(send: Send): { fetchOptions: object } {
  return { fetchOptions: { send } };
}

/**
 * The one way to a model server. It sends the key to the profile's origin and nowhere else,
 * watches for stalls, and turns every failure into an `Overflow` or a `ProviderError`.
 */
export async function exchange<T>(
  attempt: Attempt,
  stop: AbortSignal,
  work: (send: Send) => Promise<T>,
  onBytes?: () => void,
): Promise<T> {
  stop.throwIfAborted();
  const { profile } = attempt;
  // The SDKs wrap, replace or swallow what `fetch` throws, so failures travel as the abort reason.
  const failure = new AbortController();
  const { signal } = failure;
  const onStop = () => failure.abort();
  stop.addEventListener('abort', onStop);

  const seconds = profile.stallSeconds ?? (isLocal(profile) ? 0 : STALL_SECONDS);
  const stall = () => failure.abort(explainSilence(profile, seconds));
  const watchdog = seconds ? setTimeout(stall, seconds * 1000) : undefined;
  const hear = () => {
    watchdog?.refresh();
    onBytes?.();
  };

  const send: Send = async (url, init) => {
    try {
      const address = url.replace(ANY_SERVER, () => getBaseUrl(profile));
      const response = await checkedFetch(attempt, address, { ...init, signal });
      return new Response(response.body && mendEvents(response.body, hear), response);
    } catch (error) {
      failure.abort(error);
      throw error;
    }
  };
  try {
    return await work(send);
  } catch (error) {
    stop.throwIfAborted();
    failure.abort(error);
    throw explainThrown(attempt, signal.reason);
  } finally {
    clearTimeout(watchdog);
    stop.removeEventListener('abort', onStop);
  }
}

async function checkedFetch(attempt: Attempt, url: string, init: RequestInit) {
  const { profile, key } = attempt;
  if (key && /[^ -~]/.test(key)) {
    const message = l10n.t('The API key holds a character that no key has. Set it again.');
    throw new ProviderError(message, { fix: 'setKey' });
  }
  const allowed = [...new Headers(init.headers)].filter(([name]) => ALLOWED_HEADERS.includes(name));
  const headers = new Headers([...allowed, ['user-agent', 'Loupe']]);
  if (key) headers.set('authorization', `Bearer ${key}`);
  for (const [name, value] of Object.entries(attempt.headers ?? {})) headers.set(name, value);

  // The global `fetch` is the one to which the editor applies its proxy and certificate settings.
  const response = await fetch(url, { ...init, headers, redirect: 'manual' });
  const location = response.headers.get('location');
  if (location && response.status >= 300 && response.status < 400) {
    const message = l10n.t(
      '{0} redirects to {1}. Loupe does not follow, to protect the key. If you trust that address, put it in the profile.',
      getOrigin(profile),
      location.replace(/\?.*/, ''),
    );
    throw new ProviderError(message, { fix: 'openSettings' });
  }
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

/** Works on whole lines, in Latin-1, which maps any bytes to characters and back. */
async function* mendEvents(body: AsyncIterable<Uint8Array>, onBytes: () => void) {
  const mend = (lines: string) =>
    Buffer.from(
      lines.replace(EMPTY_EVENT, '').replace(LAST_LINE, `data: {"type":"${DONE}"}\n\n`),
      'latin1',
    );
  let partialLine = '';
  for await (const { buffer, byteOffset, byteLength } of body) {
    onBytes();
    const text = Buffer.from(buffer, byteOffset, byteLength).toString('latin1');
    const end = text.lastIndexOf('\n') + 1;
    if (end > 0) {
      yield mend(partialLine + text.slice(0, end));
      partialLine = '';
    }
    partialLine += text.slice(end);
  }
  if (partialLine) yield mend(partialLine);
}
