import assert from 'node:assert/strict';
import { describeModel } from '../../src/providers/catalog/discovery';
import { checkConnection, type Finding } from '../../src/providers/check-connection';
import { connect } from '../../src/providers/connect';
import { createConnection, withLessons } from '../../src/providers/connection';
import type { Profile } from '../../src/providers/profile';
import { FORMATS, MODEL, type ScriptedReply, type SeenRequest } from '../support/model-server';
import { servers } from './asking';

const { signal } = new AbortController();

function capable({ tools, messages }: SeenRequest): ScriptedReply {
  const result = messages.at(-1)?.results[0];
  if (result || !tools[0]) return { text: result?.text ?? 'one two three four five six' };
  return { thinking: 'Hmm.', calls: [{ name: tools[0], input: { door: 'front' } }] };
}

async function problems(profile: Profile, key?: string) {
  const findings: Finding[] = [];
  const connection = createConnection(profile, (current) => connect(current, key));
  const provider = withLessons(connection, () => undefined);
  for await (const finding of checkConnection({ profile, key }, provider, signal)) {
    findings.push(finding);
  }
  return findings.filter(({ status }) => status !== 'passed');
}

describe('Check Connection', () => {
  const start = servers();

  for (const format of FORMATS) {
    it(`passes a sound server over ${format}`, async () => {
      const server = await start({ key: 'key', contextWindow: 32_000 });
      server.respond(capable);
      assert.deepEqual(await problems(server.profile(format), 'key'), []);
      assert.equal(server.requests[2]?.messages[1]?.thinking, 'Hmm.');
    });
  }

  it('stops at a wrong key', async () => {
    const server = await start({ key: 'key' });
    const found = await problems(server.profile(), 'wrong');
    assert.deepEqual(
      found.map(({ check, fix }) => [check, fix]),
      [['key', 'setKey']],
    );
  });

  it('names each thing that a weak server lacks', async () => {
    const server = await start({ routes: { '/v1/models': undefined } });
    server.respond(() => ({ text: 'No.', usage: { input: 0 } }));
    const checks = (await problems(server.profile())).map(({ check }) => check);
    assert.deepEqual(checks, ['streaming', 'tools', 'reasoning', 'usage', 'window']);
  });

  it('catches silent truncation, whether the server tells its window or not', async () => {
    const told = { '/api/ps': { models: [{ name: `${MODEL}:latest`, context_length: 4096 }] } };
    for (const routes of [told, {}]) {
      const server = await start({ routes });
      server.respond((request) => ({ ...capable(request), usage: { input: 4096 } }));
      const [finding] = await problems(server.profile(undefined, { contextWindow: 128_000 }));
      assert.deepEqual([finding?.status, finding?.contextWindow], ['failed', 4096]);
      assert.match(finding!.text, /OLLAMA_CONTEXT_LENGTH/);
    }
  });
});

describe('Describing a model', () => {
  const start = servers();
  const listing = (model: object) => ({ '/v1/models': { data: [{ id: MODEL, ...model }] } });
  const yes = { supported: true };
  const cases: Record<string, [routes: Record<string, object | undefined>, learned: object]> = {
    Anthropic: [
      listing({
        max_input_tokens: 200_000,
        max_tokens: 64_000,
        capabilities: { image_input: yes, thinking: { types: { enabled: yes } } },
      }),
      { contextWindow: 200_000, outputLimit: 64_000, vision: true, thinking: 'budget' },
    ],
    OpenRouter: [
      listing({
        context_length: 8000,
        architecture: { input_modalities: ['text'] },
        supported_parameters: ['reasoning'],
      }),
      { contextWindow: 8000, vision: false, thinking: true },
    ],
    'llama.cpp': [
      { '/props': { default_generation_settings: { n_ctx: 8000 } } },
      { contextWindow: 8000, resultImages: false },
    ],
    'LM Studio': [
      {
        '/api/v1/models': {
          models: [{ key: MODEL, loaded_instances: [{ config: { context_length: 8000 } }] }],
        },
      },
      { contextWindow: 8000 },
    ],
    'an Ollama that has loaded nothing': [
      { '/api/ps': { models: [] }, '/api/show': { capabilities: ['vision'] } },
      { truncates: true, resultImages: false, vision: true, thinking: false },
    ],
    'an Ollama whose model is in the cloud': [
      { '/api/ps': { models: [] }, '/api/show': { remote_host: 'elsewhere', capabilities: [] } },
      { resultImages: false, vision: false, thinking: false },
    ],
    'a server without a list': [{ '/v1/models': undefined }, {}],
  };
  for (const [name, [routes, learned]] of Object.entries(cases)) {
    it(`learns what there is to learn from ${name}`, async () => {
      const server = await start({ routes });
      assert.deepEqual(await describeModel({ profile: server.profile() }, signal), learned);
    });
  }
});
