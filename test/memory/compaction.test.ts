import assert from 'node:assert/strict';
import fc from 'fast-check';
import { said, startRig, type Rig } from '../support/conversations';
import { FORMATS } from '../support/model-server';

const WINDOW = 8192;
const STRATEGIES = ['summary', 'importance', 'window'];
const TASK = 'Read every file. Never touch the lock file — 绝不。';
const FILES = Object.fromEntries(
  Array.from({ length: 40 }, (_, n) => [
    `${n}.txt`,
    `This is file ${n}, line by line.\n`.repeat(50),
  ]),
);
const read = (n) => ({ name: 'read_file', input: { path: `${n}.txt` } });
const isSummary = ({ system }) => system.startsWith('You summarise');

describe('Compaction in an 8k window', () => {
  let rig: Rig;
  beforeEach(async () => (rig = await startRig(FILES, { contextWindow: WINDOW })));
  afterEach(() => rig.close());
  const entries = (type) => rig.conversation.log.entries.filter((entry) => entry.type === type);
  const steps = () => rig.server.requests.filter((request) => !isSummary(request));
  const readFiles = (count, summary = { text: 'Many files were read.' }) => {
    let n = 0;
    rig.server.respond((request) => {
      if (isSummary(request)) return summary;
      return n < count ? { thinking: 'Next.', calls: [read(n++)] } : { text: 'Done.' };
    });
    return rig.conversation.send(said(TASK));
  };

  for (const strategy of STRATEGIES) {
    it(`by ${strategy} acts rarely inside one run, keeps the task, and erases nothing`, async () => {
      rig.settings.strategy = strategy;
      assert.equal((await readFiles(40)).outcome, 'done');
      assert.deepEqual(rig.server.refused, []);
      const compactions = entries('compaction');
      assert.ok(compactions.length >= 2 && compactions.length <= 5, `${compactions.length}`);
      for (const { before, after, ...compaction } of compactions) {
        assert.equal(compaction.strategy, strategy);
        assert.ok(before - after > WINDOW * 0.45, `${before} to ${after}`);
      }
      const bodies = steps().map(({ body }) => JSON.stringify(body.messages).slice(0, -1));
      const uncached = (body) => body.replaceAll(',"cache_control":{"type":"ephemeral"}', '');
      const breaks = bodies.filter(
        (body, n) => n && !uncached(body).startsWith(uncached(bodies[n - 1])),
      );
      assert.equal(breaks.length, compactions.length);
      for (const { messages } of steps()) assert.ok(messages[0].text.startsWith(TASK));
      assert.equal(entries('message').length, 82);
    });

    it(`by ${strategy} keeps a pasted task, and results that the model has not read`, async () => {
      rig.settings.strategy = strategy;
      rig.server.respond(() => ({ text: 'Summary.' }));
      rig.server.script({ calls: Array.from({ length: 14 }, (_, n) => read(n)) });
      const spec = { type: 'text', origin: 'attachment', text: 'The spec says so. '.repeat(40) };
      const done = rig.conversation.send({ role: 'user', blocks: [spec] });
      rig.conversation.on('update', ({ live }) => {
        if (live?.call?.id.endsWith('_0')) void rig.conversation.send(said('And hurry.'));
      });
      await done;
      const { messages } = steps().at(-1);
      assert.equal(entries('compaction').length, 1);
      assert.ok(messages[0].text.includes(spec.text));
      assert.deepEqual([messages.at(-1).results.length, messages.at(-1).text], [14, 'And hurry.']);
    });
  }

  it('gives the model the summary, and counts what it cost', async () => {
    await readFiles(15);
    assert.match(steps().at(-1).messages[0].text, /Many files were read/);
    assert.match(rig.server.requests.find(isSummary).messages[0].text, /read_file.*0\.txt/);
    assert.equal(entries('usage').length, 1);
  });

  it('by importance keeps decisions and the latest state of a file, and drops stale output', async () => {
    rig.settings.strategy = 'importance';
    const search = (n) => ({ name: 'search', input: { pattern: `file ${n},` } });
    rig.scratch.put('state.txt', 'old');
    rig.server.script({ calls: [read('state')] }, { text: 'We will use a queue.' });
    await rig.conversation.send(said(TASK));
    rig.scratch.put('state.txt', 'new');
    rig.server.script({ calls: [read('state')] });
    for (let n = 0; n < 14; n++) rig.server.script({ calls: [search(n)] });
    rig.server.script({ text: 'Done.' });
    await rig.conversation.send(said('Keep it short.'));
    assert.equal(entries('compaction').length, 1);
    const sent = JSON.stringify(steps().at(-1).messages);
    for (const kept of ['Keep it short.', 'use a queue', '1|new'])
      assert.ok(sent.includes(kept), kept);
    assert.ok(!sent.includes('\\n0.txt:25:'));
  });

  const failures = {
    empty: { text: '' },
    rejected: { fault: { status: 400 } },
    forbidden: { fault: { status: 403 } },
    'too long': { text: 'word '.repeat(4500) },
  };
  for (const [name, summary] of Object.entries(failures)) {
    it(`trims, and says why, when the summary is ${name}`, async () => {
      assert.equal((await readFiles(15, summary)).outcome, 'done');
      const [{ strategy, fallback }, ...more] = entries('compaction');
      assert.deepEqual(
        [strategy, more, rig.server.requests.filter(isSummary).length],
        ['trim', [], 1],
      );
      assert.ok(fallback);
    });
  }

  it('keeps the context whole when the key is refused, and summarises on Retry', async () => {
    assert.equal((await readFiles(15, { fault: { status: 401 } })).outcome, 'error');
    assert.deepEqual([entries('compaction'), entries('end')[0].fix], [[], 'setKey']);
    rig.server.respond(() => ({ text: 'Many files were read.' }));
    await rig.conversation.resume();
    assert.equal(entries('compaction')[0].strategy, 'summary');
  });

  it('trims when a registered memory is missing or loses the task', async () => {
    rig.settings.strategy = 'mine';
    await readFiles(15);
    rig.services.strategy = () => ({ compact: async (messages) => messages.slice(1) });
    await rig.conversation.compact();
    const [missing, lossy] = entries('compaction').map(({ fallback }) => fallback);
    assert.match(missing, /No memory is named "mine"/);
    assert.match(lossy, /dropped the task/);
  });

  it('compacts and retries on an overflow error when the window was set too large', async () => {
    rig.profile.contextWindow = 8192 * 3;
    assert.equal((await readFiles(20)).outcome, 'done');
    assert.deepEqual([rig.server.refused.length, entries('compaction').length], [1, 1]);
  });

  it('stops visibly, naming the fixed overhead, when tools fill the window', async () => {
    const huge = { name: 'mcp_big', description: 'word '.repeat(7000), schema: { type: 'object' } };
    rig.services.outsideTools = async () => [{ ...huge, readOnly: true }];
    assert.equal((await readFiles(1)).outcome, 'error');
    assert.match(entries('end')[0].message, /tool definitions take \d{5}/);
    assert.deepEqual([rig.server.hits, entries('compaction')], [[], []]);
  });

  it('cuts a step whose results alone would fill the window', async () => {
    rig.server.script({ calls: Array.from({ length: 20 }, (_, n) => read(n)) }, { text: 'Done.' });
    assert.equal((await rig.conversation.send(said(TASK))).outcome, 'done');
    assert.deepEqual(rig.server.refused, []);
    assert.equal(steps().at(-1).messages.at(-1).results.length, 20);
  });

  it('cuts a call that is larger than the window, once it has run', async () => {
    const input = { path: 'big.txt', content: 'A line of it.\n'.repeat(3000) };
    rig.server.script({ calls: [{ name: 'write_file', input }], chunkSize: 9000 }, { text: '.' });
    assert.equal((await rig.conversation.send(said(TASK))).outcome, 'done');
    assert.equal(steps().at(-1).messages[1].calls[0].input.path, 'big.txt');
  });

  it('lets recall find what it dropped', async () => {
    rig.settings.strategy = 'window';
    rig.scratch.put('0.txt', 'The passphrase is tangerine.');
    await readFiles(16);
    assert.ok(!JSON.stringify(steps().at(-1).messages).includes('tangerine'));
    assert.match(
      await rig.services.recall('passphrase', 2000, AbortSignal.timeout(9e4)),
      /tangerine/,
    );
  });

  it('never leads to a refused request, among stops, denials, reloads and model switches', async function () {
    this.timeout(180_000);
    const call = fc.oneof(
      { weight: 4, arbitrary: fc.nat(39).map(read) },
      fc.constant({ name: 'write_file', input: { path: 'new.txt', content: 'x\ud83d' } }),
      fc.constant({ name: 'no such tool', input: '{"broken' }),
    );
    const reply = fc.record({
      thinking: fc.constantFrom('', 'Let me see.'),
      text: fc.constantFrom('', ' ', 'Here.', 'Long. '.repeat(200)),
      calls: fc.array(call, { maxLength: 5 }),
      stop: fc.constantFrom('end', 'end', 'end', 'end', 'length', 'refusal'),
    });
    const turn = fc.record({
      format: fc.constantFrom(...FORMATS, 'anthropic'),
      strategy: fc.constantFrom(...STRATEGIES),
      before: fc.constantFrom('', '', 'reload', 'compact', 'ask', 'agent', 'instruct', 'tell'),
      resume: fc.boolean(),
      allow: fc.boolean(),
      interrupt: fc.tuple(fc.constantFrom('stop', 'queue', 'tell'), fc.nat(60)),
      replies: fc.array(reply, { minLength: 1, maxLength: 5 }),
    });
    let compactions = 0;
    const property = fc.asyncProperty(
      fc.array(turn, { minLength: 6, maxLength: 9 }),
      async (turns) => {
        rig.server.reset();
        rig.settings.edits = 'ask';
        let conversation = rig.conversations.open();
        for (const { format, strategy, before, resume, allow, interrupt, replies } of turns) {
          const script = [...replies];
          rig.server.respond((request) =>
            isSummary(request) ? { text: 'Summary.' } : { chunkSize: 500, ...script.shift() },
          );
          rig.profile = rig.server.profile(format);
          rig.settings.strategy = strategy;
          rig.answer = () => ({ allow });
          const started = Boolean(conversation.state.context.setup);
          if (before === 'reload') {
            rig.conversations.closeAllBut(rig.conversation);
            conversation = rig.conversations.open(conversation.log.id);
          } else if (before === 'compact' && started) await conversation.compact();
          else if (before === 'ask' || before === 'agent') conversation.choose(before);
          else if (before === 'instruct') rig.settings.systemPrompt = `Rule ${replies.length}.`;
          else if (before === 'tell') conversation.tell('The user undid a run.');

          const [how, when] = interrupt;
          let events = 0;
          const meddle = ({ live }) => {
            if (!live || events++ !== when) return;
            if (how === 'stop') void conversation.stop();
            else if (how === 'tell') conversation.tell('The user rejected a hunk.');
            else void conversation.send(said('And this.'));
          };
          conversation.on('update', meddle);
          const ending = await (resume && started
            ? conversation.resume()
            : conversation.send(said(TASK)));
          conversation.off('update', meddle);
          assert.deepEqual(rig.server.refused, []);
          assert.notEqual(ending.outcome, 'error', ending.cause?.message);
        }
        compactions += conversation.log.entries.filter(({ type }) => type === 'compaction').length;
      },
    );
    await fc.assert(property, {
      seed: 3,
      numRuns: Number(process.env.LOUPE_RUNS ?? 25),
      endOnFailure: true,
    });
    assert.ok(compactions > 25, `${compactions} compactions`);
  });
});
