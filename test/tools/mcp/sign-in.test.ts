import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import type { EndpointConfig } from '../../../src/tools/mcp/config';
import type { McpServers } from '../../../src/tools/mcp/servers';
import { signIn, signOut, type Browser } from '../../../src/tools/mcp/sign-in';
import type { SignInStore } from '../../../src/tools/mcp/sign-in-store';
import { startProtectedServer } from '../../support/auth-server';
import { toolContext } from '../../support/fake-editor';
import { createServers, createSignIns } from './support';

const browser: Browser = {
  redirectUrl: 'vscode://loupe.loupe/mcp-sign-in?windowId=1',
  async visit(page) {
    const { headers } = await fetch(page, { redirect: 'manual' });
    return new URL(headers.get('location')!).searchParams;
  },
};

describe('An MCP server that wants a sign-in', () => {
  let server: Awaited<ReturnType<typeof startProtectedServer>>;
  let config: EndpointConfig;
  let signIns: SignInStore;
  let servers: McpServers;
  let offers: string[];
  beforeEach(async () => {
    server = await startProtectedServer();
    config = { url: server.url, headers: { 'x-key': 'own-key' }, secrets: ['own-key'] };
    signIns = createSignIns();
    offers = [];
    servers = createServers({ signIns, onSignInNeeded: (name) => offers.push(name) });
  });
  afterEach(async () => {
    await servers.dispose();
    server.close();
  });
  const tools = (web = config) => servers.tools({ web }, new AbortController().signal, 20_000);
  const connect = async () => {
    await signIn(config, signIns, browser);
    servers.remove('web');
    const [whoami] = await tools();
    return async () => (await whoami!.run({}, toolContext())).text;
  };

  it('says so, and works after it, with no credential in a result or at the issuer', async () => {
    assert.deepEqual([await tools(), offers, server.clients.size], [[], ['web'], 0]);
    assert.match(servers.warnings()[0]!, /Sign In to an MCP Server/);
    const call = await connect();
    assert.equal(await call(), 'Bearer [hidden] with key [hidden] may read');
    assert.deepEqual(servers.warnings(), []);
    assert.ok(!server.headersSeen.has('x-key'));
  });

  it('renews an expired token once for calls side by side, and again later', async () => {
    const call = await connect();
    for (const renewals of [1, 2]) {
      server.access.clear();
      const results = await Promise.all([call(), call(), call()]);
      assert.deepEqual(new Set(results), new Set(['Bearer [hidden] with key [hidden] may read']));
      assert.equal(server.renewals, renewals);
    }
  });

  it('keeps the sign-in while the issuer is down, and asks for a new one when it has ended', async () => {
    const call = await connect();
    server.access.clear();
    server.tokenStatus = 503;
    await assert.rejects(call(), /could not be renewed at http/);
    server.tokenStatus = 200;
    const [whoami] = await tools();
    assert.deepEqual([server.renewals, offers], [1, []]);
    server.access.clear();
    server.refresh.clear();
    await assert.rejects(whoami!.run({}, toolContext()), /Not run: the user must sign in/);
    assert.deepEqual(offers, ['web']);
  });

  it('asks at the next sign-in for the scope that a call lacked', async () => {
    const call = await connect();
    server.neededScope = 'write';
    await assert.rejects(call(), /must sign in/);
    server.neededScope = 'read';
    assert.match(await (await connect())(), /may read write$/);
  });

  it('sends the token to that address only, and never in place of a header', async () => {
    await connect();
    assert.deepEqual(await tools({ url: `${server.url}/other` }), []);
    assert.deepEqual(await tools({ url: server.url, headers: { Authorization: 'Bearer a' } }), []);
    assert.match(servers.warnings()[0]!, /Check the token in its headers/);
  });

  it('is closed at once by a sign-out, which withdraws the token', async () => {
    const call = await connect();
    assert.equal(await signOut(server.url, signIns), true);
    assert.deepEqual([await signIns.get(server.url), server.refresh.size], [undefined, 0]);
    await assert.rejects(call(), /must sign in/);
  });

  it('keeps the earlier sign-in when a new one is refused or answered by another issuer', async () => {
    const call = await connect();
    const refusing = async () => new URLSearchParams({ error: 'access_denied' });
    await assert.rejects(
      signIn(config, signIns, { ...browser, visit: refusing }),
      /not granted \(access_denied/,
    );
    const visit: Browser['visit'] = async (...page) => {
      const answer = await browser.visit(...page);
      answer.set('iss', 'https://other.test');
      return answer;
    };
    await assert.rejects(signIn(config, signIns, { ...browser, visit }), /issuer/i);
    assert.match(await call(), /may read/);
  });

  it('opens no page that is not https', async () => {
    server.metadata = { authorization_endpoint: 'vscode://other.extension/a' };
    const never = { ...browser, visit: () => assert.fail('opened') };
    await assert.rejects(signIn(config, signIns, never), /needs https/);
  });

  it('takes a client id where clients cannot register themselves', async () => {
    server.metadata = { registration_endpoint: undefined };
    await assert.rejects(connect(), /register a client for vscode:.* oauth\.clientId/);
    server.clients.set('mine', browser.redirectUrl);
    config.oauth = { clientId: 'mine' };
    assert.match(await (await connect())(), /may read/);
  });

  it('reads a stored sign-in of version 1, and takes a damaged one for none', async () => {
    const stored = readFileSync('test/tools/mcp/sign-in-1.json', 'utf8');
    const read = (text: string) =>
      createSignIns(new Map([['mcp https://mcp.test/mcp', text]])).get('https://MCP.test:443/mcp');
    assert.deepEqual(await read(stored), JSON.parse(stored));
    assert.equal(await read(stored.slice(0, 50)), undefined);
  });
});
