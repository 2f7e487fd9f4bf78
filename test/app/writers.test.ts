import assert from 'node:assert/strict';
import { existsSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { editing, running, startApp } from '../support/app';
import { listNotices, listResults } from '../support/transcript';
import { describeOnPosix, until } from '../tools/shell/support';

describeOnPosix('Undo beside other writers', () => {
  let rig, p, review, conversation;
  beforeEach(async () => {
    rig = await startApp();
    p = rig.open({ a: '1\n' });
    [review, conversation] = [p.project.review, p.start()];
  });
  afterEach(() => rig.close());

  const blocked = () => review.summarize().blocked;
  const pending = async () => {
    await review.refresh();
    return review.summarize().changes.map(({ path, doubt }) => [path, doubt].join(' ').trim());
  };

  /** The command writes `a` and `made`, and the user writes `mine` before it ends. */
  async function runBesideUser(seconds = 0, ...more) {
    const wait = `until [ -e mine ]; do sleep 0.05; done; sleep ${seconds}`;
    const ending = p.run(conversation, running(`echo 2 >a; echo >made; ${wait}`), ...more);
    await until(() => existsSync(p.path('made')));
    p.put('mine', 'my work\n');
    return ending;
  }

  it('takes back a quick command at once', async () => {
    await p.run(conversation, running('echo 2 >a'));
    assert.match(listResults(conversation)[0], /Files changed: a$/);
    assert.deepEqual([(await review.reverse('undo')).isBlocked, p.text('a')], [false, '1\n']);
  });

  it('names all that changed in a slow command, and leaves what the user unticks', async () => {
    const run = await runBesideUser(3);
    assert.deepEqual(await pending(), ['a slow', 'made slow', 'mine slow']);
    assert.doesNotMatch(listResults(conversation)[0], /Files changed/);
    await review.reverse('undo');
    assert.deepEqual(
      [blocked().doubtful.map(({ path }) => path), p.text('a')],
      [['a', 'made', 'mine'], '2\n'],
    );
    await review.agree(blocked().id, { except: ['mine'] });
    assert.deepEqual(['a', 'made', 'mine'].map(p.text), ['1\n', undefined, 'my work\n']);
    assert.match(listNotices(conversation)[0], /^Some of the run was not undone\.\nmine: left/);
    assert.equal(review.summarize(conversation).runs[run].state, 'partly undone');
  });

  it('rejects at once what is certain, and the rest only by name, also after a restart', async () => {
    p.put('b', '1\n');
    p.isTerminalBusy = true;
    await runBesideUser(0, editing('b', '1', '2'));
    await p.restart();
    review = p.project.review;
    await review.reject();
    assert.deepEqual(
      [p.text('b'), await pending()],
      ['1\n', ['a terminal', 'made terminal', 'mine terminal']],
    );
    await review.agree('another question');
    assert.equal(p.text('a'), '2\n');
    await review.agree(blocked().id, { except: ['mine'] });
    assert.deepEqual([p.text('a'), await pending()], ['1\n', ['mine terminal']]);
  });

  it('keeps its doubt about a file that the agent then moves, and through Undo and Redo', async () => {
    p.isTerminalBusy = true;
    await runBesideUser(0, ['move_file', { from: 'mine', to: 'moved' }]);
    for (let round = 0; round < 2; round++) {
      assert.ok((await pending()).includes('moved terminal'));
      await review.reverse('undo');
      assert.ok(blocked().doubtful.some(({ path }) => path === 'moved'));
      await review.agree(blocked().id);
      await review.reverse('redo');
    }
    assert.equal(p.text('moved'), 'my work\n');
  });

  it('gives each of two windows that run commands at once its own files', async () => {
    const other = p.openProject();
    const second = other.start({ ask: async () => ({ allow: true }) });
    let output = '';
    second.on('update', ({ live }) => (output += live?.type === 'tool_output' ? live.text : ''));
    const first = p.run(conversation, running('echo >one; sleep 1.5'));
    await until(() => existsSync(p.path('one')));
    const [run] = await Promise.all([first, rig.run(other, second, [running('echo >two')])]);
    assert.match(output, /Waiting for a command of another conversation/);
    await review.reverse('undo', { run });
    assert.deepEqual(['one', 'two'].map(p.text), [undefined, '\n']);
  });

  it('says that a job is not covered, and doubts any window’s command beside it', async () => {
    const run = await p.run(conversation, editing('a', '1', '2'), running('sleep 60 &'));
    const other = p.openProject();
    await rig.run(other, other.start({ ask: async () => ({ allow: true }) }), [running('echo >b')]);
    assert.deepEqual(await pending(), ['a', 'b job']);
    await review.reverse('undo', { run });
    assert.match(blocked().warnings.join(), /background job/);
    await review.agree(blocked().id);
    assert.match(listNotices(conversation)[0], /^Some of the run was not undone\.\n.*job/);
  });

  it('names an ignored file that a command writes by redirection', async () => {
    p.put('.gitignore', 'data\n');
    p.put('data/db', 'rows');
    await p.run(conversation, running(': >data/db; echo 2 >a'));
    await review.reverse('undo');
    assert.deepEqual(
      blocked().obstacles.map(({ path }) => path),
      ['data/db'],
    );
  });

  it('asks before it deletes a file that came from another disk', async () => {
    const outside = join(rig.host.storage, 'thesis');
    writeFileSync(outside, 'only copy');
    utimesSync(outside, 1e9, 1e9);
    await p.run(conversation, running(`cp -p ${outside} . && rm ${outside} && cp -p a copy`));
    await review.reverse('undo');
    assert.deepEqual(blocked().doubtful, [{ path: 'thesis', doubt: 'movedIn' }]);
  });

  for (const [command, path] of [
    ['mv $HOME/a a', 'a'],
    ['rm a; mkdir d; mv $HOME/a d', 'd/a'],
    ['mv OUTSIDE b && sed -i.old s/only/ONLY/ b && rm b.old', 'b'],
  ]) {
    it(`asks before it takes what came in by ${command}`, async () => {
      const outside = join(rig.host.storage, 'a');
      writeFileSync(outside, 'only copy');
      utimesSync(outside, 1e9, 1e9);
      await p.run(conversation, running(command.replace('OUTSIDE', outside)));
      await review.reverse('undo');
      assert.deepEqual(blocked().doubtful, [{ path, doubt: 'movedIn' }]);
    });
  }
});
