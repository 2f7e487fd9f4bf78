import * as l10n from '@vscode/l10n';
import { getErrorMessage } from '../../kernel/events';
import { Overflow } from '../../kernel/provider';
import { getBaseUrl, getOrigin, type Endpoint } from './endpoint';

const MAX_DETAIL_CHARS = 500;

const RATE_LIMIT = /rate.?limit|too many requests/i;
const NO_QUOTA = /insufficient_quota|credit.balance|(usage|spend)_limit_(exceeded|reached)/i;
const BAD_KEY = /authentication_error|invalid.api.key|api.key.(not.valid|invalid)|a valid api key/i;
const OVERFLOW =
  /prompt is too long|request_too_large|context.length.exceeded|maximum context length|exceeds the (available )?context|exceed context limit|greater than the context length|input token count.*exceeds/i;
const STALE_THINKING = /bound to a different conversation|invalid .?signature|encrypted.content/i;
const NO_MODEL = /model_not_found|not a valid model|model not exist|invalid model/i;
const NO_TOOLS = /not support tool|support tool use|--jinja|enable-auto-tool-choice/i;
const NO_IMAGES =
  /image.*(not support|unsupported)|(not support|unknown variant|no endpoints).*image|multimodal/i;
/** One request that is over a minute's allowance can never pass. */
const OVER_ALLOWANCE = /request too large/i;
const DROPPED =
  /ECONNRESET|EPIPE|ETIMEDOUT|EAI_AGAIN|UND_ERR_(SOCKET|\w+_TIMEOUT)|terminated|SyntaxError/;

/** The button that cures a failed run. Retry is always offered too. */
export type Fix = 'selectModel' | 'setKey' | 'checkConnection' | 'openSettings';

interface Remedy {
  fix?: Fix;
  /** The same request may succeed later. */
  transient?: boolean;
  /** Any other request would fail too. */
  blocksAll?: boolean;
  retryAfterMs?: number;
}

/** Its message is for the user: it names the cause and the cure, and holds no key. */
export class ProviderError extends Error implements Remedy {
  declare readonly fix?: Remedy['fix'];
  declare readonly transient?: boolean;
  declare readonly blocksAll?: boolean;
  declare readonly retryAfterMs?: number;

  constructor(message: string, remedy: Remedy = {}) {
    super(message);
    Object.assign(this, remedy);
  }
}

/** The server no longer accepts reasoning that it gave out earlier. */
export class StaleThinking extends ProviderError {}

export class NoImages extends ProviderError {}

/** Thrown by an adapter for an error inside a stream, in the shape that both SDKs use. */
export class StreamFault extends Error {
  constructor(readonly error: unknown) {
    super();
  }
}

export function endedEarly(): ProviderError {
  const message = l10n.t('The reply ended before it was complete.');
  return new ProviderError(message, { transient: true, fix: 'checkConnection' });
}

/** Explains an error that the server reported. One inside a stream has no `response`. */
export function serverError(endpoint: Endpoint, body: unknown, response?: Response): Error {
  const { profile } = endpoint;
  const host = getOrigin(profile);
  const raw = JSON.stringify(body) ?? '';
  const detail = scrubbed(endpoint, readDetail(body) ?? response?.statusText ?? raw);
  const status = response?.status ?? statusInStream(raw);
  const error = (message: string, remedy: Remedy) =>
    new ProviderError(detail ? `${message} (${detail})` : message, remedy);
  const later = { transient: true, retryAfterMs: response && retryAfterMs(response.headers) };

  if (status === 401 || BAD_KEY.test(raw)) {
    return error(l10n.t('{0} did not accept the API key. Set a valid key.', host), {
      fix: 'setKey',
      blocksAll: true,
    });
  }
  if (status === 402 || NO_QUOTA.test(raw)) {
    const message = l10n.t(
      'The credit or spending limit at {0} is used up. Add credit there, or select another model.',
      host,
    );
    return error(message, { fix: 'selectModel' });
  }
  // Rate limits come first, as some of them speak of too many tokens.
  if ((status === 429 || RATE_LIMIT.test(raw)) && !OVER_ALLOWANCE.test(raw)) {
    return error(l10n.t('{0} is limiting the rate of requests. Wait, then retry.', host), later);
  }
  if (status === 413 || OVERFLOW.test(raw) || OVER_ALLOWANCE.test(raw)) {
    return new Overflow(l10n.t('The request is too large for {0}. ({1})', profile.model, detail));
  }
  if (NO_IMAGES.test(raw)) {
    const message = l10n.t(
      '{0} cannot see images. Retry to go on without them, or select another model.',
      profile.model,
    );
    return new NoImages(message, { fix: 'selectModel' });
  }
  if (NO_TOOLS.test(raw)) {
    const message = l10n.t(
      '{0} cannot call tools on this server. Turn tool calling on there, or select another model.',
      profile.model,
    );
    return error(message, { fix: 'selectModel' });
  }
  if (status === 403) {
    return error(l10n.t('{0} denied access. Check what the API key may use.', host), {
      fix: 'setKey',
    });
  }
  if (status === 404 || NO_MODEL.test(raw)) {
    const message = l10n.t(
      'The model "{0}" was not found at {1}. Check the address, or select another model.',
      profile.model,
      getBaseUrl(profile),
    );
    return error(message, { fix: 'selectModel' });
  }
  if (status === 408 || status === 409 || status >= 500) {
    return error(l10n.t('{0} is overloaded or failing. Wait, then retry.', host), later);
  }
  const refusal = l10n.t('{0} refused the request. Check the profile. ({1})', host, detail);
  const Kind = STALE_THINKING.test(raw) ? StaleThinking : ProviderError;
  return new Kind(refusal, { fix: 'openSettings' });
}

/** Explains whatever an SDK, an adapter or the network threw. */
export function explained(endpoint: Endpoint, error: unknown): Error {
  if (error instanceof ProviderError || error instanceof Overflow) return error;
  const reported = (error as Partial<StreamFault> | undefined)?.error;
  if (reported) return serverError(endpoint, reported);

  // `fetch` says only "fetch failed". The reason is at the end of the chain of causes.
  let root = error as NodeJS.ErrnoException;
  while (root.cause instanceof Error) root = root.cause;
  const kind = `${root.name} ${root.code} ${root.message}`;
  const detail = scrubbed(endpoint, getErrorMessage(root) || String(root.code));
  const host = getOrigin(endpoint.profile);
  if (/CERT|UNABLE_TO_VERIFY/i.test(kind)) {
    const message = l10n.t(
      'The certificate of {0} is not trusted. Add its authority to the certificates of the system, and turn on http.systemCertificates. ({1})',
      host,
      detail,
    );
    return new ProviderError(message, { fix: 'checkConnection', blocksAll: true });
  }
  const transient = DROPPED.test(kind);
  const message = transient
    ? l10n.t('The connection to {0} broke. ({1})', host, detail)
    : l10n.t(
        'Cannot reach {0}. Check that the server is running, and check its address and the setting http.proxy. ({1})',
        host,
        detail,
      );
  return new ProviderError(message, { transient, blocksAll: !transient, fix: 'checkConnection' });
}

/** Servers put their message at different depths, and Gemini wraps it in an array. */
function readDetail(body: unknown): string | undefined {
  if (typeof body === 'string') return /^\s*(<|$)/.test(body) ? undefined : body;
  if (Array.isArray(body)) return readDetail(body[0]);
  if (!body) return undefined;
  const { error, message, detail } = body as Record<string, unknown>;
  return readDetail(error) ?? readDetail(message) ?? readDetail(detail);
}

function statusInStream(raw: string): number {
  const code = /"code":"?([45]\d\d)\b/.exec(raw)?.[1];
  return Number(code ?? (/invalid_|_policy/.test(raw) ? 400 : 500));
}

function scrubbed({ key }: Endpoint, text: string): string {
  return (key ? text.replaceAll(key, '***') : text).trim().slice(0, MAX_DETAIL_CHARS);
}

function retryAfterMs(headers: Headers): number | undefined {
  const after = headers.get('retry-after') ?? '';
  return [
    parseFloat(headers.get('retry-after-ms') ?? ''),
    parseFloat(after) * 1000,
    Date.parse(after) - Date.now(),
  ].find((ms) => ms >= 0);
}
