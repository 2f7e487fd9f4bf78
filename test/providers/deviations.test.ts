import assert from 'node:assert/strict';
import type { Message } from '../../src/kernel/message';
import { connect, wireRequest } from '../../src/providers/connect';
import type { Profile } from '../../src/providers/profile';
import type { Format } from '../support/model-server';
import type { Json } from '../support/wires/wire';
import { ask, requestOf, resultsFor, servers, user } from './asking';

const bodyFor = (profile: Partial<Profile>, messages = [user('Hi')]): Promise<Json> =>
  wireRequest(
    { name: '', provider: 'openai-compatible', model: 'm', baseUrl: 'http://host/v1', ...profile },
    requestOf(messages),
  );

describe('Where servers deviate', () => {
  const start = servers();

  /** The reply to raw frames, and the body that would send it back. */
  async function play(format: Format, frames: (object | string)[]) {
    const server = await start();
    server.script({ frames });
    const reply = await ask(connect(server.profile(format), undefined));
    const history = [user('Hi'), reply.message, resultsFor(reply.message)];
    return { ...reply, replay: await bodyFor(server.profile(format), history) };
  }

  describe('Chat Completions', () => {
    const delta = (delta: object) => ({ choices: [{ delta }] });
    const call = (fields: object, name?: string, input?: unknown) =>
      delta({ tool_calls: [{ ...fields, function: { name, arguments: input } }] });
    const END = { choices: [{ finish_reason: 'stop' }] };
    const chat = (...frames: (object | string)[]) => play('openai-compatible', [...frames, END]);
    const callTo = (id: string): Message => ({
      role: 'assistant',
      blocks: [{ type: 'tool_call', id, name: 'a', input: '' }],
    });
    const history = (id: string) => [user('Hi'), callTo(id), resultsFor(callTo(id))];

    const twoCalls = {
      'have no index': [
        call({ id: 'x' }, 'a', '{"n"'),
        call({}, undefined, ':1}'),
        call({ id: 'y' }, 'a', '{"n":2}'),
      ],
      'all have index 0': [
        call({ index: 0, id: 'x' }, 'a', '{"n":1}'),
        call({ index: 0, id: 'y' }, 'a', '{"n":2}'),
      ],
      'have neither index nor id': [call({}, 'a', '{"n":1}'), call({}, 'a', '{"n":2}')],
      'share an id': [
        call({ index: 0, id: 'x' }, 'a', '{"n":1}'),
        call({ index: 1, id: 'x' }, 'a', '{"n":2}'),
      ],
      'are interleaved and named in every delta': [
        call({ index: 0, id: 'x' }, 'a', '{"n"'),
        call({ index: 1, id: 'y' }, 'a', '{"n":2}'),
        call({ index: 0, id: 'x' }, 'a', ':1}'),
      ],
      'have objects for arguments and finish twice': [
        call({ index: 0 }, 'a', { n: 1 }),
        call({ index: 1 }, 'a', { n: 2 }),
        END,
      ],
    };
    for (const [how, frames] of Object.entries(twoCalls)) {
      it(`tells calls apart that ${how}`, async () => {
        const { calls } = await chat(...frames);
        assert.deepEqual(
          calls.map(({ input }) => input),
          ['{"n":1}', '{"n":2}'],
        );
        assert.equal(new Set(calls.map(({ id }) => id).filter(Boolean)).size, 2);
      });
    }

    const oneCall = {
      'start with an empty object': [
        call({ index: 0, id: 'x' }, 'a', '{}'),
        call({ index: 0 }, undefined, '{"n"'),
        call({ index: 0 }, undefined, ':{}}'),
      ],
      'are sent again after an empty object': [
        call({ index: 0, id: 'x' }, 'a', '{}'),
        call({ index: 0, id: 'x' }, 'a', '{"n":{}}'),
      ],
      'end with an empty object': ['{"n":', '{}', '}', '{}'].map((part) =>
        call({ index: 0, id: 'x' }, 'a', part),
      ),
      'come between null fields': [
        delta({ content: null, tool_calls: null, reasoning_details: null }),
        call({ index: 0, id: 'x' }, 'a', '{"n":{}}'),
        delta({
          tool_calls: [null, { index: 0, id: null, function: null }, { index: 1, function: null }],
        }),
        { choices: null, usage: null },
      ],
    };
    for (const [how, frames] of Object.entries(oneCall)) {
      it(`reads arguments that ${how}`, async () => {
        const { calls } = await chat(...frames);
        assert.deepEqual(
          calls.map(({ input }) => input),
          ['{"n":{}}'],
        );
      });
    }

    it('accepts a stream that is done without a reason, if its calls are whole', async () => {
      const server = await start();
      const provider = connect(server.profile(), undefined);
      const calling = (input: string) => ({ calls: [{ name: 'a', input }], reason: null });
      server.script({ text: 'Hi', reason: null }, calling('{"n":1}'), calling('{"n":'), {
        reason: null,
      });
      assert.equal((await ask(provider)).text, 'Hi');
      assert.equal((await ask(provider)).calls[0]?.input, '{"n":1}');
      await assert.rejects(ask(provider), { transient: true });
      await assert.rejects(ask(provider), { transient: true });
    });

    it('reads Mistral’s lists of parts', async () => {
      const server = await start();
      server.script({ thinking: 'Let me see.', text: 'It is so.', asParts: true, chunkSize: 3 });
      const { blocks, streamed } = await ask(connect(server.profile(), undefined));
      assert.deepEqual(blocks, [
        { type: 'thinking', text: 'Let me see.' },
        { type: 'text', text: 'It is so.' },
      ]);
      assert.deepEqual([streamed('thinking'), streamed('text')], ['Let me see.', 'It is so.']);
    });

    it('counts Gemini’s thinking, and what OpenRouter charges to the user’s own key', async () => {
      const server = await start();
      const count = async (usage: object) => {
        server.script({ text: 'Hi', usage: { input: 10, output: 5, ...usage } });
        return (await ask(connect(server.profile(), undefined))).usage;
      };
      assert.equal((await count({ unlisted: 900 }))?.output, 905);
      assert.equal((await count({ cost: 0, upstreamCost: 0.5 }))?.cost, 0.5);
      assert.equal((await count({ cost: 0.25, upstreamCost: 0.5 }))?.cost, 0.75);
      assert.equal((await count({ cost: 0.25 }))?.cost, 0.25);
    });

    it('knows a server by its domain and a model by its family, not by stray letters', async () => {
      for (const profile of [
        { baseUrl: 'https://australiaeast.example/v1' },
        { baseUrl: 'https://gemma-kimi-deepseek.example/v1' },
        { model: 'gpt-australia' },
      ]) {
        const { messages } = await bodyFor(profile, history('call_1'));
        assert.deepEqual(messages, (await bodyFor({}, history('call_1'))).messages);
      }
    });

    it('asks for caching where Claude needs it', async () => {
      const baseUrl = 'https://openrouter.ai/api/v1';
      const profiles = [
        { baseUrl, model: 'anthropic/claude-opus-5' },
        { baseUrl, model: '~anthropic/claude-opus-latest' },
        { cacheControl: true },
        { baseUrl, model: 'openai/gpt-5' },
      ];
      const bodies = await Promise.all(profiles.map((profile) => bodyFor(profile)));
      assert.deepEqual(
        bodies.map((body) => 'cache_control' in body),
        [true, true, true, false],
      );
    });

    it('passes over comments, pings, empty data and empty choices', async () => {
      const noise = [
        ': wait\n\n',
        'event: ping\n\n',
        'data:\r\n\r\n',
        { choices: [] },
        { choices: [{}] },
      ];
      assert.equal((await chat(...noise, delta({ content: 'Hi' }))).text, 'Hi');
    });

    it('returns a signature that came in a delta of its own', async () => {
      const extra_content = { google: { thought_signature: 's' } };
      const { replay } = await chat(
        call({ id: 'x' }, 'a', ''),
        delta({ tool_calls: [{ extra_content }] }),
      );
      const expected = {
        id: 'x',
        type: 'function',
        function: { name: 'a', arguments: '{}' },
        extra_content,
      };
      assert.deepEqual(replay.messages[2].tool_calls, [expected]);
    });

    it('returns reasoning in the field it came in', async () => {
      const { replay } = await chat(delta({ reasoning: 'Hmm' }), delta({ content: 'Hi' }));
      assert.deepEqual(replay.messages[2], { role: 'assistant', content: 'Hi', reasoning: 'Hmm' });
    });

    it('merges OpenRouter’s reasoning fragments, and takes its cost', async () => {
      const text = { type: 'reasoning.text', index: 0 };
      const sealed = { type: 'reasoning.encrypted', index: 0, data: 'z' };
      const details = [
        { ...text, text: 'a' },
        { ...text, text: 'b' },
        { ...text, signature: 's' },
        sealed,
        sealed,
      ];
      const { replay, usage } = await chat(
        ...details.map((detail) => delta({ reasoning_details: [detail] })),
        delta({ content: 'Hi' }),
        { usage: { prompt_tokens: 5, completion_tokens: 1, cost: 0.25 } },
      );
      assert.deepEqual(replay.messages[2].reasoning_details, [
        { ...text, text: 'ab', signature: 's' },
        sealed,
        sealed,
      ]);
      assert.equal(usage?.cost, 0.25);
    });

    it('gives DeepSeek and Gemini their stand-ins for reasoning that is gone', async () => {
      const replyFor = async (model: string) =>
        (await bodyFor({ model }, history('x'))).messages[2];
      assert.equal((await replyFor('deepseek-reasoner')).reasoning_content, '');
      assert.match(
        JSON.stringify(await replyFor('gemini-3-pro')),
        /skip_thought_signature_validator/,
      );
      assert.doesNotMatch(JSON.stringify(await replyFor('qwen3')), /reasoning|extra_content/);
    });

    it('spells ids as Mistral and Kimi need them', async () => {
      for (const [model, pattern] of [
        ['devstral', /^[a-z\d]{9}$/],
        ['kimi-k2', /^functions\.a:0$/],
      ] as const) {
        const { messages } = await bodyFor({ model }, history('functions-a-0'));
        assert.match(messages[2].tool_calls[0].id, pattern);
        assert.equal(messages[3].tool_call_id, messages[2].tool_calls[0].id);
      }
    });

    it('joins user messages for templates that need roles to alternate', async () => {
      const { messages } = await bodyFor({ model: 'gemma3' }, [user('a'), user('b')]);
      assert.deepEqual(messages.slice(1), [{ role: 'user', content: 'a\n\nb' }]);
    });

    it('names the output limit as each server knows it', async () => {
      assert.equal((await bodyFor({ maxOutputTokens: 9 })).max_tokens, 9);
      const baseUrl = 'https://api.openai.com/v1';
      assert.equal((await bodyFor({ maxOutputTokens: 9, baseUrl })).max_completion_tokens, 9);
    });
  });

  describe('Messages', () => {
    const block = (index: number, content_block: object) => ({
      type: 'content_block_start',
      index,
      content_block,
    });
    const ending = (delta: object) => [{ type: 'message_delta', delta }, { type: 'message_stop' }];

    it('replays empty and redacted thinking unchanged', async () => {
      const content = [
        { type: 'thinking', thinking: '', signature: 's' },
        { type: 'redacted_thinking', data: 'z' },
        { type: 'tool_use', id: 'x', name: 'a', input: {} },
      ];
      const { replay } = await play('anthropic', [
        ...content.map((one, index) => block(index, one)),
        ...ending({}),
      ]);
      assert.deepEqual(replay.messages[1].content, content);
    });

    it('knows every reason to stop', async () => {
      const stopped = (stop_reason: string) =>
        play('anthropic', ending({ stop_reason, stop_details: { explanation: 'Why.' } }));
      assert.equal((await stopped('refusal')).text, 'Why.');
      assert.equal((await stopped('model_context_window_exceeded')).stop, 'length');
      assert.equal((await stopped('pause_turn')).stop, 'length');
      await assert.rejects(stopped('schema_enforcement_failed'), { transient: true });
    });

    it('asks for caching, and for thinking of the kind that the model has', async () => {
      const body = (more: Partial<Profile>) =>
        bodyFor({ provider: 'anthropic', effort: 'max', ...more });
      const adaptive = await body({});
      assert.deepEqual(adaptive.cache_control, { type: 'ephemeral' });
      assert.deepEqual(adaptive.thinking, { type: 'adaptive', display: 'summarized' });
      assert.deepEqual(adaptive.output_config, { effort: 'max' });
      assert.equal(
        (await body({ thinking: 'budget', maxOutputTokens: 4000 })).thinking.budget_tokens,
        3000,
      );
      assert.equal((await body({ effort: 'none' })).thinking, undefined);
    });
  });

  describe('Responses', () => {
    const done = (item: object) => ({ type: 'response.output_item.done', item });

    it('keeps the phase, and drops ids and reasoning that is not encrypted', async () => {
      const { replay } = await play('openai', [
        done({ type: 'reasoning', id: 'rs_1', summary: [] }),
        done({ type: 'message', id: 'msg_1', phase: 'commentary', content: [{ text: 'Hi' }] }),
        { type: 'response.completed', response: { status: 'completed' } },
      ]);
      assert.deepEqual(replay.input[1], {
        type: 'message',
        role: 'assistant',
        content: 'Hi',
        phase: 'commentary',
      });
      assert.equal(replay.prompt_cache_key, 'conversation');
    });

    it('sees that a reply was cut when a server calls it complete', async () => {
      const server = await start();
      server.script({ text: 'Half', usage: { output: 8 } });
      const provider = connect(server.profile('openai', { maxOutputTokens: 8 }), undefined);
      assert.equal((await ask(provider)).stop, 'length');
    });

    it('marks a call as cut when it never finished', async () => {
      const { calls } = await play('openai', [
        {
          type: 'response.output_item.added',
          item: { type: 'function_call', call_id: 'x', name: 'a' },
        },
        { type: 'response.incomplete', response: { status: 'incomplete' } },
      ]);
      assert.equal(calls[0]?.cut, true);
    });
  });
});
