import {
  computeScopeUnion,
  extractWWWAuthenticateParams,
  OAuthError,
  refreshAuthorization,
  type AuthorizationServerMetadata,
  type FetchLike,
} from '@modelcontextprotocol/client';
import * as l10n from '@vscode/l10n';
import pLimit from 'p-limit';
import { redact } from '../../common/placeholders';
import type { EndpointConfig } from './config';
import type { SignIn, SignInStore } from './sign-in-store';

const TIMEOUT_MS = 30_000;
/** The other errors of a token endpoint say nothing about the sign-in itself. */
const SIGN_IN_ENDED = [
  'invalid_grant',
  'invalid_client',
  'unauthorized_client',
  'invalid_scope',
  'invalid_request',
  'invalid_token',
  'access_denied',
];

/** A refresh token may be good for one use only. */
const oneAtATime = pLimit(1);

/** For the authorisation server, which never gets the MCP server's headers. */
export const fetchInTime: FetchLike = (url, init) =>
  fetch(url, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) });

/** What one connection sends to prove who the user is. It never opens a browser. */
export class Credentials {
  /** The server's last answer was a refusal that signing in would cure. */
  needsSignIn = false;
  private readonly secrets: Set<string>;

  constructor(
    private readonly server: EndpointConfig,
    private readonly store: SignInStore,
  ) {
    this.secrets = new Set(server.secrets);
  }

  redact(text: string): string {
    return redact(text, [...this.secrets]);
  }

  /** A refused request was not acted on, so it is safe to send again. */
  readonly fetch: FetchLike = async (url, init) => {
    const headers = new Headers(init?.headers);
    if (headers.has('authorization')) return fetch(url, init);
    const send = (signIn?: SignIn) => {
      if (signIn) headers.set('authorization', `Bearer ${signIn.accessToken}`);
      return fetch(url, { ...init, headers });
    };
    const signIn = await this.load();
    let response = await send(signIn);
    const renewed =
      signIn && response.status === 401 && (await oneAtATime(() => this.renew(signIn)));
    if (renewed) {
      await response.body?.cancel();
      response = await send(renewed);
    }
    if (init?.method === 'POST') await this.noteChallenge(response, signIn !== undefined);
    return response;
  };

  /** Read for each request, since another window may have renewed it or signed out. */
  private async load(): Promise<SignIn | undefined> {
    const signIn = await this.store.get(this.server.url);
    const { accessToken, refreshToken, client } = signIn ?? {};
    for (const secret of [accessToken, refreshToken, client?.client_secret]) {
      if (secret) this.secrets.add(secret);
    }
    return signIn;
  }

  /** Gives nothing if only a new sign-in can help. */
  private async renew(refused: SignIn): Promise<SignIn | undefined> {
    const current = await this.load();
    if (current?.accessToken !== refused.accessToken) return current;
    const tokens = await requestTokens(current);
    const latest = await this.load();
    if (latest?.accessToken !== refused.accessToken) return latest;
    if (!tokens) return undefined;
    const { access_token: accessToken, refresh_token: refreshToken } = tokens;
    await this.store.set(this.server.url, { ...latest, accessToken, refreshToken });
    return this.load();
  }

  private async noteChallenge(response: Response, wasSignedIn: boolean): Promise<void> {
    const { error, scope } = extractWWWAuthenticateParams(response);
    const lacksScope = response.status === 403 && error === 'insufficient_scope';
    const offersSignIn = /^bearer/i.test(response.headers.get('www-authenticate') ?? '');
    this.needsSignIn = lacksScope || (response.status === 401 && (wasSignedIn || offersSignIn));
    if (!lacksScope) return;
    await oneAtATime(async () => {
      const signIn = await this.load();
      if (!signIn) return;
      await this.store.set(this.server.url, {
        ...signIn,
        scope: computeScopeUnion(signIn.scope, scope),
      });
    });
  }
}

async function requestTokens({ issuer, metadata, resource, client, refreshToken }: SignIn) {
  if (!refreshToken) return undefined;
  try {
    return await refreshAuthorization(issuer, {
      metadata: metadata as AuthorizationServerMetadata | undefined,
      clientInformation: client,
      refreshToken,
      resource,
      fetchFn: fetchInTime,
    });
  } catch (cause) {
    if (cause instanceof OAuthError && SIGN_IN_ENDED.includes(cause.code)) return undefined;
    throw new Error(l10n.t('The sign-in could not be renewed at {0}.', issuer), { cause });
  }
}
