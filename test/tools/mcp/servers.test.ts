import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { resolve } from 'node:path';
import type { Tool } from '../../../src/kernel/tool';
import { listServerInstructions } from '../../../src/tools/mcp/instructions';
import type { McpServerConfig, McpServers } from '../../../src/tools/mcp/servers';
import { scratchWorkspace, toolContext, type Scratch } from '../../support/fake-editor';
import { cleanEnvironment, describeOnPosix, isAlive, until } from '../shell/support';
import { createServers } from './support';

const entry = (name: string) =>
  resolve(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
const everything = { command: 'node', args: [entry('everything'), 'stdio'] };

describeOnPosix('MCP servers', function () {
  this.timeout(120_000);
  let scratch: Scratch;
  let servers: McpServers;
  const open = (startWaitMs: number) =>
    createServers({
      environment: async () => ({ ...cleanEnvironment(scratch.folder), FROM_LOGIN: 'yes' }),
      startWaitMs,
    });
  beforeEach(() => {
    scratch = scratchWorkspace({ 'a.txt': 'hello', 'big.txt': '😀'.repeat(50_000) });
    servers = open(100_000);
  });
  afterEach(async () => {
    await servers.dispose();
    scratch.remove();
  });

  const toolsOf = (configs: Record<string, McpServerConfig>) =>
    servers.tools(configs, new AbortController().signal, 20_000);
  const call = (tools: Tool[], name: string, input: object, context = toolContext()) =>
    tools.find((tool) => tool.name === name)!.run(input, context);
  /** The file server behind a script, which records its process id. */
  const files = (before = '') => ({
    command: 'sh',
    args: ['-c', `echo $$ > pid; ${before} exec node "$0" .`, entry('filesystem')],
    cwd: scratch.folder,
  });
  const pid = () => Number(readFileSync(scratch.path('pid'), 'utf8'));

  it('offer sorted tools that work, over stdio', async () => {
    const tools = await toolsOf({ z: { ...everything, env: { OWN: 'mine' } }, fs: files() });
    const names = tools.map(({ name }) => name);
    assert.deepEqual(names, names.toSorted());
    assert.ok(tools.every((tool) => tool.readOnly === false && tool.schema.type === 'object'));
    assert.deepEqual(servers.warnings(), []);
    assert.match((await call(tools, 'mcp_z_get-sum', { a: 2, b: 3 })).text, /5/);
    const { text: caption, images } = await call(tools, 'mcp_z_get-tiny-image', {});
    assert.match(caption, /\[Image 1\]/);
    assert.deepEqual(
      images?.map(({ mediaType }) => mediaType),
      ['image/png'],
    );
    const [instructions, ...others] = listServerInstructions(tools);
    assert.match(instructions!, /^<mcp_instructions server="z">\n# Everything/);
    assert.deepEqual(others, []);
    const env = JSON.parse((await call(tools, 'mcp_z_get-env', {})).text);
    assert.deepEqual([env.FROM_LOGIN, env.OWN], ['yes', 'mine']);

    const read = (name: string) =>
      call(tools, 'mcp_fs_read_text_file', { path: scratch.path(name) });
    assert.deepEqual(await read('a.txt'), { text: 'hello', status: 'ok' });
    assert.equal((await read('missing')).status, 'error');
    const { text } = await read('big.txt');
    assert.ok(text.length <= 20_000 && text.isWellFormed() && text.endsWith('Ask for less.]'));

    const stop = new AbortController();
    const long = call(
      tools,
      'mcp_z_trigger-long-running-operation',
      { duration: 600 },
      toolContext({ signal: stop.signal }),
    );
    stop.abort();
    assert.deepEqual(await long, {
      status: 'stopped',
      text: 'The run was stopped. The MCP server may have acted.',
    });
    assert.match((await call(tools, 'mcp_z_echo', { message: 'still here' })).text, /still here/);
  });

  it('work over Streamable HTTP with headers, and report a server that has gone', async () => {
    // The package's own HTTP entry point listens on every interface.
    const real = await import('@modelcontextprotocol/server-everything/dist/server/index.js');
    const sdk = await import('@modelcontextprotocol/sdk/server/streamableHttp.js');
    const transport = new sdk.StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
    const { server, cleanup } = real.createServer();
    await server.connect(transport);
    const tokens = new Set<unknown>();
    const http = createServer((request, response) => {
      tokens.add(request.headers.authorization);
      void transport.handleRequest(request, response);
    }).listen(0, '127.0.0.1');
    await once(http, 'listening');
    const url = `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`;
    let tools: Tool[];
    try {
      tools = await toolsOf({ web: { url, headers: { Authorization: 'Bearer a' } } });
      assert.match((await call(tools, 'mcp_web_echo', { message: 'hi' })).text, /hi/);
      assert.deepEqual([...tokens], ['Bearer a']);
    } finally {
      http.close().closeAllConnections();
      cleanup(transport.sessionId);
      await server.close();
    }
    await assert.rejects(call(tools, 'mcp_web_echo', { message: 'hi' }), /MCP server failed/);
    assert.match(servers.warnings()[0]!, /“web” is not available\. fetch failed \(.+\)/);
  });

  it('are kept while unchanged, restarted after a crash or a change, and stopped when removed', async () => {
    await toolsOf({ fs: files() });
    const first = pid();
    await toolsOf({ fs: files() });
    assert.equal(pid(), first);
    process.kill(first, 'SIGKILL');
    await until(() => servers.warnings().length > 0);
    assert.notDeepEqual(await toolsOf({ fs: files() }), []);
    assert.deepEqual(servers.warnings(), []);
    const second = pid();
    await toolsOf({ fs: files('true;') });
    assert.equal(new Set([first, second, pid()]).size, 3);
    assert.deepEqual(await toolsOf({}), []);
    await until(() => !isAlive(second) && !isAlive(pid()));
  });

  it('finish a call under way when their settings change, and take no more', async () => {
    const old = await toolsOf({ z: everything });
    const long = call(old, 'mcp_z_trigger-long-running-operation', { duration: 3, steps: 1 });
    const replacing = toolsOf({ z: { ...everything, env: { OWN: 'new' } } });
    await assert.rejects(call(old, 'mcp_z_echo', { message: 'x' }), /^Error: Not run: .*changed/);
    assert.match((await long).text, /completed/);
    assert.match((await call(await replacing, 'mcp_z_get-env', {})).text, /"OWN": "new"/);
  });

  it('end with the window when a wrapper started them and they will not exit', async () => {
    const stubborn = `require('fs').writeFileSync('pid', String(process.pid));
      process.on('SIGTERM', () => {}); setTimeout(() => {}, 100_000);`;
    scratch.put('stubborn.cjs', stubborn);
    const args = ['-c', 'node -r ./stubborn.cjs "$0" .; true', entry('filesystem')];
    assert.notDeepEqual(await toolsOf({ fs: { ...files(), args } }), []);
    await servers.dispose();
    await until(() => !isAlive(pid()));
  });

  it('name the size limit when a result is over it, and work again in the next run', async () => {
    scratch.put('huge.txt', 'x'.repeat(11 * 2 ** 20));
    const read = async (name: string) =>
      call(await toolsOf({ fs: files() }), 'mcp_fs_read_text_file', { path: scratch.path(name) });
    await assert.rejects(read('huge.txt'), /over 10 MB/);
    assert.match(servers.warnings()[0]!, /over 10 MB/);
    assert.equal((await read('a.txt')).text, 'hello');
  });

  it('show why they did not start', async () => {
    const tools = await toolsOf({
      lost: { command: 'no-such-program' },
      astray: { ...everything, cwd: scratch.path('nowhere') },
      bad: files('echo "no token" >&2; exit 1;'),
    });
    const warnings = servers.warnings().join('\n');
    assert.deepEqual(tools, []);
    assert.match(warnings, /no-such-program was not found\. PATH is .*\/usr\/bin/);
    assert.match(warnings, /cwd, .*nowhere, does not exist/);
    assert.match(warnings, /“bad” is not available\..*\nno token/);
  });

  it('hold up one run only briefly when slow, and join a later one', async () => {
    servers = open(50);
    const slow = files('until [ -e go ]; do sleep 0.05; done;');
    assert.deepEqual(await toolsOf({ slow }), []);
    assert.match(servers.warnings()[0]!, /slow to start/);
    scratch.put('go', '');
    await until(() => servers.warnings().length === 0);
    assert.notDeepEqual(await toolsOf({ slow }), []);
  });

  it('do not hold up Stop, or outlive the window, when they never answer', async () => {
    const stop = new AbortController();
    scratch.put('pid', '');
    const tools = servers.tools({ mute: files('exec sleep 600;') }, stop.signal, 20_000);
    await until(pid);
    stop.abort();
    assert.deepEqual(await tools, []);
    await servers.dispose();
    await until(() => !isAlive(pid()));
  });

  it('are understood although they print other text before each answer', async () => {
    const noise = `const write = process.stdout.write.bind(process.stdout);
      process.stdout.write = (text) => write('{"id":1}\\n{"id": 2} 50% 完成\\r' + text);`;
    scratch.put('noise.cjs', noise);
    const args = ['-r', './noise.cjs', entry('filesystem'), '.'];
    const tools = await toolsOf({ fs: { command: 'node', args, cwd: scratch.folder } });
    const { text } = await call(tools, 'mcp_fs_read_text_file', { path: scratch.path('a.txt') });
    assert.equal(text, 'hello');
  });
});
