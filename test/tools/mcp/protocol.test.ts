import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { listServerInstructions } from '../../../src/tools/mcp/instructions';
import type { McpServerConfig, McpServers } from '../../../src/tools/mcp/servers';
import { toolContext } from '../../support/fake-editor';
import { createServers } from './support';

/** Also runs as text in a program of its own, so it takes all that it needs. */
const build = (Server: typeof McpServer, { object, string }: typeof z, era: string) => {
  const server = new Server({ name: 'new', version: '1' }, { instructions: 'Use OData.' });
  server.registerTool('find', { inputSchema: object({ $filter: string() }) }, ({ $filter }) => ({
    content: [{ type: 'text', text: era }],
    structuredContent: { $filter, count: 1 },
  }));
  return server;
};

describe('An MCP server of protocol 2026-07-28', function () {
  this.timeout(60_000);
  let servers: McpServers;
  beforeEach(() => void (servers = createServers({ startWaitMs: 50_000 })));
  afterEach(() => servers.dispose());

  async function check(config: McpServerConfig) {
    const tools = await servers.tools({ a: config }, new AbortController().signal, 20_000);
    assert.deepEqual(servers.warnings(), []);
    assert.match(listServerInstructions(tools).join(), /Use OData\./);
    const { text } = await tools[0]!.run({ _filter: 'b' }, toolContext());
    assert.equal(text, 'modern\n{"$filter":"b","count":1}');
  }

  for (const legacy of ['reject', 'stateless'] as const) {
    it(`is spoken to in it over HTTP, ${legacy === 'reject' ? 'without' : 'with'} the older ones on offer`, async () => {
      const handler = createMcpHandler(({ era }) => build(McpServer, z, era), { legacy });
      const http = createServer(async (request, response) => {
        const { method, headers } = request;
        const body = method === 'POST' ? await buffer(request) : undefined;
        const answer = await handler.fetch(
          new Request(url, { method, headers, body } as RequestInit),
        );
        response.writeHead(answer.status, Object.fromEntries(answer.headers));
        for await (const chunk of answer.body ?? []) response.write(chunk);
        response.end();
      });
      await once(http.listen(0, '127.0.0.1'), 'listening');
      const url = `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`;
      try {
        await check({ url });
      } finally {
        await handler.close();
        http.close().closeAllConnections();
      }
    });
  }

  it('works as a program that refuses the older handshake', async () => {
    const program = `const { McpServer } = require('@modelcontextprotocol/server');
      require('@modelcontextprotocol/server/stdio').serveStdio(
        ({ era }) => (${String(build)})(McpServer, require('zod'), era), { legacy: 'reject' });`;
    await check({ command: process.execPath, args: ['-e', program], cwd: process.cwd() });
  });
});
