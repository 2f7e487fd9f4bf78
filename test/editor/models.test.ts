import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { chooseModel } from '../../src/hosts/vscode/models/commands';
import type { Models } from '../../src/app/models';
import { createResult, getCalls, type Message } from '../../src/kernel/message';
import { ask, GREEN_SQUARE, user } from '../providers/asking';
import { MODEL, startModelServer, type ModelServer } from '../support/model-server';
import { openTestWindow } from '../support/editor-window';

/** A late reload of the settings file can hide a value for a moment after it was written. */
async function set(name: string, value: unknown) {
  await vscode.workspace.getConfiguration().update(name, value, vscode.ConfigurationTarget.Global);
  const read = () => JSON.stringify(vscode.workspace.getConfiguration().inspect(name)?.globalValue);
  for (let tries = 0; tries < 100 && read() !== JSON.stringify(value); tries++) await sleep(100);
  assert.equal(read(), JSON.stringify(value));
}

describe('Models', () => {
  const keys = new Map<string, string>();
  let server: ModelServer;
  let models: Models;

  beforeEach(async () => {
    server = await startModelServer({ contextWindow: 9000 });
    server.respond(() => ({ text: 'Hello.' }));
    const baseUrl = `${server.url}/v1`;
    models = openTestWindow(keys).app.models;
    models.presets = [{ label: 'Local', provider: 'openai-compatible', baseUrl }];
  });

  afterEach(async () => {
    keys.clear();
    await set('loupe.profiles', undefined);
    await set('loupe.profile', undefined);
    await server.close();
  });

  it('takes a newcomer from nothing to an answer with Enter alone', async () => {
    await assert.rejects(models.connect(), { fix: 'selectModel' });
    let chosen: boolean | undefined;
    const selecting = chooseModel(models).then((result) => (chosen = result));
    while (chosen === undefined) {
      await vscode.commands.executeCommand('workbench.action.acceptSelectedQuickOpenItem');
      await Promise.race([selecting, sleep(200)]);
    }
    assert.ok(chosen);
    assert.deepEqual({ ...models.active() }, server.profile(undefined, { name: MODEL }));

    await models.setEffort('high');
    server.reset();
    assert.equal((await ask((await models.connect()).provider)).text, 'Hello.');
    assert.equal(server.requests[0]?.body.reasoning_effort, 'high');
  });

  it('goes through the proxy in the editor’s settings', async () => {
    const port = Number(new URL(server.url).port);
    let tunnels = 0;
    const proxy = createServer().on('connect', (_request, socket) => {
      tunnels++;
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      pipeline(socket, connect(port, '127.0.0.1'), socket, () => undefined);
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    try {
      await set('http.proxy', `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`);
      // Our own server, in a spelling that the editor does not exempt from the proxy.
      const baseUrl = `http://[::ffff:7f00:1]:${port}/v1`;
      await set('loupe.profiles', [server.profile('openai', { baseUrl })]);
      assert.equal((await ask((await models.connect()).provider)).text, 'Hello.');
      assert.equal(tunnels, server.hits.length);
    } finally {
      await set('http.proxy', undefined);
      proxy.close();
    }
  });

  describe('with a model from another extension', () => {
    let registration: vscode.Disposable;
    before(async () => {
      const extension = vscode.extensions.getExtension('loupe-test.model-provider')!;
      registration = (await extension.activate()).register();
    });
    after(() => registration.dispose());
    beforeEach(() =>
      set('loupe.profiles', [{ name: 'e', provider: 'vscode', model: 'loupe-test/echo' }]),
    );

    it('makes a tool round trip without a key', async () => {
      const { provider, contextWindow } = await models.connect();
      assert.deepEqual([contextWindow, models.abilities().contextWindow], [12345, 12345]);
      const { message } = await ask(provider, [user('ping')]);
      const [call] = getCalls(message);
      assert.deepEqual([call?.name, call?.input], ['read_file', '{"said":"ping"}']);
      const result: Message = { role: 'user', blocks: [createResult(call!, 'ok', 'pong')] };
      assert.equal((await ask(provider, [user('ping'), message, result])).text, 'c-1 gave pong');
    });

    it('hands over the images of a message and of a result', async () => {
      const { provider } = await models.connect();
      const pasted = await ask(provider, [{ role: 'user', blocks: [GREEN_SQUARE] }]);
      const { message, calls } = await ask(provider, [user('ping')]);
      const result = { ...createResult(calls[0]!, 'ok', 'pong'), images: [GREEN_SQUARE] };
      const read = await ask(provider, [user('ping'), message, { role: 'user', blocks: [result] }]);
      const expected = `image/png ${GREEN_SQUARE.base64}`;
      assert.deepEqual([pasted.text, read.text], [expected, expected]);
    });

    it('takes “Response too long” for a cut reply, not for a full context', async () => {
      const { text, stop } = await ask((await models.connect()).provider, [user('ramble')]);
      assert.deepEqual([text, stop], ['Half', 'length']);
    });

    it('stops although the other extension never does', async () => {
      const { provider } = await models.connect();
      const stop = new AbortController();
      const options = { signal: stop.signal, emit: () => stop.abort() };
      await assert.rejects(ask(provider, [user('hang')], options), { name: 'AbortError' });
    });
  });
});
