import assert from 'node:assert/strict';
import { usePanel, type Panel } from '../support/panel-page';
import { call, chatter, live, reply, result, stored, user } from '../support/panel-samples';
import { APPLIED } from '../support/panel-scenes';

const stream = (panel: Panel, text: string) =>
  panel.tell({ type: 'updates', updates: live({ type: 'text', text }) });
const top = ({ log }: Panel) => log.evaluate((view) => view.scrollTop);
const toEnd = ({ log }: Panel) =>
  log.evaluate((view) => view.scrollHeight - view.scrollTop - view.clientHeight);

describe("The panel's transcript", () => {
  const open = usePanel();

  it('tells in a folded row what was renamed, where was searched and what went wrong', async () => {
    const details = { kind: 'command', command: 'sleep 9', durationMs: 1000, changed: [] };
    const pasted = user({ type: 'text', origin: 'attachment', text: 'a…z' }, 'Read it').message;
    const { log } = await open({
      log: [
        reply(call('a', 'analyze_code', { action: 'rename', symbol: 'rate', new_name: 'levy' })),
        result('a', 'Edited'),
        reply(call('b', 'search', { pattern: 'rate', path: 'lib' })),
        result('b', 'No matches.'),
        reply(call('c', 'run_command', { command: 'sleep 9' })),
        result('c', 'Killed', { status: 'error', details }),
        reply(call('d', 'run_command', { command: 'sleep 9' })),
        result('d', 'Too slow', { status: 'error', details: { ...details, timedOut: true } }),
        { type: 'compaction', strategy: 'window', kept: [pasted], before: 9, after: 1 },
      ],
    });
    assert.match(
      await log.innerText(),
      /Rename\s+rate → levy[^]*rate · lib[^]*Stopped\s+· 1s[^]*Timed out\s+· 1s[^]*attachment was cut short/,
    );
  });

  it('shows the rest of a conversation around an entry that cannot be drawn', async () => {
    const { log, faults } = await open({ log: [user('Before'), { type: 'map' }, reply('After')] });
    assert.match(await log.innerText(), /Before\s+This part .* cannot be shown\.\s+After/);
    assert.deepEqual(
      faults.splice(0).map((fault) => fault.split(':')[0]),
      ['TypeError'],
    );
  });

  it('shows a conversation whose stored cost is not a number', async () => {
    const usage = { input: 1, output: 1, cost: '0.01' as never };
    const { log } = await open({
      log: [user('Before'), { type: 'end', outcome: 'done', usage }],
      status: { usage },
    });
    assert.match(await log.innerText(), /Before\s+2 tokens$/);
  });

  it('folds reads and searches into one line, but not what failed or is running', async () => {
    const read = (id: string, path: string) => call(id, 'read_file', { path });
    const panel = await open({
      log: [
        reply(read('a', 'a.ts'), call('b', 'search', { pattern: 'rate' })),
        result('a', '1 a\n[Continue with offset=2.]'),
        result('b', 'a.ts:1', { details: { kind: 'search', matches: 12, files: 1 } }),
        reply({ type: 'thinking', text: 'Hm.' }, read('c', 'b.ts'), read('d', 'gone.ts')),
        result('c', '1 b'),
        result('d', 'No such file.', { status: 'error' }),
        reply(read('e', 'slow.ts')),
      ],
    });
    const updates = live({ type: 'tool_start', call: read('e', 'slow.ts') });
    await panel.tell({ type: 'updates', updates });
    const lines = panel.log.locator('summary');
    assert.match(
      (await lines.allTextContents()).join('|'),
      /^Read 2 files, 1 search\|Readgone.tsFailed\|Readslow.ts\d+s$/,
    );
    await lines.first().click();
    await lines.nth(1).click();
    assert.match(
      await panel.log.innerText(),
      /a\.ts\s+1 a\n…\s+Search\s+rate\s+12 matches\s+Thinking/,
    );
  });

  it('shows nothing that was written for the model', async () => {
    const news = (label?: string) =>
      user({ type: 'text', origin: 'news', text: 'You must', label });
    const { log } = await open({
      log: [
        { type: 'run', id: 'r', routed: true, agent: 'code_analyzer' },
        news(),
        news('The instructions changed.'),
        reply(call('a', 'run_command', { command: 'make' })),
        result('a', 'The user denied this command. Their reason: Too slow', {
          status: 'denied',
          details: { kind: 'denial', reason: 'Too slow' },
        }),
      ],
    });
    await log.locator('summary').click();
    assert.equal(
      (await log.innerText()).replace(/\s+/g, ' ').trim(),
      'Auto chose Code analyzer The instructions changed. Run make Denied You denied this: Too slow',
    );
  });

  it('keeps following when rows are dropped and others come before the next frame', async () => {
    const tall = reply('Tall.\n\n'.repeat(99));
    const panel = await open({ log: [tall, ...chatter(99)] });
    const batches = [stored([user('Drops the tall one')], 100), stored([tall], 101)];
    await panel.log.evaluate(async (view, json) => {
      for (const updates of JSON.parse(json)) {
        dispatchEvent(new MessageEvent('message', { data: { type: 'updates', updates } }));
        await Promise.resolve();
        view.getBoundingClientRect();
      }
    }, JSON.stringify(batches));
    await stream(panel, 'More.');
    assert.equal(await toEnd(panel), 0);
    assert.equal(await panel.button('Jump to Latest').count(), 0);
  });

  it('follows the stream until the user scrolls up by 3 pixels, and again after a jump', async () => {
    const panel = await open({ log: chatter(40) });
    await stream(panel, 'More.\n\n'.repeat(9));
    assert.equal(await toEnd(panel), 0);
    await panel.log.hover();
    await panel.page.mouse.wheel(0, -3);
    await panel.button('Jump to Latest').waitFor();
    await panel.page.waitForFunction(
      '(({ scrollHeight: h, scrollTop: t, clientHeight: c }) => h - t - c === 3)(document.querySelector("[role=log]"))',
    );
    const held = await top(panel);
    await stream(panel, 'More.\n\n'.repeat(9));
    await panel.status({ questions: [{ id: '1', question: { kind: 'save', paths: ['a'] } }] });
    assert.equal(await top(panel), held);
    await panel.button('Jump to Latest').click();
    await stream(panel, 'More.\n\n'.repeat(9));
    assert.equal(await toEnd(panel), 0);
  });

  it('leaves a row where it is when the user unfolds it', async () => {
    const log = [
      ...chatter(40),
      reply(call('a', 'read_file', { path: 'x' })),
      result('a', 'x\n'.repeat(50)),
    ];
    const panel = await open({ log });
    const held = await top(panel);
    await panel.log.locator('summary').click();
    await stream(panel, 'More.');
    assert.equal(await top(panel), held);
  });

  for (const [where, start, more] of [
    ['a paragraph', 'Please keep this', [' and **bo', 'ld** a.ts:1', '\n\nNext.']],
    ['a code block', '```ts\nlet a = keep', ['(1);\n', 'let b;\n``', '`\n\nNext.']],
  ] as const) {
    it(`keeps a selection in ${where} while it streams and when it is stored`, async () => {
      const panel = await open({ log: [user('Go')] });
      await stream(panel, start);
      await panel.log.getByText('keep').evaluate(({ lastChild }) => {
        const at = lastChild!.textContent!.indexOf('keep');
        getSelection()!.setBaseAndExtent(lastChild!, at, lastChild!, at + 4);
      });
      for (const text of more) await stream(panel, text);
      await panel.append(reply(start + more.join('')), { type: 'end', outcome: 'done' });
      assert.equal(await panel.page.evaluate('getSelection().toString()'), 'keep');
    });
  }

  it('changes nothing but the open block while streaming', async () => {
    const panel = await open({ log: chatter(40) });
    await stream(panel, 'One.\n\n- Two\n\nThree');
    const changed = await panel.log.evaluateHandle((log) => {
      const texts: (string | null)[] = [];
      new MutationObserver((records) =>
        texts.push(...records.map(({ target }) => target.textContent)),
      ).observe(log, { subtree: true, childList: true, characterData: true, attributes: true });
      return texts;
    });
    await stream(panel, ' more');
    assert.deepEqual(await changed.jsonValue(), ['Three more']);
  });

  it("pages back through 5,000 messages with a bounded DOM, holding the reader's place", async () => {
    const panel = await open({ log: chatter(5000) });
    const rows = panel.log.locator('.row');
    assert.equal(await rows.count(), 100);
    for (const first of [4900, 4600, 4300]) {
      const row = panel.log.getByText(`Question ${first}`, { exact: true });
      const before = await row.evaluate((element) => {
        element.closest('[role=log]')!.scrollTop = 0;
        return element.getBoundingClientRect().top;
      });
      await panel.log.getByText(`Question ${first - 300}`).waitFor({ state: 'attached' });
      const moved = (await row.boundingBox())!.y - before;
      assert.ok(Math.abs(moved) <= 2, `The row moved by ${moved} pixels.`);
      assert.ok((await rows.count()) <= 600);
    }
    await panel.append(user('Newest'));
    await panel.button('Jump to Latest').click();
    await panel.log.getByText('Newest').waitFor();
    await stream(panel, 'More.');
    assert.equal(await rows.count(), 101);
    assert.equal(await toEnd(panel), 0);
  });

  it("reads on from far back to the end, holding the reader's place", async () => {
    const panel = await open({ log: chatter(2000) });
    const question = (n: number) => panel.log.getByText(`Question ${n}`, { exact: true });
    for (const first of [1600, 1300, 1000, 700]) {
      await panel.log.evaluate((view) => (view.scrollTop = 0));
      await question(first).waitFor({ state: 'attached' });
    }
    for (const last of [1298, 1598, 1898]) {
      await panel.button('Show Later').waitFor({ state: 'attached' });
      const before = await question(last).evaluate((element) => {
        element.closest('[role=log]')!.scrollTop = 1e9;
        return element.getBoundingClientRect().top;
      });
      await question(last + 2).waitFor({ state: 'attached' });
      const moved = (await question(last).boundingBox())!.y - before;
      assert.ok(Math.abs(moved) <= 2, `The row moved by ${moved} pixels.`);
      assert.ok((await panel.log.locator('.row').count()) <= 600);
    }
    assert.equal(await panel.button('Show Later').count(), 0);
    await panel.log.evaluate((view) => (view.scrollTop = 1e9));
    await panel.button('Jump to Latest').waitFor({ state: 'detached' });
    await stream(panel, 'More.');
    assert.equal(await toEnd(panel), 0);
  });

  it('says that a run failed to someone who is reading further up', async () => {
    const panel = await open({ log: chatter(2000) });
    for (const first of [1600, 1300]) {
      await panel.log.evaluate((view) => (view.scrollTop = 0));
      await panel.log.getByText(`Question ${first}`).waitFor({ state: 'attached' });
    }
    const why = panel.button('The run ended early. Show Why');
    await panel.append({ type: 'end', outcome: 'done' });
    assert.equal(await why.count(), 0);
    await panel.append({ type: 'end', outcome: 'error', message: 'The key was refused.' });
    await why.click();
    await panel.log.getByText('The key was refused.').waitFor();
    assert.equal(await why.count(), 0);
  });

  it('links a real citation, marks a false one, and loads nothing', async () => {
    const text =
      'See `我的 笔记.md:3`, missing.ts:9, ![x](https://example.com/x.png) <img src=y> [run](command:x)';
    const panel = await open({ log: [reply(text)] });
    await panel.log.getByRole('link', { name: '笔记' }).press('Enter');
    assert.deepEqual(await panel.posted('open'), [
      { type: 'open', citation: '我的 笔记.md:3', among: ['我的 笔记.md:3'] },
    ]);
    assert.equal(await panel.log.locator('[data-missing]').innerText(), 'missing.ts:9');
    assert.equal(await panel.log.locator('img, a:not([href^=https])').count(), 0);
  });

  it('announces an answer when it is finished, and an approval, once each', async () => {
    const panel = await open({
      log: [user('Old'), reply('Old'), { type: 'end', outcome: 'done' }],
    });
    const heard = () => panel.page.locator('[aria-live=polite] p').allTextContents();
    await stream(panel, 'It **works**.');
    assert.deepEqual(await heard(), []);
    const questions = [
      { id: '1', question: { kind: 'tool' as const, name: 'mcp_a_b', input: '' } },
    ];
    await panel.status({ questions });
    await panel.status({ questions, running: true });
    await panel.append(reply('It **works**.'), { type: 'end', outcome: 'done' });
    assert.deepEqual(await heard(), [
      'Loupe is waiting for your approval. Use the tool mcp_a_b?',
      'It works.',
    ]);
  });

  it('offers Retry on the last run only, and Undo or Redo on any run that edited', async () => {
    const effects = { edited: ['a.ts'], changedByCommands: [] };
    const panel = await open({
      log: [
        { type: 'run', id: 'r' },
        { type: 'end', outcome: 'max_steps', effects, usage: { input: 10, output: 2 } },
        { type: 'run', id: 's' },
        { type: 'end', outcome: 'error', fix: 'setKey' },
      ],
      status: { runs: { r: APPLIED } },
    });
    assert.deepEqual(await panel.log.locator('button:not(.path)').allInnerTexts(), [
      'Undo',
      'Set API Key',
      'Retry',
    ]);
    assert.match(await panel.log.innerText(), /No command was run[^]*12 tokens/);
    const undone = { ...APPLIED, state: 'undone' as const, canUndo: false, canRedo: true };
    await panel.status({ runs: { r: undone } });
    assert.doesNotMatch(await panel.log.innerText(), /No command was run/);
    await panel.button('Redo').click();
    assert.deepEqual(await panel.posted('redo'), [{ type: 'redo', run: 'r' }]);
    await panel.status({ runs: { r: { ...APPLIED, state: 'expired', canUndo: false } } });
    await panel.log.getByText('Too old to undo').waitFor();
    assert.equal(await panel.button('Undo').count(), 0);
  });
});
