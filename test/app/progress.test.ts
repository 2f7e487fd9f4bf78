import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { running, startApp } from '../support/app';
import { describeOnPosix } from '../tools/shell/support';

describeOnPosix('Progress of review and undo', () => {
  let rig, p, review, shown: string[];

  beforeEach(async () => {
    rig = await startApp();
    p = rig.open({ 'a/1.txt': 'x\n', 'a/2.txt': 'x\n', 'b/3.txt': 'x\n' });
    [review, shown] = [p.project.review, []];
    review.on('progress', () => {
      const { progress } = review.summarize();
      shown.push(progress ? `${progress.task} ${progress.done}/${progress.total}` : 'over');
    });
  });
  afterEach(() => {
    mock.restoreAll();
    return rig.close();
  });

  /** Each look at the clock finds it so much later. */
  function setPace(ms: number) {
    let now = performance.now();
    mock.method(performance, 'now', () => (now += ms));
  }

  async function change() {
    await p.run(p.start(), running('rm a/1.txt; echo y >a/2.txt; mkdir c; echo y >c/4.txt'));
    await review.refresh();
  }

  /** On a busy machine the command is slow, and its files must be agreed to. */
  async function carryOut(work: Promise<unknown>) {
    await work;
    if (review.blocked) await review.agree(review.blocked.id);
  }

  const listWrites = () => shown.splice(0).filter((each) => !/^(review|over)/.test(each));

  it('counts the files of a slow review, and then shows nothing', async () => {
    await change();
    setPace(1_000);
    shown.length = 0;
    await review.refresh();
    assert.deepEqual(shown, ['review 0/3', 'review 1/3', 'review 2/3', 'over']);
    assert.equal(review.summarize().progress, undefined);
  });

  it('counts the files that a slow Undo, Redo or Reject writes, and no folders', async () => {
    await change();
    setPace(1_000);
    for (const task of ['undo', 'redo', 'reject']) {
      await carryOut(task === 'reject' ? review.reject() : review.reverse(task));
      assert.deepEqual(listWrites(), [`${task} 1/3`, `${task} 2/3`, `${task} 3/3`]);
      assert.equal(review.summarize().progress, undefined);
    }
  });

  it('shows nothing of work that is over in a moment', async () => {
    setPace(0);
    await change();
    await carryOut(review.reverse('undo'));
    assert.deepEqual([p.text('a/1.txt'), shown], ['x\n', []]);
  });
});
