import assert from 'node:assert/strict';
import { Catalog } from '../../src/providers/catalog/catalog';
import { connect } from '../../src/providers/connect';
import type { Effort, Profile } from '../../src/providers/profile';
import { MODEL, type ServerOptions } from '../support/model-server';
import { ask, servers } from './asking';

describe('The catalogue', () => {
  const start = servers();
  const realFetch = globalThis.fetch;
  afterEach(() => (globalThis.fetch = realFetch));

  it('takes the profile, then the server’s report, then the bundled table', async () => {
    const [silent, telling] = [
      await start(),
      await start({ contextWindow: 9000, models: ['gpt-5.5'] }),
    ];
    const findWindow = async ({ url }: { url: string }, more: Partial<Profile>) => {
      // The table applies only to a vendor's own address, for which the test server stands in.
      globalThis.fetch = (_, init) => realFetch(`${url}/v1/models`, init);
      const profile = { name: 'p', provider: 'openai', model: 'gpt-5.5', ...more };
      return (await new Catalog().complete({ profile })).contextWindow;
    };
    assert.equal(await findWindow(telling, { contextWindow: 5000 }), 5000);
    assert.equal(await findWindow(telling, {}), 9000);
    assert.equal(await findWindow(silent, {}), 1_000_000);
    assert.equal(await findWindow(silent, { model: 'gpt-99' }), undefined);
    for (const [baseUrl, model, window] of [
      ['https://api.deepseek.com/v1', 'deepseek-v4-pro', 1_000_000],
      [
        'https://generativelanguage.googleapis.com/v1beta/openai',
        'models/gemini-2.5-flash',
        1_048_576,
      ],
      ['https://a.openai.azure.com/openai/v1', 'gpt-5.5', undefined],
    ] as const) {
      assert.equal(await findWindow(silent, { baseUrl, model }), window);
    }
  });

  it('holds a profile to the window that Ollama has loaded at each run', async () => {
    const ollama = { window: 4096 };
    const server = await start({ ollama });
    const catalog = new Catalog();
    const profile = server.profile(undefined, { contextWindow: 16_000 });
    assert.equal((await catalog.complete({ profile })).contextWindow, 4096);
    ollama.window = 32_768;
    assert.equal((await catalog.complete({ profile })).contextWindow, 16_000);
  });

  it('finds an Ollama behind a public address', async () => {
    const { url } = await start({ ollama: { window: 4096 } });
    globalThis.fetch = (address, init) => realFetch(url + new URL(String(address)).pathname, init);
    const profile = {
      name: 'p',
      provider: 'openai-compatible',
      model: MODEL,
      baseUrl: 'https://ollama.example/v1',
    };
    assert.equal((await new Catalog().complete({ profile })).contextWindow, 4096);
  });

  it('knows a model that is listed with its date by the name without it', async () => {
    const server = await start({
      models: ['claude-haiku-4-5-20251001'],
      thinkingTypes: ['enabled'],
    });
    const profile = server.profile('anthropic', { model: 'claude-haiku-4-5' });
    assert.equal((await new Catalog().complete({ profile })).thinking, 'budget');
  });

  it('keeps what was learned of a model until its profile says something new', () => {
    const catalog = new Catalog();
    const profile = { name: 'p', provider: 'openai', model: MODEL };
    catalog.learn(profile, { vision: false });
    assert.equal(catalog.peek({ ...profile, effort: 'low' }).vision, false);
    assert.equal(catalog.peek({ ...profile, vision: true }).vision, true);
    assert.equal(catalog.peek({ ...profile, model: 'other' }).vision, undefined);
  });

  describe('for Claude', () => {
    const efforts = ['low', 'medium', 'high', 'max'];
    async function send(effort: Effort, options: ServerOptions) {
      const server = await start({ efforts, ...options });
      server.script({ text: 'Hi' });
      const profile = await new Catalog().complete({
        profile: server.profile('anthropic', { effort }),
      });
      await ask(connect(profile, undefined));
      const { thinking, output_config, max_tokens } = server.requests[0]!.body;
      return [thinking?.type, output_config?.effort, max_tokens];
    }

    it('turns reasoning off as far as the model allows', async () => {
      const off = (...more: string[]) => send('none', { thinkingTypes: ['adaptive', ...more] });
      assert.deepEqual(await off('disabled'), ['disabled', undefined, 32_000]);
      assert.deepEqual(await off('between_tools'), ['between_tools', undefined, 32_000]);
      assert.deepEqual(await off(), ['adaptive', 'low', 32_000]);
    });

    it('sends the nearest effort that is listed, with room to think', async () => {
      const options = { thinkingTypes: ['adaptive'] };
      assert.deepEqual(await send('max', options), ['adaptive', 'max', 64_000]);
      assert.deepEqual(await send('xhigh', options), ['adaptive', 'high', 64_000]);
    });
  });
});
