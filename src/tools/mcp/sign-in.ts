import { randomUUID } from 'node:crypto';
import {
  auth,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
} from '@modelcontextprotocol/client';
import * as l10n from '@vscode/l10n';
import { redact } from '../../common/placeholders';
import { getErrorMessage } from '../../kernel/events';
import type { EndpointConfig } from './config';
import { fetchInTime } from './credentials';
import type { SignInStore } from './sign-in-store';

export interface Browser {
  /** Leads back to the editor. */
  redirectUrl: string;
  /** Opens the page, and gives the parameters of the redirect that carries `state`. */
  visit(page: URL, state: string): Promise<URLSearchParams>;
}

/** An earlier sign-in stays until this one succeeds. This module loads the client library. */
export async function signIn(
  server: EndpointConfig,
  store: SignInStore,
  browser: Browser,
): Promise<void> {
  checkSecure(new URL(server.url));
  const { resourceMetadataUrl, scope: asked } = await readChallenge(server);
  const scope = computeScopeUnion((await store.get(server.url))?.scope, asked);
  const flow = new Flow(browser.redirectUrl, server.oauth?.clientId);
  const options = { serverUrl: server.url, resourceMetadataUrl, scope, fetchFn: fetchInTime };
  await auth(flow, options).catch((error: unknown) => {
    throw flow.discovery && !flow.client ? explainRegistration(error, flow.redirectUrl) : error;
  });
  if (!flow.page) throw new Error(l10n.t('The server offers no page to sign in on.'));
  checkSecure(flow.page);

  const answer = await browser.visit(flow.page, flow.state());
  const authorizationCode = answer.get('code');
  if (!authorizationCode) {
    throw new Error(l10n.t('Access was not granted ({0}).', answer.get('error') ?? '?'));
  }
  const iss = answer.get('iss') ?? undefined;
  await auth(flow, { ...options, authorizationCode, iss }).catch((error: unknown) => {
    // No cause is attached, as it may quote the code.
    throw new Error(redact(getErrorMessage(error), [authorizationCode]));
  });
  const { discovery, client, granted, resource } = flow;
  if (!discovery || !client || !granted) throw new Error(l10n.t('The server gave no token.'));
  await store.set(server.url, {
    version: 1,
    issuer: discovery.authorizationServerUrl,
    metadata: discovery.authorizationServerMetadata,
    resource,
    client,
    accessToken: granted.access_token,
    refreshToken: granted.refresh_token,
    scope: granted.scope ?? flow.page.searchParams.get('scope') ?? undefined,
  });
}

/** Forgets the tokens, and says whether their issuer has withdrawn them too. */
export async function signOut(url: string, store: SignInStore): Promise<boolean> {
  const stored = await store.get(url);
  await store.delete(url);
  const endpoint = stored?.metadata?.revocation_endpoint;
  if (!stored || typeof endpoint !== 'string') return false;
  const { client_id, client_secret } = stored.client;
  const token = stored.refreshToken ?? stored.accessToken;
  const body = new URLSearchParams({ token, client_id, ...(client_secret && { client_secret }) });
  try {
    checkSecure(new URL(endpoint));
    return (await fetchInTime(endpoint, { method: 'POST', body, redirect: 'error' })).ok;
  } catch {
    return false;
  }
}

/** The refusal of a request without a token says where to sign in, and for what. */
async function readChallenge({ url, headers }: EndpointConfig) {
  const response = await fetchInTime(url, {
    method: 'POST',
    headers: {
      ...headers,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' }),
    redirect: 'manual',
  });
  await response.body?.cancel();
  return extractWWWAuthenticateParams(response);
}

/** Also keeps a server from having the editor open a `file:` or `command:` address. */
function checkSecure({ protocol, hostname, host }: URL): void {
  const isLocal = /^((.+\.)?localhost|127\.0\.0\.1|\[::1\])$/.test(hostname);
  if (protocol === 'https:' || (protocol === 'http:' && isLocal)) return;
  throw new Error(l10n.t('Signing in needs https, and {0} is not.', `${protocol}//${host}`));
}

function explainRegistration(cause: unknown, redirectUrl: string): Error {
  const message = l10n.t(
    'The server did not register Loupe as a client ({0}). Give it a token in its headers, or register a client for {1} and set oauth.clientId.',
    getErrorMessage(cause),
    redirectUrl,
  );
  return new Error(message, { cause });
}

/** What the library keeps between the two halves of one sign-in. */
class Flow implements OAuthClientProvider {
  discovery?: OAuthDiscoveryState;
  client?: StoredOAuthClientInformation;
  resource?: string;
  page?: URL;
  granted?: StoredOAuthTokens;
  readonly sdkLogger = {};
  private verifier = '';
  private readonly id = randomUUID();

  constructor(
    readonly redirectUrl: string,
    clientId?: string,
  ) {
    if (clientId) this.client = { client_id: clientId };
  }

  get clientMetadata() {
    return {
      client_name: 'Loupe',
      redirect_uris: [this.redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    };
  }

  state = () => this.id;
  tokens = () => undefined;
  saveTokens = (tokens: StoredOAuthTokens) => void (this.granted = tokens);
  clientInformation = () => this.client;
  saveClientInformation = (client: StoredOAuthClientInformation) => void (this.client = client);
  discoveryState = () => this.discovery;
  saveDiscoveryState = (state: OAuthDiscoveryState) => void (this.discovery = state);
  codeVerifier = () => this.verifier;
  saveCodeVerifier = (verifier: string) => void (this.verifier = verifier);
  saveResourceUrl = (resource: string) => void (this.resource = resource);
  redirectToAuthorization = (page: URL) => void (this.page = page);
}
