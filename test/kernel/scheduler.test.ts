import assert from 'node:assert/strict';
import { setImmediate as tick } from 'node:timers/promises';
import { pairResults } from '../../src/kernel/memory';
import { getCalls, type Message, type ToolResult } from '../../src/kernel/message';
import { Overflow } from '../../src/kernel/provider';
import { Registry } from '../../src/kernel/registry';
import { Pause, run } from '../../src/kernel/scheduler';
import { Denied } from '../../src/kernel/tool';

const text = (text) => ({ type: 'text', text });
const call = (id, name, input = '{}') => ({ type: 'tool_call', id, name, input });
const tool = (name, readOnly, run, more = {}) => ({
  name,
  description: name,
  schema: { type: 'object' },
  readOnly,
  run,
  ...more,
});
const read = tool('read', true, async () => ({ text: 'seen' }));
const untilAborted = (_, { signal }) =>
  new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));

function setUp(replies, tools = [read]) {
  const stored: Message[] = [{ role: 'user', blocks: [text('Go.')] }];
  const [requests, events, loads] = [[], [], []];
  const controller = new AbortController();
  const options = {
    provider: {
      async reply(request, { signal, emit }) {
        requests.push(request);
        const reply = replies.shift() ?? { blocks: [text('Done.')] };
        if (reply instanceof Error) throw reply;
        for (const { type, text } of reply.blocks) {
          if (text) emit({ type, text });
          await tick();
          signal.throwIfAborted();
        }
        return { stop: 'end', ...reply };
      },
    },
    memory: {
      async load({ overflow }) {
        loads.push(overflow);
        return { system: '', tools: [], messages: stored };
      },
      append: async (message) => void stored.push(message),
    },
    registry: new Registry(tools, 20),
    signal: controller.signal,
    maxSteps: 50,
    listener: (event) => void events.push(event),
  };
  const results = () =>
    stored.flatMap(({ blocks }) => blocks.filter((b) => b.type === 'tool_result')) as ToolResult[];
  const statuses = () => results().map(({ callId, status }) => `${callId} ${status}`);
  const start = (more = {}) => run({ ...options, ...more });
  return { start, options, stored, requests, events, loads, controller, results, statuses };
}

describe('The scheduler', () => {
  it('streams events, and goes on while a reply holds calls, whatever its stop reason', async () => {
    const thinking = { type: 'thinking', text: 'Hm.' };
    const s = setUp([{ blocks: [thinking, call('a', 'read')], stop: 'end' }]);
    assert.deepEqual(await s.start(), { outcome: 'done', text: 'Done.' });
    const types = s.events.map(({ type }) => type);
    assert.deepEqual(types, ['step', 'thinking', 'tool_start', 'tool_end', 'step', 'text']);
  });

  it('stores a reply, with its opaque data, before its tools start', async () => {
    const blocks = [{ ...call('a', 'look'), opaque: { source: 'x', data: [1] } }];
    const look = tool('look', true, async () => ({ text: JSON.stringify(s.stored.at(-1)) }));
    const s = setUp([{ blocks }], [look]);
    await s.start();
    assert.deepEqual(JSON.parse(s.results()[0].text), { role: 'assistant', blocks });
  });

  it('runs the whole calls of a cut reply, and gives the cut one an error', async () => {
    const cut = { ...call('b', 'read'), cut: true };
    const s = setUp([{ blocks: [call('a', 'read'), cut], stop: 'length' }]);
    assert.equal((await s.start()).outcome, 'done');
    assert.deepEqual(s.statuses().sort(), ['a ok', 'b error']);
  });

  it('names a cut answer and a refusal, and runs no call of a refused reply', async () => {
    const cut = await setUp([{ blocks: [text('Half')], stop: 'length' }]).start();
    assert.deepEqual(cut, { outcome: 'truncated', text: 'Half' });
    const s = setUp([{ blocks: [call('a', 'read')], stop: 'refusal' }]);
    assert.equal((await s.start()).outcome, 'refused');
    assert.deepEqual(s.statuses(), ['a stopped']);
    assert.ok(!s.events.some(({ type }) => type === 'tool_start'));
  });

  it('turns an unknown tool, bad input, a throw and a denial into results', async () => {
    const failing = (name, error) => tool(name, false, () => Promise.reject(error));
    const tools = [read, failing('boom', new Error('It broke.')), failing('no', new Denied('No.'))];
    const blocks = [
      call('a', 'gone'),
      call('b', 'read', '{"x'),
      call('c', 'boom'),
      call('d', 'no'),
    ];
    const s = setUp([{ blocks }], tools);
    assert.equal((await s.start()).outcome, 'done');
    assert.deepEqual(s.statuses(), ['a error', 'b error', 'c error', 'd denied']);
    assert.match(s.results()[0].text, /Tools: read, boom, no/);
    assert.match(s.results()[1].text, /one JSON object that fits \{"type":"object"\}/);
    assert.equal(s.results()[2].text, 'It broke.');
  });

  it('runs reads side by side and changes alone, and sends results in call order', async () => {
    const order = [];
    const work = async ({ ticks }, { callId }) => {
      order.push(`+${callId}`);
      while (ticks--) await tick();
      order.push(`-${callId}`);
      return { text: callId };
    };
    const blocks = [
      call('a', 'read', '{"ticks":3}'),
      call('b', 'read', '{"ticks":1}'),
      call('c', 'write', '{"ticks":2}'),
      call('d', 'write', '{"ticks":1}'),
      call('e', 'read', '{"ticks":1}'),
    ];
    const s = setUp([{ blocks }], [tool('read', true, work), tool('write', false, work)]);
    await s.start();
    assert.equal(order.join(' '), '+a +b -b -a +c -c +d -d +e -e');
    const sent = s.requests[1].messages;
    assert.equal(sent.length, 3);
    assert.equal(sent[2].blocks.map((block) => block.text).join(''), 'abcde');
  });

  it('stops many reads at once, and causes no warning of a listener leak', async () => {
    const calls = Array.from({ length: 20 }, (_, i) => call(`c${i}`, 'wait'));
    let started = 0;
    const wait = tool('wait', true, (input, context) => {
      if (++started === calls.length) queueMicrotask(() => s.controller.abort());
      return untilAborted(input, context);
    });
    const s = setUp([{ blocks: calls }], [wait]);
    const warnings = [];
    const warned = ({ name }) => warnings.push(name);
    process.on('warning', warned);
    await s.start();
    await tick();
    process.off('warning', warned);
    assert.deepEqual(
      s.statuses(),
      calls.map(({ id }) => `${id} stopped`),
    );
    assert.deepEqual(warnings, []);
  });

  it('gives the consecutive calls of a batch to runMany, and each call its own result', async () => {
    const batches = [];
    const runMany = async (calls) => {
      batches.push(calls.map(({ id, name }) => `${id} ${name}`));
      return calls.map(({ input }) => (input.no ? new Denied('No.') : { text: 'made' }));
    };
    const tools = ['x', 'y'].map((name) => tool(name, false, assert.fail, { batch: 'b', runMany }));
    const blocks = [call('1', 'x'), call('2', 'y', '{"no":1}'), call('3', 'read'), call('4', 'y')];
    const { start, statuses } = setUp([{ blocks }], [read, ...tools]);
    await start();
    assert.deepEqual(batches, [['1 x', '2 y'], ['4 y']]);
    assert.deepEqual(statuses(), ['1 ok', '2 denied', '3 ok', '4 ok']);
  });

  it('answers every call of a batch that throws, gives too few results or hangs', async () => {
    const cases = [
      [() => Promise.reject(new Error('It broke.')), ['1 error', '2 error']],
      [async () => [{ text: 'made' }], ['1 ok', '2 error']],
      [() => new Promise(() => {}), ['1 unknown', '2 unknown']],
    ];
    for (const [runMany, wanted] of cases) {
      const tools = [tool('x', false, assert.fail, { batch: 'b', runMany, timeoutMs: 10 })];
      const { start, statuses } = setUp([{ blocks: [call('1', 'x'), call('2', 'x')] }], tools);
      await start();
      assert.deepEqual(statuses(), wanted);
    }
  });

  it('times a tool out after 30 seconds unless it says otherwise', async () => {
    const { mock } = await import('node:test');
    mock.timers.enable({ apis: ['setTimeout', 'Date'] });
    try {
      const tools = [
        tool('a', true, untilAborted),
        tool('b', true, untilAborted, { timeoutMs: 9e4 }),
      ];
      const registry = new Registry(tools);
      const [a, b] = ['a', 'b'].map((name) =>
        registry.run([registry.prepare(call(name, name))], new AbortController().signal, () => {}),
      );
      const state = (result) => Promise.race([result.then(([{ text }]) => text), tick('waiting')]);
      mock.timers.tick(29_999);
      assert.equal(await state(a), 'waiting');
      mock.timers.tick(1);
      assert.deepEqual([await state(a), await state(b)], ['Timed out after 30 s.', 'waiting']);
      mock.timers.tick(60_000);
      assert.equal(await state(b), 'Timed out after 90 s.');
    } finally {
      mock.timers.reset();
    }
  });

  it('does not count the time spent waiting for a person', async () => {
    const asking = async (_, { untimed, signal }) => {
      await untimed(new Promise((resolve) => setTimeout(resolve, 60)));
      return { text: `aborted: ${signal.aborted}` };
    };
    const s = setUp(
      [{ blocks: [call('a', 'ask')] }],
      [tool('ask', false, asking, { timeoutMs: 30 })],
    );
    await s.start();
    assert.equal(s.results()[0].text, 'aborted: false');
  });

  it('gives up on a tool that ignores its signal, and hears no more from it', async () => {
    let context;
    const deaf = tool('deaf', false, (_, given) => ((context = given), new Promise(() => {})));
    const s = setUp([{ blocks: [call('a', 'deaf')] }], [{ ...deaf, timeoutMs: 5 }]);
    assert.equal((await s.start()).outcome, 'done');
    assert.deepEqual(s.statuses(), ['a unknown']);
    assert.ok(context.signal.aborted);
    context.output('late');
    assert.ok(!s.events.some(({ type }) => type === 'tool_output'));
  });

  it('leaves one result for every stored call, wherever Stop comes', async () => {
    const script = () => [
      { blocks: [text('One.'), call('a', 'read'), call('b', 'read'), call('c', 'write')] },
      { blocks: [text('Two.'), call('d', 'write'), call('e', 'gone')] },
    ];
    const slow = async (_, { output, signal }) => {
      output('working');
      await tick();
      signal.throwIfAborted();
      return { text: 'ok' };
    };
    const tools = [tool('read', true, slow), tool('write', false, slow)];
    const whole = setUp(script(), tools);
    await whole.start();
    assert.equal(whole.events.length, 20);
    for (let stopAt = 1; stopAt <= whole.events.length; stopAt++) {
      const s = setUp(script(), tools);
      const listener = (event) => s.events.push(event) === stopAt && s.controller.abort();
      assert.equal((await s.start({ listener })).outcome, 'stopped');
      const ids = s.stored.flatMap(getCalls).map(({ id }) => id);
      const answered = s.results().map(({ callId }) => callId);
      assert.deepEqual(answered.sort(), ids);
      assert.ok(!s.events.slice(stopAt).some(({ type }) => /step|tool_start/.test(type)));
    }
  });

  it('keeps the text that was read before Stop, but not that of a failed attempt', async () => {
    const s = setUp([]);
    const reply = async (_, { emit }) => {
      emit(text('Void.'));
      emit({ type: 'retry', attempt: 1, delayMs: 0, cause: '' });
      emit(text('Kept'));
      s.controller.abort();
      throw new Error('Aborted.');
    };
    assert.deepEqual(await s.start({ provider: { reply } }), { outcome: 'stopped', text: 'Kept' });
    assert.deepEqual(s.stored.at(-1), { role: 'assistant', blocks: [text('Kept')] });
  });

  it('pauses at the step limit, and continues from memory', async () => {
    const s = setUp(['a', 'b', 'c'].map((id) => ({ blocks: [call(id, 'read')] })));
    assert.equal((await s.start({ maxSteps: 2 })).outcome, 'max_steps');
    assert.equal(s.requests.length, 2);
    assert.equal((await s.start()).outcome, 'done');
    assert.deepEqual(s.statuses(), ['a ok', 'b ok', 'c ok']);
  });

  it('tells memory of an overflow and retries once', async () => {
    const s = setUp([new Overflow('Big.'), new Overflow('Still big.')]);
    assert.equal((await s.start()).outcome, 'error');
    assert.deepEqual(s.loads, [false, true]);
    assert.deepEqual(s.events.at(-1), { type: 'error', message: 'Still big.' });
  });

  it('hands the run back on a pause', async () => {
    const cause = new Pause('Wait.');
    assert.deepEqual(await setUp([cause]).start(), { outcome: 'paused', text: '', cause });
  });

  it('starts no tool if the reply cannot be stored', async () => {
    const s = setUp([{ blocks: [call('a', 'read')] }]);
    const memory = { ...s.options.memory, append: () => Promise.reject(new Error('Full.')) };
    assert.equal((await s.start({ memory })).outcome, 'error');
    assert.deepEqual(
      s.events.map(({ type }) => type),
      ['step', 'error'],
    );
  });

  it('is neither delayed nor broken by its listener', async () => {
    const listeners = [() => assert.fail(), async () => assert.fail(), () => new Promise(() => {})];
    for (const listener of listeners) {
      const s = setUp([{ blocks: [call('a', 'read')] }]);
      assert.equal((await s.start({ listener })).outcome, 'done');
    }
  });

  it('marks a call that a crash left open as unknown, and drops a result without a call', () => {
    const stray = { type: 'tool_result', callId: 'z', status: 'ok', text: '' };
    const sent = pairResults([
      { role: 'assistant', blocks: [call('a', 'write')] },
      { role: 'user', blocks: [stray] },
      { role: 'assistant', blocks: [] },
    ]);
    assert.deepEqual(
      sent.flatMap(({ blocks }) => blocks.map((b) => b.status)),
      [undefined, 'unknown'],
    );
  });
});
