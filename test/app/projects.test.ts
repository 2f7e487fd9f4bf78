import assert from 'node:assert/strict';
import { analyzeFolder } from '../../src/app/messages/ready-made';
import { send, sendTyped } from '../../src/app/messages/send';
import { editing, running, startApp } from '../support/app';
import { listNotices, listResults } from '../support/transcript';
import { describeOnPosix, until } from '../tools/shell/support';

describeOnPosix('Projects of the app', () => {
  let rig: Awaited<ReturnType<typeof startApp>>;
  beforeEach(async () => void (rig = await startApp({ edits: 'ask' })));
  afterEach(async () => {
    assert.deepEqual(rig.server.refused, []);
    await rig.close();
  });

  it('run, review and undo a whole task in two folders at once, each its own', async () => {
    const tasks = ['one', 'two'].map((name) => {
      const p = rig.open({ 'a.txt': `${name}\n` });
      const asked: string[] = [];
      const ask = async ({ kind }) => (asked.push(kind), { allow: true as const });
      return { name, p, asked, conversation: p.project.start({ ask }) };
    });
    const runs = await Promise.all(
      tasks.map(({ name, p, conversation }) =>
        p.run(conversation, editing('a.txt', name, `${name}!`), running(`cp a.txt ${name}.txt`)),
      ),
    );
    for (const [at, { name, p, asked, conversation }] of tasks.entries()) {
      await p.project.review.refresh();
      const { changes, runs: shown } = p.project.review.summarize(conversation);
      assert.deepEqual(asked, ['edit', 'command']);
      assert.equal(p.text(`${name}.txt`), `${name}!\n`);
      assert.deepEqual(
        [changes.map(({ path }) => path), Object.keys(shown)],
        [['a.txt', `${name}.txt`], [runs[at]]],
      );
    }

    const [one, two] = tasks;
    await Promise.all([one.p.project.review.reverse('undo'), two.p.project.review.keep()]);
    assert.deepEqual([one.p.text('a.txt'), one.p.text('one.txt')], ['one\n', undefined]);
    assert.match(listNotices(one.conversation).at(-1)!, /^Undid the run\./);
    assert.deepEqual([two.p.text('a.txt'), two.p.project.review.status.pending], ['two!\n', []]);
    await two.p.project.review.reverse('undo');
    assert.deepEqual([two.p.text('a.txt'), two.p.text('two.txt')], ['two\n', undefined]);
  });

  it('keep a grant with its conversation, also when that is closed and opened again', async () => {
    const p = rig.open({ a: '1' });
    let asked = 0;
    const ask = async () => (asked++, { allow: true as const, always: true });
    const first = p.project.start({ ask });
    await p.run(first, editing('a', '1', '2'));
    const second = p.project.start({ ask });
    p.project.conversations.closeAllBut(second);
    const reopened = p.project.start({ id: first.log.id, ask });
    assert.notEqual(reopened, first);
    await p.run(reopened, editing('a', '2', '3'));
    assert.deepEqual([p.text('a'), asked], ['3', 1]);
    await p.run(second, editing('a', '3', '4'));
    assert.equal(asked, 2);
  });

  it('keep a question waiting in its conversation through a switch', async () => {
    const p = rig.open({ a: '1' });
    const [first, second] = [p.project.start(), p.project.start()];
    const ending = p.run(first, editing('a', '1', '2'));
    await until(() => first.questions.waiting.length);
    p.project.conversations.closeAllBut(second);
    const [{ id }] = p.project.conversations.waiting;
    second.questions.answer(id, { allow: false });
    assert.deepEqual([second.questions.waiting, first.questions.waiting.length], [[], 1]);
    first.questions.answer(id, { allow: true });
    await ending;
    assert.equal(p.text('a'), '2');
  });

  it('deny what a host fails to ask', async () => {
    const p = rig.open({ a: '1' });
    const conversation = p.project.start({ ask: () => Promise.reject(new Error('No terminal.')) });
    await p.run(conversation, editing('a', '1', '2'));
    assert.match(listResults(conversation)[0]!, /denied.*No terminal/);
    assert.equal(p.text('a'), '1');
  });

  it('tell a model only of its own conversation’s jobs', async () => {
    const p = rig.open();
    const [first, second] = [p.start(), p.start()];
    await p.run(first, running('sleep 60', { background: true }));
    const unknown = ['run_command', { job: 'j0' }] as [string, object];
    await Promise.all([p.run(first, unknown), p.run(second, unknown)]);
    assert.match(listResults(first).at(-1)!, /Running: j\w+ \(sleep 60\)/);
    assert.doesNotMatch(listResults(second).at(-1)!, /Running/);
    assert.deepEqual(
      p.project.shell.jobs().map((job) => job.conversation),
      [first.log.id],
    );
  });

  it('attach a typed mention, and store nothing of a message that is too long', async () => {
    const p = rig.open({ 'a b/c.txt': 'inside', 'd.txt': 'content of d' });
    const conversation = p.start();
    await assert.rejects(send(p.project, conversation, { text: 'x'.repeat(1e6 + 1) }), /can hold/);
    assert.deepEqual(conversation.log.entries, []);
    const draft = { text: 'Explain @d.txt.', attachments: [] };
    await (await sendTyped(p.project, conversation, draft))!.ending;
    assert.match(rig.server.requests[0]!.messages[0]!.text, /content of d[^]*Explain @d\.txt/);
  });

  it('analyze a folder in a read-only conversation', async () => {
    const { project } = rig.open({ 'main.ts': 'export function start() {}' });
    const folder = await project.files().reader.resolve('.');
    const signal = new AbortController().signal;
    const { conversation, ending } = await analyzeFolder(project, folder, { signal });
    assert.deepEqual([(await ending).outcome, conversation.state.mode], ['done', 'ask']);
    assert.match(rig.server.requests[0]!.messages[0]!.text, /main\.ts[^]*start/);
  });
});
