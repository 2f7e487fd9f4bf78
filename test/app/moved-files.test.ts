import assert from 'node:assert/strict';
import { editing, running, startApp, writing, type Call } from '../support/app';
import { describeOnPosix } from '../tools/shell/support';

const moving = (from: string, to: string): Call => ['move_file', { from, to }];

describeOnPosix('Taking back a move that is mixed with other changes', () => {
  const [A, B] = ['one\n-\ntwo\n', 'only copy\n'];
  let rig, p, review, conversation;
  beforeEach(async () => {
    rig = await startApp();
    p = rig.open({ a: A, b: B });
    [review, conversation] = [p.project.review, p.start()];
  });
  afterEach(() => rig.close());

  const texts = () => ['a', 'b', 'c'].map(p.text);

  it('shows a file that one command edits and renames as moved', async () => {
    await p.run(conversation, running('echo more >>a; mv a c'));
    await review.reject(await review.select('c'));
    assert.deepEqual(texts(), [A, B, undefined]);
  });

  it('takes no new file for the deleted one whose inode it got', async () => {
    await p.run(conversation, running('sleep 0.05; rm a; echo new >c'));
    await review.refresh();
    const shown = review.summarize().changes.map(({ path, movedFrom }) => movedFrom ?? path);
    assert.deepEqual([shown.length, shown.includes('c')], [2, true]);
  });

  it('leaves nothing to review of what the user wrote in a file whose move they reject', async () => {
    await p.run(conversation, moving('a', 'c'));
    p.put('c', `${A}mine\n`);
    await review.reject();
    assert.deepEqual([p.text('a'), review.summarize().changes], [`${A}mine\n`, []]);
  });

  it('gives back what the user wrote in a moved file that the agent then deleted', async () => {
    await p.run(conversation, moving('a', 'c'));
    p.put('c', `${A}mine\n`);
    await p.run(conversation, ['delete_file', { path: 'c' }]);
    await review.reject();
    assert.deepEqual(texts(), [A, B, `${A}mine\n`]);
  });

  it('keeps what the user typed in a new file that the agent then moved', async () => {
    await p.run(conversation, writing('new', 'first\n'));
    p.put('new', 'first, and mine\n');
    await p.run(conversation, moving('new', 'c'));
    const { obstacles } = await review.reject();
    assert.deepEqual([p.text('c'), obstacles.length], ['first, and mine\n', 1]);
  });

  it('puts a file that was moved over another back when that one is rejected', async () => {
    await p.run(conversation, running('sleep 0.05; mv b a'));
    await review.reject(await review.select('a'));
    assert.deepEqual([texts(), review.summarize().changes], [[A, B, undefined], []]);
  });

  it('does not delete a file that was moved aside once its replacement is kept', async () => {
    await p.run(conversation, running('sleep 0.05; mv b c; echo new >b'));
    await review.keep(await review.select('b'));
    await review.reject();
    assert.deepEqual(texts(), [A, 'new\n', B]);
  });

  it('does not take a file out of the one it was moved over once its deletion is kept', async () => {
    await p.run(conversation, running('sleep 0.05; mv b a'));
    await review.keep(await review.select('b'));
    const { obstacles } = await review.reject();
    assert.deepEqual([texts(), obstacles.length], [[B, undefined, undefined], 1]);
  });

  for (const [how, calls] of Object.entries({
    tools: [moving('b', 'c'), writing('b', 'new\n')],
    'a command': [running('mv b c; echo new >b')],
  })) {
    it(`keeps a file that ${how} moved aside while its old name cannot be given back`, async () => {
      await p.run(conversation, editing('a', 'one', 'ONE'), ...calls);
      p.put('b', 'mine\n');
      await review.reverse('undo');
      await review.agree(review.blocked.id);
      assert.deepEqual(texts(), [A, 'mine\n', B]);
      await review.reject();
      assert.deepEqual(texts(), [A, 'mine\n', B]);
    });
  }

  it('asks about a moved file together with the doubtful one that has its old name', async () => {
    await p.run(conversation, moving('b', 'd'));
    p.isTerminalBusy = true;
    await p.run(conversation, running('echo new >b'));
    await p.run(conversation, moving('d', 'c'));
    await review.reject();
    assert.deepEqual(texts(), [A, 'new\n', B]);
    await review.agree(review.blocked.id);
    assert.deepEqual(texts(), [A, B, undefined]);
  });

  it('does not redo half of a rejected move', async () => {
    await p.run(conversation, running('rm a; echo >c'), moving('b', 'a'));
    await review.reject();
    p.put('a', 'mine\n');
    await review.reverse('redo');
    await review.agree(review.blocked.id);
    assert.deepEqual(texts(), ['mine\n', B, '\n']);
  });

  it('does not redo a move of a file that a later run has moved elsewhere', async () => {
    const run = await p.run(conversation, moving('a', 'c'));
    await review.reverse('undo');
    await p.run(conversation, moving('a', 'd'));
    const { isBlocked } = await review.reverse('redo', { run });
    assert.deepEqual(
      [isBlocked, review.blocked.plan.needed, p.text('c')],
      [true, undefined, undefined],
    );
  });
});
