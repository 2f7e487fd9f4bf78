import assert from 'node:assert/strict';
import fc from 'fast-check';
import { createResult, type Message } from '../../src/kernel/message';
import { Overflow } from '../../src/kernel/provider';
import { wireRequest } from '../../src/providers/connect';
import { FORMATS } from '../support/model-server';
import { retrying } from '../support/retrying';
import { ask, requestOf, resultsFor, servers, user } from './asking';

const CALL = { name: 'read_file', input: { path: 'a.ts' } };

for (const format of FORMATS) {
  describe(`A provider for ${format}`, () => {
    const start = servers();

    it('streams thinking and text, and returns calls and usage', async () => {
      const server = await start({ key: 'right' });
      const usage = { input: 100, output: 7, cacheRead: 60 };
      server.script({
        thinking: 'Hmm, 中文.',
        text: 'Reading 😀',
        calls: [CALL],
        chunkSize: 2,
        usage,
      });
      const reply = await ask(retrying(server.profile(format), 'right'));
      assert.deepEqual(
        [reply.streamed('thinking'), reply.streamed('text')],
        ['Hmm, 中文.', 'Reading 😀'],
      );
      assert.ok(reply.events.length > 8);
      assert.deepEqual(
        reply.blocks.map(({ type }) => type),
        ['thinking', 'text', 'tool_call'],
      );
      assert.equal(reply.calls[0]?.input, '{"path":"a.ts"}');
      assert.deepEqual(reply.usage, { ...usage, cacheWrite: 0 });
    });

    it('replays thinking, and each request extends the last and can be rebuilt', async () => {
      const server = await start();
      const profile = server.profile(format);
      server.respond(() => ({ thinking: 'Plan.', text: 'Next.', calls: [CALL, CALL] }));
      const history = [user('Go')];
      let earlier: unknown[] = [];
      for (let step = 0; step < 3; step++) {
        const { message } = await ask(retrying(profile, undefined), history);
        const { body } = server.requests[step]!;
        assert.deepEqual(await wireRequest(profile, requestOf(structuredClone(history))), body);
        assert.deepEqual((body.messages ?? body.input).slice(0, earlier.length), earlier);
        earlier = body.messages ?? body.input;
        history.push(message, resultsFor(message));
      }
      assert.equal(server.requests[2]?.messages[3]?.thinking, 'Plan.');
      assert.deepEqual(server.refused, []);
    });

    it('marks the call that the token limit cut, and never repairs it', async () => {
      const server = await start();
      const provider = retrying(server.profile(format), undefined);
      for (const input of ['{"path":"a.ts","content":"hel', '']) {
        server.script({ calls: [CALL, { name: 'write_file', input }], stop: 'length' }, {});
        const { calls, stop, message } = await ask(provider);
        assert.deepEqual(
          [stop, calls[0]?.cut, calls[1]?.cut, calls[1]?.input],
          ['length', undefined, true, input],
        );
        await ask(provider, [user('Hi'), message, resultsFor(message)]);
        assert.deepEqual(server.requests.at(-1)?.messages[1]?.calls[1]?.input, {});
      }
    });

    it('reports a refusal', async () => {
      const server = await start();
      server.script({ calls: [CALL], stop: 'refusal' });
      assert.equal((await ask(retrying(server.profile(format), undefined))).stop, 'refusal');
    });

    it('mends half characters in text, results and arguments', async () => {
      const server = await start();
      const input = String.raw`{"a":"\ud83d","b":"\\ud83d"}`;
      const call = { type: 'tool_call', id: 'c', name: 'read_file', input } as const;
      server.script({});
      await ask(retrying(server.profile(format), undefined), [
        user('a\ud83d'),
        { role: 'assistant', blocks: [call] },
        { role: 'user', blocks: [createResult(call, 'denied', '\ude00')] },
      ]);
      const [question, reply, answer] = server.requests[0]!.messages;
      assert.equal(question?.text, 'a\ufffd');
      assert.deepEqual(reply?.calls[0]?.input, { a: '\ufffd', b: '\\ud83d' });
      const { isError, text } = answer!.results[0]!;
      assert.ok(isError ?? text.startsWith('Error'));
    });

    it('sends an image only to a model that may see it', async () => {
      const server = await start();
      server.respond(() => ({}));
      const image: Message = {
        role: 'user',
        blocks: [{ type: 'image', mediaType: 'image/png', base64: 'AA==' }],
      };
      for (const vision of [undefined, false])
        await ask(retrying(server.profile(format, { vision }), undefined), [image]);
      assert.deepEqual(
        server.requests.map(({ messages }) => messages[0]?.images),
        [1, 0],
      );
    });

    it('sends the images of results, or a note for each to a model that cannot see', async () => {
      const server = await start();
      server.script({ calls: [CALL, CALL] }, {}, {});
      const { message, calls } = await ask(retrying(server.profile(format)));
      const pictures = ['AA==', 'AQ=='].map((base64) => ({ mediaType: 'image/png', base64 }));
      const blocks = calls.map((call, index) => ({
        ...createResult(call, 'ok', 'shot.png'),
        images: [{ type: 'image', ...pictures[index] }],
      }));
      const history = [user('Hi'), message, { role: 'user', blocks }];
      for (const vision of [undefined, false]) {
        await ask(retrying(server.profile(format, { vision })), history);
      }
      const [seeing, blind] = server.requests.slice(1).map(({ messages }) => messages[2]!);
      assert.deepEqual([seeing.imageData, blind.imageData], [pictures, []]);
      assert.equal(seeing.results[1].text, 'shot.png');
      assert.match(blind.results[1].text, /^shot.png\n.*cannot see/);

      server.script({});
      await ask(retrying(server.profile(format, { resultImages: false })), history);
      const after = server.requests[3]!.messages[2]!;
      assert.deepEqual(after.imageData, pictures);
      assert.ok(after.text.includes(calls[1]!.id));
    });
  });
}

describe('A conversation', () => {
  const start = servers();

  it('stays valid whatever the replies are and however the model is switched', async () => {
    const server = await start();
    const text = fc.constantFrom(undefined, '', ' \n', 'Words.');
    const call = fc.record({
      id: fc.constantFrom('', 'call_0', 'functions.read_file:0', 'x'.repeat(80)),
      name: fc.constantFrom('read_file', 'no such tool'),
      input: fc.constantFrom('', '{}', '[1]', '{"a":', '{"a": "\\ud83d"}'),
    });
    const step = fc.record({
      format: fc.constantFrom(...FORMATS),
      reply: fc.record({ thinking: text, text, calls: fc.array(call, { maxLength: 3 }) }),
      userSpeaks: fc.boolean(),
    });
    const property = fc.asyncProperty(
      fc.array(step, { minLength: 5, maxLength: 8 }),
      async (steps) => {
        const history = [user('Go')];
        for (const { format, reply, userSpeaks } of steps) {
          server.script(reply);
          const { message } = await ask(retrying(server.profile(format), undefined), history);
          history.push(message, resultsFor(message), user(userSpeaks ? 'More' : ' '));
        }
        assert.deepEqual(server.refused, []);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 25, endOnFailure: true });
  });

  it("takes a request over a minute's allowance for an overflow, not for a rate limit", async () => {
    const server = await start();
    server.script({ fault: { status: 429, message: 'Request too large on tokens per min' } });
    await assert.rejects(ask(retrying(server.profile())), Overflow);
  });

  it('keeps the servers and keys of requests apart when they run side by side', async () => {
    const keys = ['one', 'two'];
    const both = await Promise.all(keys.map((key) => start({ key })));
    for (const format of FORMATS) {
      both.forEach((server, n) => server.script({ text: keys[n] }));
      const asking = both.map((server, n) => ask(retrying(server.profile(format), keys[n])));
      assert.deepEqual(
        (await Promise.all(asking)).map(({ text }) => text),
        keys,
      );
    }
  });
});
