import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { isFromUser } from '../../src/memory/news';
import { editing, running, startApp, writing } from '../support/app';
import { readTree } from '../support/editing';
import { listNews, listNotices } from '../support/transcript';
import { describeOnPosix } from '../tools/shell/support';

describeOnPosix('Taking back several runs', () => {
  let rig, p, review, conversation, runs, trees;
  const tree = () => readTree(p.folder);
  const states = () => runs.map((run) => review.status.getRun(run).state);
  const indexOf = (n: number) =>
    conversation.log.entries.flatMap((it, at) =>
      it.type === 'message' && isFromUser(it.message) ? at : [],
    )[n];

  beforeEach(async () => {
    rig = await startApp();
    p = rig.open({ a: '1\n-\nend\n' });
    [review, conversation] = [p.project.review, p.start()];
    [runs, trees] = [[], [tree()]];
    for (const calls of [
      [editing('a', '1', '2')],
      [editing('a', 'end', 'added\nend'), writing('d/new', 'x\n')],
      [editing('a', 'added\n', ''), running('mv d e')],
    ]) {
      runs.push(await p.run(conversation, ...calls));
      trees.push(tree());
    }
  });
  afterEach(() => rig.close());

  it('offers to undo the later run that builds on one, and redoes both in one step', async () => {
    await review.reverse('undo', { run: runs[1] });
    const { id, needed } = review.summarize().blocked;
    assert.deepEqual([needed, tree()], [{ runs: 1, paths: ['a', 'd/new', 'e/new'] }, trees[3]]);
    await review.agree(id, { withNeeded: true });
    assert.deepEqual([tree(), states()], [trees[1], ['applied', 'undone', 'undone']]);
    assert.match(listNotices(conversation).at(-1), /^Undid 2 runs\./);
    await review.reverse('redo');
    assert.deepEqual([tree(), states()], [trees[3], ['applied', 'applied', 'applied']]);
  });

  it('never has an undone run’s work come back, in whatever order', async () => {
    await review.reverse('undo', { run: runs[1] });
    await review.agree(review.blocked.id);
    await review.reverse('undo', { run: runs[2] });
    assert.deepEqual([tree(), states()], [trees[2], ['applied', 'applied', 'undone']]);
    await review.reverse('undo', { run: runs[1] });
    await review.reverse('redo', { run: runs[2] });
    assert.deepEqual([tree(), review.summarize().blocked.needed.runs], [trees[1], 1]);
  });

  it('undoes an earlier run alone where the later ones do not need it', async () => {
    await review.reverse('undo', { run: runs[0] });
    assert.deepEqual([p.text('a'), states()], ['1\n-\nend\n', ['undone', 'applied', 'applied']]);
  });

  it('goes back to a message, and returns with one Redo, also after a restart', async () => {
    const { next: fork } = await review.goBack(conversation, indexOf(1));
    assert.deepEqual(tree(), trees[1]);
    assert.equal(p.project.conversations.getDraftFile(fork).read().text, 'Task 2.');
    await p.restart();
    review = p.project.review;
    const { next } = await review.reverse('redo', { from: p.start(fork.log.id) });
    assert.deepEqual([tree(), next.log.id], [trees[3], conversation.log.id]);
    p.project.conversations.closeAllBut(next);
    assert.ok(!existsSync(fork.log.folder));
  });

  it('goes on from there with a model that knows of no later run', async () => {
    const { next: fork } = await review.goBack(conversation, indexOf(1));
    await p.run(fork);
    assert.deepEqual([listNews(fork), listNews(conversation).length], [[], 1]);
    assert.doesNotMatch(JSON.stringify(rig.server.requests.at(-1).body), /Task [23]/);
  });

  it('asks before it goes back over the user’s work, and tells the model what stays', async () => {
    p.put('e/new', 'mine\n');
    assert.equal((await review.goBack(conversation, indexOf(0))).next, undefined);
    assert.equal(p.text('a'), '2\n-\nend\n');
    const { next: fork } = await review.agree(review.blocked.id);
    assert.deepEqual([p.text('a'), p.text('d/new')], ['1\n-\nend\n', 'mine\n']);
    await p.run(fork);
    assert.match(listNews(fork).join(), /was not undone.*d\/new/);
  });

  it('tells a fork’s model of an Undo that came after the fork’s last message', async () => {
    await review.reverse('undo', { run: runs[0] });
    const { next: fork } = await review.goBack(conversation, indexOf(1));
    await p.run(fork);
    assert.match(listNews(fork).join(), /have been undone in: a$/);
  });

  it('does not call a file left as it is when some of the runs were undone in it', async () => {
    p.put('a', 'mine\n-\nend\n');
    await p.run(conversation, editing('a', 'end', 'END'));
    await review.goBack(conversation, indexOf(0));
    await review.agree(review.blocked.id);
    assert.equal(p.text('a'), 'mine\n-\nend\n');
    assert.deepEqual(listNotices(conversation)[0].match(/^a: [^.]*/gm), ['a: done only in part']);
  });

  it('offers a fork to take back the runs that it leaves out', async () => {
    const fork = p.project.conversations.fork(conversation, indexOf(1));
    await review.refresh();
    assert.deepEqual(review.summarize(fork).leftOut, { staying: 2, undone: 0, canReturn: false });
    assert.equal((await review.findLatest('undo', fork)).run, runs[2]);
    await review.reverseLeftOut('undo', fork);
    assert.deepEqual(tree(), trees[1]);
    await review.reverseLeftOut('redo', fork);
    await p.run(fork);
    assert.deepEqual([tree(), review.summarize(fork).leftOut], [trees[3], undefined]);
    assert.match(listNews(fork).join(), /was not undone.*: a, d\/new, e\/new$/);
  });
});
