import * as l10n from '@vscode/l10n';
import { redact } from '../../common/placeholders';
import { getErrorMessage } from '../../kernel/events';
import { Overflow, type Request } from '../../kernel/provider';
import { chooseEffort, EFFORTS, type Profile } from '../profile';
import { classify } from './classify';
import { getBaseUrl, getOrigin, isAzure, type Endpoint } from './endpoint';
import { Correctable, ProviderError, type Remedy, type StreamFault } from './errors';
import { readFault, type Fault } from './fault';

const MAX_DETAIL_CHARS = 500;
/** Node's `fetch` waits this long for the next byte. */
const FETCH_IDLE_SECONDS = 300;

/** As in `tools.3.custom`, `tools[3].function` and Gemini's `tools[0].function_declarations[3]`. */
const TOOL_INDEX = /(?:declarations|tools(?!\[0\]\.function_decl))[.[](\d+)/g;

const DROPPED =
  /ECONNRESET|EPIPE|ETIMEDOUT|EAI_AGAIN|UND_ERR_(SOCKET|CONNECT)|terminated|SyntaxError/;
const OFFLINE = /ENOTFOUND|E(NET|HOST)(UNREACH|DOWN)/;

/** An endpoint, with what is asked of its model if anything is. */
export interface Attempt extends Endpoint {
  request?: Request;
}

/** Explains an error that the server reported. One inside a stream has no `response`. */
export function explainFault(attempt: Attempt, body: unknown, response?: Response): Error {
  const { profile, request } = attempt;
  const { model } = profile;
  const host = getOrigin(profile);
  const fault = readFault(body, response);
  const detail = scrub(attempt, fault.message);
  const withDetail = (message: string) => (detail ? `${message} (${detail})` : message);
  const error = (message: string, remedy: Remedy) => new ProviderError(withDetail(message), remedy);
  const later = { transient: true, retryAfterMs: fault.retryAfterMs };
  const refusal = new ProviderError(
    l10n.t('{0} refused the request. Check the profile. ({1})', host, detail),
    { fix: 'openSettings' },
  );

  switch (classify(fault, profile, request)) {
    case 'key':
      return error(l10n.t('{0} did not accept the API key. Set a valid key.', host), {
        fix: 'setKey',
        blocksAll: true,
      });
    case 'workspace':
      return error(
        l10n.t(
          'This key needs the id of its workspace. Add "anthropic-workspace-id" to the headers of the profile.',
        ),
        { fix: 'openSettings', blocksAll: true },
      );
    case 'denied':
      return error(l10n.t('{0} denied access. Check what the API key may use.', host), {
        fix: 'setKey',
      });
    case 'quota':
      return error(
        l10n.t(
          'The credit or spending limit at {0} is used up. Add credit there, or select another model.',
          host,
        ),
        { fix: 'selectModel' },
      );
    case 'rate':
      return error(l10n.t('{0} is limiting the rate of requests. Wait, then retry.', host), later);
    case 'outage':
      return error(l10n.t('{0} is overloaded or failing. Wait, then retry.', host), later);
    case 'model':
      return error(describeMissingModel(profile), { fix: 'selectModel' });
    case 'overflow':
      return new Overflow(l10n.t('The request is too large for {0}. ({1})', model, detail));
    case 'tools':
      return error(
        l10n.t(
          '{0} cannot call tools on this server. Turn tool calling on there, or select another model.',
          model,
        ),
        { fix: 'selectModel' },
      );
    case 'schema':
      return refuseSchemas(attempt, fault, detail) ?? refusal;
    case 'images':
      return refuseImages(model);
    case 'badImage':
      return new Correctable(
        withDetail(l10n.t('{0} refused an image, so this run goes on without images.', model)),
        { facts: { vision: false }, onlyThisRun: true },
      );
    case 'staleThinking':
      return new Correctable(
        withDetail(
          l10n.t('{0} no longer accepts its earlier reasoning, which is now left out.', model),
        ),
        { facts: {}, dropsThinking: true },
      );
    case 'summary':
      return new Correctable(
        withDetail(l10n.t('{0} gives no summary of its reasoning, so none is asked for.', model)),
        { facts: { reasoningSummary: false } },
      );
    case 'reasoning':
      return new Correctable(
        withDetail(l10n.t('{0} takes no settings for reasoning, so they are left out.', model)),
        { facts: { thinking: false } },
      );
    case 'effort': {
      const sent = chooseEffort(profile);
      if (!sent) return refusal;
      const efforts = (profile.efforts ?? EFFORTS).filter((effort) => effort !== sent);
      return new Correctable(
        withDetail(
          l10n.t('{0} does not take the effort "{1}", so the nearest is used.', model, sent),
        ),
        { facts: { efforts } },
      );
    }
    case 'other':
      return refusal;
  }
}

export function refuseImages(model: string): Correctable {
  const message = l10n.t('{0} cannot see images, so a note is sent in place of each.', model);
  return new Correctable(message, { facts: { vision: false } });
}

/** One MCP tool must not block the others. If the server blames none, any of them may be at fault. */
function refuseSchemas({ profile, request }: Attempt, fault: Fault, detail: string) {
  const said = `${fault.param} ${fault.message}`;
  const words = said.split(/[^\w-]+/);
  const indexes = [...said.matchAll(TOOL_INDEX)].map(([, index]) => Number(index));
  const sent = request?.tools.map(({ name }) => name) ?? [];
  const blamed = sent.filter(
    (name, index) => indexes.includes(index) || (isFromMcp(name) && words.includes(name)),
  );
  const names = (blamed.length > 0 ? blamed : sent).filter(isFromMcp);
  if (names.length === 0) return undefined;
  const facts = { refusedTools: [...(profile.refusedTools ?? []), ...names] };
  if (blamed.length > 0) {
    const message = l10n.t(
      '{0} refuses the schema of {1}, which is now left out.',
      profile.model,
      names.join(', '),
    );
    return new Correctable(`${message} (${detail})`, { facts });
  }
  const message = l10n.t(
    '{0} refuses the schema of a tool, so this run goes on without MCP tools. List those that you need in loupe.tools.',
    profile.model,
  );
  return new Correctable(`${message} (${detail})`, { facts, onlyThisRun: true });
}

function isFromMcp(tool: string): boolean {
  return tool.startsWith('mcp_');
}

function describeMissingModel(profile: Profile): string {
  return isAzure(profile) && profile.provider !== 'anthropic'
    ? l10n.t(
        'No deployment is named "{0}" at {1}. The model must be the name of a deployment, and the address must end in /openai/v1.',
        profile.model,
        getBaseUrl(profile),
      )
    : l10n.t(
        'The model "{0}" was not found at {1}. Check the address, or select another model.',
        profile.model,
        getBaseUrl(profile),
      );
}

export function explainSilence(profile: Profile, seconds: number): ProviderError {
  const message = l10n.t('{0} sent nothing for {1} seconds.', getOrigin(profile), seconds);
  return new ProviderError(message, { transient: true, fix: 'checkConnection' });
}

/** Explains whatever an SDK, an adapter or the network threw. */
export function explainThrown(attempt: Attempt, error: unknown): Error {
  if (error instanceof ProviderError || error instanceof Overflow) return error;
  const reported = (error as Partial<StreamFault> | undefined)?.error;
  if (reported) return explainFault(attempt, reported);

  // `fetch` says only "fetch failed". The reason is at the end of the chain of causes.
  let root = error as NodeJS.ErrnoException;
  while (root.cause instanceof Error) root = root.cause;
  const kind = `${root.name} ${root.code} ${root.message}`;
  const detail = scrub(attempt, getErrorMessage(root) || String(root.code));
  const host = getOrigin(attempt.profile);
  if (/UND_ERR_(HEADERS|BODY)_TIMEOUT/.test(kind)) {
    return explainSilence(attempt.profile, FETCH_IDLE_SECONDS);
  }
  if (/CERT|UNABLE_TO_VERIFY/.test(root.code ?? '') || /\bcertificate\b/i.test(root.message)) {
    const message = l10n.t(
      'The certificate of {0} is not trusted. Add its authority to the certificates of the system, and turn on http.systemCertificates. ({1})',
      host,
      detail,
    );
    return new ProviderError(message, { fix: 'checkConnection', blocksAll: true });
  }
  if (DROPPED.test(kind)) {
    const message = l10n.t('The connection to {0} broke. ({1})', host, detail);
    return new ProviderError(message, { transient: true, fix: 'checkConnection' });
  }
  const message = l10n.t(
    'Cannot reach {0}. Check that the server is running, and check its address and the setting http.proxy. ({1})',
    host,
    detail,
  );
  // Before the first reply this is a mistyped address. After it, the network is down for a while.
  const hasAnswered = attempt.request?.messages.some(({ role }) => role === 'assistant') ?? false;
  const transient = hasAnswered && OFFLINE.test(kind);
  return new ProviderError(message, { transient, blocksAll: true, fix: 'checkConnection' });
}

function scrub({ key, secrets = [] }: Endpoint, text: string): string {
  return redact(text, key ? [key, ...secrets] : secrets)
    .trim()
    .slice(0, MAX_DETAIL_CHARS);
}
