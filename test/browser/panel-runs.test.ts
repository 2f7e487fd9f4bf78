import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { dirname, join } from 'node:path';
import which from 'which';
import { readPageBefore } from '../../src/app/panel/pages';
import { buildStatus } from '../../src/app/panel/status';
import { LOG_FILE } from '../../src/conversation/log/log-format';
import { reading, running, startApp, writing } from '../support/app';
import { gitIn } from '../support/git';
import { usePanel } from '../support/panel-page';
import { listNotices } from '../support/transcript';
import { until } from '../tools/shell/support';

const describeWithBubblewrap = which.sync('bwrap', { nothrow: true }) ? describe : describe.skip;

describe('Real runs in the panel, without an editor', () => {
  const open = usePanel();
  let rig, p, conversation, panel;
  beforeEach(async () => {
    rig = await startApp();
    rig.host.user.profiles = [rig.server.profile()];
    p = rig.open({
      '.gitignore': '.env\n',
      '.env': 'DB_PASSWORD=tr0ub4dor-3\n',
      'long.txt': 'A line of the ledger, with nothing much in it.\n'.repeat(300),
      'total.txt': '2\n',
      'test.sh': 'grep -qx 2 total.txt && echo "1 passing" || { echo "1 failing"; exit 3; }\n',
    });
    conversation = p.start();
    panel = await open();
  });
  afterEach(async () => {
    await rig.close();
    assert.deepEqual(rig.server.refused, []);
  });

  /** Gives the page what a host gives it on opening the conversation. */
  async function show(shown = conversation) {
    const { id, entries } = shown.log;
    await p.project.review.refresh();
    await panel.tell(
      { type: 'show', conversation: id, ...readPageBefore(entries, entries.length) },
      { type: 'status', status: buildStatus(p.project, shown) },
    );
  }
  const sees = (text) => panel.log.getByText(text).last().waitFor();
  const row = (text) => panel.log.locator('summary', { hasText: text }).last();
  /** Gives the message that the button posts. */
  async function press(name, type) {
    const { length } = await panel.posted(type);
    await panel.button(name).last().click();
    await until(async () => (await panel.posted(type)).length > length);
    return (await panel.posted(type)).at(-1);
  }

  it('keep the review in a fork and its original, and offer Undo on a run longer than a page', async () => {
    const calls = Array.from({ length: 210 }, (_, offset) => ({
      name: 'read_file',
      input: { path: 'new.txt', offset: offset + 1, limit: 1 },
    }));
    await p.say(conversation, 'Write at length', writing('new.txt', 'A\n'.repeat(210)), { calls });
    await show();
    const { index } = await press('Fork from Here', 'fork');
    const fork = p.project.conversations.fork(conversation, index);
    assert.equal(fork.state.title, 'Fork: Write at length');
    for (const shown of [fork, conversation]) {
      await show(shown);
      await panel.page.getByText('1 file changed').waitFor();
    }
    const { run } = await press('Undo', 'undo');
    await p.project.review.reverse('undo', { run, from: conversation });
    assert.match(listNotices(conversation).join(), /new\.txt: deleted\./);
  });

  it('nest the rows of a subagent, also after a restart', async () => {
    const { messages } = await p.say(
      conversation,
      'What is dearest?',
      ['delegate', { agent: 'file_reader', task: 'Find the prices.' }],
      reading('total.txt'),
      { text: 'Green is three.' },
    );
    assert.equal(messages.at(-1).results[0].text, 'Green is three.');
    await p.restart();
    await show(p.start(conversation.log.id));
    await row(/File reader\s*Find the prices/).click();
    await row(/Read\s*total.txt/).waitFor();
    await sees('Green is three.');
  });

  it('keep their list of tasks through a restart', async () => {
    const tasks = [
      { text: 'Add discount.js', status: 'done' },
      { text: 'Run the test', status: 'doing' },
    ];
    await p.say(conversation, 'Add a discount', ['update_tasks', { tasks }]);
    await p.restart();
    await show(p.start(conversation.log.id));
    const list = panel.page.getByRole('list', { name: 'Tasks' });
    await list.getByRole('img', { name: 'In progress' }).waitFor();
  });

  it('are asked again on Retry after a crash in the middle of a reply', async () => {
    await p.say(conversation, 'First question');
    let isReplying = false;
    conversation.on('update', ({ live }) => (isReplying ||= live?.type === 'text'));
    const saying = p.say(conversation, 'Second question', { text: 'Half an ans', hang: true });
    await until(() => isReplying);
    // A crash leaves the log as it is now, with nobody writing it.
    const { folder } = conversation.log;
    const id = crypto.randomUUID();
    cpSync(join(folder, LOG_FILE), join(dirname(folder), id, LOG_FILE));
    await Promise.all([conversation.stop(), saying]);

    const crashed = p.start(id);
    crashed.refresh();
    await show(crashed);
    await sees('The run was interrupted');
    await press('Retry', 'resume');
    await crashed.resume();
    assert.deepEqual(
      rig.server.requests.at(-1).messages.map(({ text }) => text),
      ['First question', 'Done.', 'Second question'],
    );
  });

  it('are compacted by themselves when they are long, in an 8k window', async () => {
    rig.host.user.profiles = [rig.server.profile('openai-compatible', { contextWindow: 8192 })];
    rig.host.user['context.strategy'] = 'importance';
    const reads = Array.from({ length: 10 }, (_, n) => reading('long.txt', { offset: 1 + 20 * n }));
    const { messages } = await p.say(conversation, 'Read it all, twice.', ...reads);
    assert.match(messages[0].text, /^Read it all, twice\./);
    await show();
    await row('Compacted').click();
    await sees('Strategy: importance');
    await panel.page.getByRole('button', { name: /\d+% full .* of 8.2k tokens/ }).waitFor();
  });

  it('pause a model that repeats itself', async () => {
    await p.say(conversation, 'Go round', ...Array(20).fill(reading('no')));
    await show();
    await sees('Loupe warned the agent');
    await panel.button('Continue').waitFor();
    assert.ok(rig.server.requests.length < 20);
  });

  it('show the cost, and pause at the spending cap', async () => {
    const price = { input: 1, output: 1 };
    rig.host.user.profiles = [rig.server.profile('openai-compatible', { price })];
    await p.say(conversation, 'Spare no expense.', {
      usage: { input: 1000, output: 6_000_000 },
      calls: [{ name: 'list_directory', input: { path: '.' } }],
    });
    await show();
    await sees('$6.00');
    await panel.button('Continue').waitFor();
    assert.equal(rig.server.requests.length, 1);
  });

  it('show that a command timed out', async () => {
    await p.say(conversation, 'Be slow', running('sleep 60', { timeout: 1 }));
    await show();
    await panel.page.getByText(/Timed out · \d/).waitFor();
  });

  describeWithBubblewrap('with a sandbox', () => {
    const ALLOW_ALL = 'Allow sandboxed commands in this conversation';
    beforeEach(() => {
      Object.assign(rig.host.user, { sandbox: undefined, edits: undefined });
      conversation = p.project.start();
    });
    const ticks = () => panel.log.getByRole('img', { name: 'Passed' }).count();
    /** Waits for a card that says `text`, and presses its button. */
    async function approve(text, button) {
      await until(() => conversation.questions.waiting.length);
      await show();
      await panel.page.getByText(text).waitFor();
      const { id, answer } = await press(button, 'answer');
      conversation.questions.answer(id, answer);
      await until(() => conversation.questions.waiting[0]?.id !== id);
    }

    it('say in Ask mode what changed and that the tests fail, without an approval', async () => {
      const git = gitIn(p.folder, rig.host.storage);
      git('init');
      git('add', '.');
      git('commit', '-m', 'First');
      p.put('total.txt', '3\n');
      conversation.choose('ask');
      const request = await p.say(
        conversation,
        'What did I change, and do the tests pass?',
        running('git diff', { access: 'read' }),
        running('sh test.sh 2>&1 | tail', { access: 'read' }),
        running('touch made', { access: 'full' }),
      );
      assert.match(JSON.stringify(request), /\+3[^]*Exit code 3, from[^]*can only read/);
      await show();
      await sees('“sh test.sh 2>&1” failed with exit code 3.');
      assert.equal(await ticks(), 0);
    });

    it('fix a bug with one approval for all sandboxed commands', async () => {
      p.put('total.txt', '3\n');
      conversation.choose('ask');
      await p.say(conversation, 'Is it right?');
      conversation.choose('agent');
      const saying = p.say(
        conversation,
        'Fix it',
        running('echo 2 > total.txt', { access: 'write' }),
        running('sh test.sh', { access: 'write' }),
      );
      await approve('In the sandbox: it can write', ALLOW_ALL);
      await saying;
      await show();
      assert.deepEqual([p.text('total.txt'), await ticks()], ['2\n', 1]);
    });

    it('ask about a job despite that approval, and tell the model of its crash but no secret', async () => {
      const serve = 'cat .env; until [ -e crash ]; do sleep 0.1; done; echo Out of memory; exit 7';
      p.put('serve.sh', serve);
      const saying = p.say(
        conversation,
        'Start it',
        running('true', { access: 'write' }),
        running('sh serve.sh', { background: true }),
      );
      await approve('In the sandbox: it can write', ALLOW_ALL);
      await approve('It keeps running in the background', 'Allow');
      await saying;
      p.put('crash', '');
      await until(() => Object.keys(conversation.state.jobEnds).length);
      const told = JSON.stringify(await p.say(conversation, 'Is it up?'));
      assert.match(told, /has ended\. Exit code 7[^]*Out of memory/);
      assert.ok(told.includes('DB_PASSWORD') && !told.includes('tr0ub4dor'));
    });
  });
});
