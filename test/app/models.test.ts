import assert from 'node:assert/strict';
import { createApp } from '../../src/app/app';
import { ask } from '../providers/asking';
import { createTestHost } from '../support/host';
import { startModelServer } from '../support/model-server';

describe('The models of the settings', () => {
  let server, host, models;

  beforeEach(async () => {
    server = await startModelServer({ contextWindow: 9000 });
    server.respond(() => ({ text: 'Hello.' }));
    host = createTestHost();
    models = createApp(host).models;
  });

  afterEach(async () => {
    host.remove();
    await server.close();
  });

  it('asks the server once for the window of a hand-written profile', async () => {
    host.user.profiles = [server.profile('openai', { contextWindow: undefined })];
    assert.equal((await models.connect()).contextWindow, 9000);
    assert.equal((await models.connect()).contextWindow, 9000);
    assert.equal(server.hits.length, 1);
  });

  it('sends a stored key to its own origin only', async () => {
    const other = await startModelServer({ contextWindow: 9000 });
    try {
      other.script({ text: 'Hello.' });
      host.keys.set(`apiKey ${server.url}`, 'stored-key');
      for (const target of [server, other]) {
        host.user.profiles = [target.profile()];
        await ask((await models.connect()).provider);
      }
      assert.equal(server.hits[0]?.headers.authorization, 'Bearer stored-key');
      assert.equal(other.requests[0]!.headers.authorization, undefined);
    } finally {
      await other.close();
    }
  });

  it('names the cure for a missing key, a malformed profile and an unknown provider', async () => {
    host.user.profiles = [
      server.profile('openai', { name: 'keyless', apiKeyEnv: 'LOUPE_TEST_UNSET' }),
      server.profile('openai', { name: 'malformed', baseUrl: 'no address' }),
      { name: 'unknown', provider: 'other', model: 'm' },
    ];
    await assert.rejects(models.connect('keyless'), { fix: 'setKey', message: /LOUPE_TEST_UNSET/ });
    await assert.rejects(models.connect('malformed'), { fix: 'selectModel', message: /baseUrl/ });
    await assert.rejects(models.connect('unknown'), { fix: 'selectModel', message: /"other"/ });
    assert.ok(models.keyVariables().includes('LOUPE_TEST_UNSET'));
    host.user.profile = 'gone';
    await assert.rejects(models.connect(), /No profile is named "gone"/);
  });

  it('fills in a profile’s headers, and keeps them out of what is logged', async () => {
    const headers = { 'X-Team': '${secret:team}', 'X-Other': '${env:LOUPE_TEST_HEADER}' };
    host.user.profiles = [server.profile('openai', { headers })];
    assert.ok(models.keyVariables().includes('LOUPE_TEST_HEADER'));
    await assert.rejects(models.connect(), { fix: 'openSettings', message: /secret team/ });
    host.keys.set('header team', 'blue-team');
    host.env.LOUPE_TEST_HEADER = 'from-env';
    const { provider, profile } = await models.connect();
    await ask(provider);
    const sent = server.requests[0]!.headers;
    assert.deepEqual([sent['x-team'], sent['x-other']], ['blue-team', 'from-env']);
    assert.equal(profile.headers, undefined);
  });

  it('uses a registered provider until it is disposed', async () => {
    host.user.profiles = [{ name: 'mine', provider: 'other', model: 'm' }];
    const registration = models.register('other', {
      reply: async () => ({ blocks: [{ type: 'text', text: 'Mine.' }], stop: 'end' }),
    });
    assert.equal((await ask((await models.connect()).provider)).text, 'Mine.');
    registration.dispose();
    await assert.rejects(models.connect(), { fix: 'selectModel' });
  });

  it('refuses a malformed reply of a registered provider', async () => {
    host.user.profiles = [{ name: 'mine', provider: 'bad', model: 'm' }];
    const registration = models.register('bad', { reply: async () => ({}) as never });
    await assert.rejects(ask((await models.connect()).provider), /"bad" gave a malformed reply/);
    registration.dispose();
  });
});
