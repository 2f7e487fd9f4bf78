import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import type { McpServers } from '../../../src/tools/mcp/servers';
import { toolContext } from '../../support/fake-editor';
import { createServers } from './support';

/** A server on the official library. The tool `slow` never answers. */
async function startServer() {
  const sessions = new Map<string, StreamableHTTPServerTransport>();
  const calls = new EventEmitter();
  const state = {
    names: ['echo', 'slow'],
    refusal: 0,
    failsProbe: false,
    acted: 0,
    listed: [] as object[],
  };
  const openSession = async () => {
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
    });
    const server = new McpServer({ name: 'test', version: '1' });
    for (const name of state.names) {
      server.registerTool(name, {}, async () => {
        calls.emit('call');
        if (name === 'slow') await new Promise(() => {});
        return { content: [{ type: 'text', text: `call ${++state.acted}` }] };
      });
    }
    if (state.listed.length > 0)
      server.server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: state.listed }));
    await server.connect(transport);
    return transport;
  };
  const http = createServer(async (request, response) => {
    if (state.failsProbe && request.headers['mcp-method'])
      return void response.writeHead(500).end();
    if (state.refusal) return void response.writeHead(state.refusal).end();
    const id = request.headers['mcp-session-id'] as string | undefined;
    const transport = id ? sessions.get(id) : await openSession();
    if (transport) await transport.handleRequest(request, response);
    else response.writeHead(404).end();
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`;
  return Object.assign(state, { url, http, sessions, calls });
}

describe('An MCP server over HTTP', () => {
  let server: Awaited<ReturnType<typeof startServer>>;
  let servers: McpServers;
  beforeEach(async () => {
    server = await startServer();
    servers = createServers();
  });
  afterEach(async () => {
    await servers.dispose();
    server.http.close().closeAllConnections();
  });
  const tools = (allowed?: string[]) =>
    servers.tools({ web: { url: server.url } }, new AbortController().signal, 20_000, allowed);

  it('fails a call when its connection breaks, and takes the next', async () => {
    const [echo, slow] = await tools();
    const call = slow!.run({}, toolContext());
    await once(server.calls, 'call');
    await echo!.run({}, toolContext());
    server.http.closeAllConnections();
    await assert.rejects(call, /connection .* broke\. It may have acted/);
    assert.equal((await echo!.run({}, toolContext())).text, 'call 2');
  });

  it('keeps its tools although some are described against the specification', async () => {
    const properties = { a: { type: 'string' } };
    server.listed = [
      {
        name: 'echo',
        description: null,
        inputSchema: {},
        outputSchema: { type: 'object', $ref: 'lost' },
      },
      { description: 'It has no name.' },
      { name: 'missing' },
      { name: 'nulls', inputSchema: { type: 'object', properties: [], required: null } },
      { name: 'sound', inputSchema: { type: 'object', properties, required: ['a'] } },
    ];
    const offered = await tools();
    const empty = { type: 'object', properties: {} };
    assert.deepEqual(servers.warnings(), []);
    assert.deepEqual(
      offered.map(({ schema }) => schema),
      [empty, empty, empty, { type: 'object', properties, required: ['a'] }],
    );
    assert.equal((await offered[0]!.run({}, toolContext())).text, 'call 1');
  });

  it('gets a new session when it has forgotten the old one, and acts once', async () => {
    const [echo] = await tools();
    server.sessions.clear();
    server.names = ['echo', 'new'];
    const results = await Promise.all([echo!.run({}, toolContext()), echo!.run({}, toolContext())]);
    assert.deepEqual(results.map(({ text }) => text).sort(), ['call 1', 'call 2']);
    assert.deepEqual([server.sessions.size, servers.warnings()], [1, []]);
    assert.equal((await tools())[1]!.name, 'mcp_web_new');
  });

  it('is not sent a call again after an error that does not name the session', async () => {
    const [echo] = await tools();
    let posts = 0;
    server.http.on('request', ({ method }) => method === 'POST' && posts++);
    server.refusal = 400;
    await assert.rejects(echo!.run({}, toolContext()), /perhaps after acting: HTTP 400/);
    assert.equal(posts, 1);
  });

  for (const [status, warning] of [
    [401, /refused access \(HTTP 401\)\. Check the token/],
    [404, /not available\. HTTP 404/],
  ] as const) {
    it(`is reported with its status ${status}`, async () => {
      server.refusal = status;
      assert.deepEqual(await tools(), []);
      assert.match(servers.warnings()[0]!, warning);
    });
  }

  it('is named when it has tools past the limit, which counts only the listed ones', async () => {
    server.names = Array.from({ length: 105 }, (_, n) => `t${100 + n}`);
    assert.equal((await tools()).length, 100);
    assert.match(servers.warnings()[0]!, /^5 MCP tools of web are left out/);
    assert.equal((await tools(['mcp_web_t204'])).length, 1);
    assert.deepEqual(servers.warnings(), []);
  });

  it('gets the older handshake when the question about its versions makes it fail', async () => {
    server.failsProbe = true;
    assert.deepEqual([(await tools()).length, servers.warnings()], [2, []]);
  });
});
