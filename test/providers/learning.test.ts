import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect, listSteps } from '../../src/conversation/inspection';
import { withSilenceShown } from '../../src/conversation/run/silence';
import type { ReplyEvent } from '../../src/kernel/events';
import { Catalog } from '../../src/providers/catalog/catalog';
import { createConnection } from '../../src/providers/connection';
import type { Profile } from '../../src/providers/profile';
import { said, startRig, type Rig } from '../support/conversations';
import { FORMATS, type Format, type ServerOptions } from '../support/model-server';
import { retrying } from '../support/retrying';
import { ask, servers } from './asking';

const IMAGE = { type: 'image', mediaType: 'image/png', base64: 'AAAA' } as const;
const FILES = Object.fromEntries(
  Array.from({ length: 12 }, (_, n) => [`${n}.txt`, `a b c d e f g h ${n}\n`.repeat(90)]),
);

describe('A run', () => {
  let rig: Rig;
  afterEach(() => rig.close());

  async function start(format: Format, options: ServerOptions, more?: Partial<Profile>) {
    rig = await startRig(FILES, options);
    const profile = (rig.profile = rig.server.profile(format, more));
    const catalog = new Catalog();
    rig.services.connect = async () =>
      createConnection(await catalog.complete({ profile }), retrying, (facts) =>
        catalog.learn(profile, facts),
      );
    rig.server.respond(() => ({ thinking: 'Hmm.', text: 'Done.' }));
  }
  const listNotices = () =>
    rig.conversation.log.entries.flatMap((entry) => (entry.type === 'notice' ? entry.text : []));
  const finish = async (text = 'Hi') =>
    assert.equal((await rig.conversation.send(said(text))).outcome, 'done');

  /** In a window that has only the log. */
  async function checkInspection() {
    const { log } = rig.another().conversations.open(rig.conversation.log.id);
    const shown = await Promise.all(listSteps(log).map((step) => inspect(log, step)));
    assert.deepEqual(
      shown.map(({ request }) => JSON.parse(JSON.stringify(request))),
      rig.server.requests.map(({ body }) => body),
    );
  }

  it('goes on without summaries that the organisation may not have, and asks only once', async () => {
    await start('openai', { unverified: true }, { effort: 'high' });
    await finish();
    await finish();
    assert.equal(rig.server.refused.length, 1);
    assert.deepEqual(rig.server.requests[1]?.body.reasoning, { effort: 'high' });
    assert.match(String(listNotices()), /no summary of its reasoning/);
    await checkInspection();
  });

  it('steps down to an effort that the model takes', async () => {
    await start('openai-compatible', { efforts: ['low', 'high'] }, { effort: 'max' });
    await finish();
    assert.equal(rig.server.requests[0]?.body.reasoning_effort, 'high');
    await checkInspection();
  });

  it('finds out that a deployment does not reason', async () => {
    await start('openai', { azure: true, efforts: [] }, { effort: 'low' });
    await finish();
    assert.equal(rig.server.requests[0]?.body.reasoning, undefined);
    await checkInspection();
  });

  it('ends when a refusal teaches nothing new', async () => {
    await start('openai', {});
    rig.server.respond(() => ({ fault: { status: 400, param: 'reasoning.summary' } }));
    assert.equal((await rig.conversation.send(said('Hi'))).outcome, 'error');
    assert.equal(rig.server.requests.length, 2);
  });

  it('names the header that a key needs', async () => {
    await start('anthropic', { workspace: 'w' });
    await rig.conversation.send(said('Hi'));
    const { message, fix } = rig.conversation.log.entries.at(-1);
    assert.match(message, /Add "anthropic-workspace-id" to the headers/);
    assert.equal(fix, 'openSettings');
  });

  it('drops thinking that the server no longer accepts, for good', async () => {
    await start('anthropic', {});
    await finish();
    const message = 'Invalid `signature` in `thinking` block.';
    rig.server.script({ fault: { status: 400, message } });
    await finish();
    await finish();
    rig.server.requests.splice(1, 1);
    assert.deepEqual(
      rig.server.requests[2]?.messages.map(({ thinking }) => thinking),
      ['', '', '', 'Hmm.', ''],
    );
    assert.deepEqual(rig.server.refused, []);
    await checkInspection();
  });

  for (const format of FORMATS) {
    it(`stops at a refused picture over ${format}, and Retry goes on without it`, async () => {
      await start(format, { vision: false });
      const { cause } = await rig.conversation.send({ role: 'user', blocks: [IMAGE] });
      assert.match(String(cause), /cannot see images. Retry/);
      assert.equal((await rig.conversation.resume()).outcome, 'done');
      assert.equal(rig.server.refused.length, 1);
      await checkInspection();
    });
  }

  describe('with MCP tools whose schemas the server refuses', () => {
    async function startWithTools(format: Format, vague?: true) {
      await start(format, { badKeyword: { name: 'const', vague } });
      const offer = (name: string, a: object) => ({
        name,
        description: '',
        schema: { type: 'object', properties: { a } },
        readOnly: false,
        run: async () => ({ text: '' }),
      });
      rig.services.outsideTools = async () => [
        offer('mcp_a_odd', { const: 1 }),
        offer('mcp_a_odd_not', {}),
        offer('mcp_b_odd', { const: 2 }),
      ];
    }
    const listOffered = () =>
      rig.server.requests.at(-1)!.tools.filter((name) => /^mcp_|^read_file$/.test(name));

    for (const format of FORMATS) {
      it(`leaves out only those over ${format}, for good`, async () => {
        await startWithTools(format);
        await finish();
        await finish();
        assert.deepEqual(listOffered(), ['read_file', 'mcp_a_odd_not']);
        assert.equal(rig.server.refused.length, 2);
        assert.match(String(listNotices()), /schema of mcp_a_odd,.*schema of mcp_b_odd,/);
        await checkInspection();
      });
    }

    it('leaves out all of them for one run, if the server names none', async () => {
      await startWithTools('openai-compatible', true);
      await finish();
      assert.deepEqual(listOffered(), ['read_file']);
      assert.match(String(listNotices()), /without MCP tools/);
      assert.equal((await rig.services.connect()).profile.refusedTools, undefined);
    });

    it('fails when one of Loupe’s own tools is blamed', async () => {
      await start('openai', {});
      rig.server.script({ fault: { status: 400, param: 'tools[0].parameters' } });
      const { cause } = await rig.conversation.send(said('Hi'));
      assert.match(String(cause), /refused the request/);
    });
  });

  it('goes on by itself when the refused picture came from a tool', async () => {
    await start('openai-compatible', { vision: false });
    const run = async () => ({ text: 'Taken.', images: [IMAGE] });
    const tool = {
      name: 'shoot',
      description: '',
      schema: { type: 'object' },
      readOnly: true,
      run,
    };
    rig.services.outsideTools = async () => [tool];
    rig.server.script({ calls: [{ name: 'shoot', input: {} }] });
    await finish();
    assert.match(String(listNotices()), /cannot see images/);
    await checkInspection();
  });

  it('says that a picture is left out when the server is known not to see', async () => {
    const props = { default_generation_settings: { n_ctx: 9000 }, modalities: { vision: false } };
    await start('openai-compatible', { routes: { '/props': props } });
    await rig.conversation.send({ role: 'user', blocks: [IMAGE] });
    assert.match(String(listNotices()), /cannot see images/);
    await checkInspection();
  });

  it('gets past a picture that the server cannot read, without calling the model blind', async () => {
    await start('anthropic', {});
    rig.server.script({ fault: { status: 400, message: 'Could not process image' } });
    assert.equal((await rig.conversation.send({ role: 'user', blocks: [IMAGE] })).outcome, 'done');
    assert.match(String(listNotices()), /refused an image.*Could not process/);
    assert.equal((await rig.services.connect()).profile.vision, undefined);
  });

  it('pauses at the cap on an estimate, and says that it is one', async () => {
    await start('anthropic', { models: ['claude-opus-9'] });
    const calls = [{ name: 'read_file', input: { path: '0.txt' } }];
    rig.server.script({ calls, usage: { output: 110_000 } });
    assert.equal((await rig.conversation.send(said('Hi'))).outcome, 'paused');
    assert.equal(rig.conversation.state.usage?.estimated, true);
    assert.match(
      String(listNotices()),
      /price of claude-opus-9 is unknown, so its cost is estimated/,
    );
  });

  for (const hidden of [undefined, true] as const) {
    const server = hidden ? 'an Ollama behind a proxy' : 'Ollama';

    it(`keeps its task within the default window of ${server}`, async () => {
      await start(
        'openai-compatible',
        { ollama: { window: 4096, hidden } },
        { contextWindow: 32_768 },
      );
      let read = 0;
      rig.server.respond(({ system }) => {
        if (system.startsWith('You summarise')) return { text: 'Files were read.' };
        const calls = [{ name: 'read_file', input: { path: `${read++}.txt` } }];
        return read <= 12 ? { calls } : { text: 'Done.' };
      });
      await finish('Read them all.');
      assert.match(rig.server.requests.at(-1)!.messages[0]!.text, /Read them all/);
      assert.equal(listNotices().filter((text) => /OLLAMA_CONTEXT_LENGTH/.test(text)).length, 1);
    });

    it(`pauses with the cure when the task does not fit the window of ${server}`, async () => {
      await start(
        'openai-compatible',
        { ollama: { window: 4096, hidden } },
        { contextWindow: 32_768 },
      );
      const { outcome, cause } = await rig.conversation.send(said('word '.repeat(5000)));
      assert.equal(outcome, 'paused');
      assert.match(String(cause), /OLLAMA_CONTEXT_LENGTH=32768/);
    });
  }
});

describe('A silent model', () => {
  const start = servers();

  it('is reported, before and within a reply, and is asked again on request', async () => {
    const server = await start();
    server.script({ gate: new Promise(() => {}) }, { text: 'Half', hang: true }, { text: 'Whole' });
    const silent = new Set<AbortController>();
    const seen: string[] = [];
    const retry = async (requests: number, last: string) => {
      while (server.requests.length < requests || silent.size === 0 || !seen.includes(last))
        await sleep(5);
      for (const request of silent) request.abort();
      await server.requests.at(-1)!.closed;
    };
    const emit = (event: ReplyEvent) => seen.push(event.type === 'text' ? event.text : event.type);
    const asking = ask(withSilenceShown(retrying(server.profile()), silent, 20), undefined, {
      emit,
    });
    await retry(1, 'silence');
    await retry(2, 'Half');
    assert.equal((await asking).text, 'Whole');
    assert.deepEqual(
      seen.filter((type) => type !== 'silence'),
      ['retry', 'Half', 'retry', 'Whole'],
    );
    assert.equal(silent.size, 0);
  });

  it('is heard again when only the arguments of a call arrive', async () => {
    const server = await start();
    let resolve!: () => void;
    const gate = new Promise<void>((open) => (resolve = open));
    server.script({ gate, calls: [{ name: 'read_file', input: {} }] });
    const seen: ReplyEvent[] = [];
    const emit = (event: ReplyEvent) => void (seen.push(event), resolve());
    await ask(withSilenceShown(retrying(server.profile()), new Set(), 20), undefined, { emit });
    assert.ok(seen[0].type === 'silence' && seen[0].ms >= 20);
    assert.deepEqual(seen[1], { type: 'silence', ms: 0 });
  });
});
