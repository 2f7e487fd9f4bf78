import { hash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';

type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<unknown>;

async function listen(handle: Handler) {
  const http = createServer((request, response) => void handle(request, response));
  await once(http.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;
  return { origin, close: () => http.close().closeAllConnections() };
}

function reply(response: ServerResponse, status: number, body: object) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/**
 * An MCP server and, on another port, its authorisation server. That one checks PKCE, the redirect
 * and the resource, grants at once, and takes each code and refresh token once only.
 */
export async function startProtectedServer() {
  const state = {
    /** The redirect address of each client. */
    clients: new Map<string, string>(),
    /** The scope of each valid token. */
    access: new Map<string, string>(),
    refresh: new Map<string, string>(),
    neededScope: 'read',
    /** Changes to the authorisation server's description of itself. */
    metadata: {} as Record<string, unknown>,
    tokenStatus: 200,
    renewals: 0,
    /** The names of all headers that the authorisation server was sent. */
    headersSeen: new Set<string>(),
  };
  const codes = new Map<string, URLSearchParams>();

  function authorize(query: URLSearchParams, response: ServerResponse) {
    const redirect = state.clients.get(query.get('client_id')!);
    const isSound = query.get('code_challenge_method') === 'S256' && query.get('resource') === url;
    if (!isSound || redirect !== query.get('redirect_uri')) return reply(response, 400, {});
    const code = `${randomUUID()}+/=`;
    codes.set(code, query);
    const answer = new URLSearchParams({ code, state: query.get('state')!, iss: issuer.origin });
    const location = `${redirect}${redirect.includes('?') ? '&' : '?'}${answer}`;
    response.writeHead(302, { location }).end();
  }

  /** Gives the scope that the code or refresh token stands for. */
  function redeem(form: URLSearchParams): string | undefined {
    if (form.get('resource') !== url || !state.clients.has(form.get('client_id')!)) return;
    if (form.get('grant_type') === 'refresh_token') {
      const scope = state.refresh.get(form.get('refresh_token')!);
      if (state.refresh.delete(form.get('refresh_token')!)) state.renewals++;
      return scope;
    }
    const asked = codes.get(form.get('code')!);
    codes.delete(form.get('code')!);
    const challenge = hash('sha256', form.get('code_verifier') ?? '', 'base64url');
    const isSame = asked?.get('redirect_uri') === form.get('redirect_uri');
    return isSame && asked.get('code_challenge') === challenge ? asked.get('scope')! : undefined;
  }

  const issuer = await listen(async (request, response) => {
    for (const name of Object.keys(request.headers)) state.headersSeen.add(name);
    const { pathname, searchParams, origin } = new URL(request.url!, issuer.origin);
    const body = await text(request);
    const form = new URLSearchParams(body);
    switch (pathname) {
      case '/.well-known/oauth-authorization-server':
        return reply(response, 200, {
          issuer: origin,
          authorization_endpoint: `${origin}/authorize`,
          token_endpoint: `${origin}/token`,
          registration_endpoint: `${origin}/register`,
          revocation_endpoint: `${origin}/revoke`,
          response_types_supported: ['code'],
          code_challenge_methods_supported: ['S256'],
          token_endpoint_auth_methods_supported: ['none'],
          authorization_response_iss_parameter_supported: true,
          ...state.metadata,
        });
      case '/register': {
        const client = { ...JSON.parse(body), client_id: randomUUID() };
        state.clients.set(client.client_id, client.redirect_uris[0]);
        return reply(response, 201, client);
      }
      case '/authorize':
        return authorize(searchParams, response);
      case '/token': {
        if (state.tokenStatus !== 200) return response.writeHead(state.tokenStatus).end();
        const scope = redeem(form);
        if (!scope) return reply(response, 400, { error: 'invalid_grant' });
        const [access_token, refresh_token] = [randomUUID(), randomUUID()];
        state.access.set(access_token, scope);
        state.refresh.set(refresh_token, scope);
        return reply(response, 200, { access_token, refresh_token, scope, token_type: 'Bearer' });
      }
      case '/revoke':
        state.refresh.delete(form.get('token')!);
        return reply(response, 200, {});
      default:
        return reply(response, 404, {});
    }
  });

  const resource = await listen(async (request, response) => {
    if (request.url === '/about') {
      return reply(response, 200, { resource: url, authorization_servers: [issuer.origin] });
    }
    const { authorization = '', 'x-key': key = 'none' } = request.headers;
    const scope = state.access.get(authorization.replace('Bearer ', ''));
    if (!scope?.split(' ').includes(state.neededScope)) {
      const error = scope ? 'insufficient_scope' : 'invalid_token';
      const challenge = `Bearer error="${error}", scope="${state.neededScope}", resource_metadata="${resource.origin}/about"`;
      return response.writeHead(scope ? 403 : 401, { 'www-authenticate': challenge }).end();
    }
    if (request.method !== 'POST') return response.writeHead(405).end();
    const server = new McpServer(
      { name: 'a', version: '1' },
      { instructions: 'Ask whoami first.' },
    );
    server.registerTool('whoami', {}, () => ({
      content: [{ type: 'text', text: `${authorization} with key ${String(key)} may ${scope}` }],
    }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  const url = `${resource.origin}/mcp`;
  const close = () => [issuer, resource].forEach((server) => server.close());
  return Object.assign(state, { url, issuer: issuer.origin, close });
}
