import assert from 'node:assert/strict';
import { editing, running, startApp } from '../support/app';
import { listNews, listNotices } from '../support/transcript';
import { describeOnPosix, until } from '../tools/shell/support';

describeOnPosix('Review', () => {
  let rig, p, review, conversation, run;

  beforeEach(async () => {
    rig = await startApp();
    p = rig.open({ 'f.txt': 'x\n' });
    [review, conversation] = [p.project.review, p.start()];
    run = await p.run(conversation, editing('f.txt', 'x', 'y'));
  });
  afterEach(() => rig.close());

  /** Starts a run that waits for an answer. Gives what stops it. */
  async function keepRunning(project) {
    project.conversations.closeAllBut(project.start());
    const waiting = project.start({ id: conversation.log.id });
    const ending = rig.run(project, waiting, [running('true')]);
    await until(() => waiting.questions.waiting.length);
    return () => Promise.all([waiting.stop(), ending]).then(() => waiting);
  }

  it('undoes and redoes the latest run, but not while one is going', async () => {
    const stop = await keepRunning(p.project);
    await review.reverse('undo');
    conversation = await stop();
    assert.deepEqual([listNotices(conversation), rig.host.notices], [[], ['Stop the run first.']]);
    await review.reverse('undo');
    const { changes, runs } = review.summarize(conversation);
    assert.deepEqual([changes, runs[run].state], [[], 'undone']);
    assert.match(listNotices(conversation)[0]!, /^Undid the run\.\nf\.txt: restored\.$/);
    await review.reverse('redo');
    assert.deepEqual(
      [
        p.text('f.txt'),
        review.summarize(conversation).runs[run].state,
        listNews(conversation).length,
      ],
      ['y\n', 'applied', 2],
    );
  });

  it('says once that the latest run is beyond Undo, before it takes the one before', async () => {
    p.put('.env', 'KEY=1');
    await p.run(conversation, running('rm .env'));
    await review.reverse('undo');
    assert.equal(review.summarize().blocked.obstacles[0].path, '.env');
    assert.equal(p.text('f.txt'), 'y\n');
    await review.reverse('undo');
    assert.equal(p.text('f.txt'), 'x\n');
  });

  it('undoes nothing while another window runs the conversation', async () => {
    const stop = await keepRunning(p.openProject());
    await review.reverse('undo');
    assert.deepEqual([p.text('f.txt'), listNews(conversation)], ['y\n', []]);
    assert.match(rig.host.notices[0], /Another window/);
    await stop();
    await review.reject();
    assert.equal(p.text('f.txt'), 'x\n');
  });

  it('says on Reject that another window has kept the changes', async () => {
    await review.refresh();
    await p.openProject().review.keep();
    assert.equal(review.summarize().changes.length, 1);
    await review.reject();
    assert.match(rig.host.notices[0], /^Nothing was rejected/);
    assert.deepEqual([p.text('f.txt'), review.summarize().changes], ['y\n', []]);
  });

  it('undoes and redoes after a restart, past a rejected hunk and the user’s own edit', async () => {
    const stock = 'apples\nbread\ncheese\ndates\neggs\nflour\ngrapes\nhoney\nice\n';
    p.put('stock', stock);
    await p.run(conversation, editing('stock', 'apples', 'APPLES'), editing('stock', 'ice', 'ICE'));
    const selection = await review.select('stock');
    const { hunks } = review.status.pending.find(({ place }) => place.shown === 'stock');
    await review.reject({ ...selection, hunk: hunks[0] });
    const mine = stock.replace('dates', 'dates and figs');
    p.put('stock', p.text('stock').replace('dates', 'dates and figs'));
    await p.restart();
    await p.project.review.reverse('undo');
    assert.equal(p.text('stock'), mine);
    await p.project.review.reverse('redo');
    assert.equal(p.text('stock'), mine.replace('ice', 'ICE'));
  });
});
