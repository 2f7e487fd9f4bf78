import assert from 'node:assert/strict';
import { editing, running, startApp, writing } from '../support/app';
import { gitIn } from '../support/git';
import { listNotices } from '../support/transcript';
import { describeOnPosix } from '../tools/shell/support';

describeOnPosix('Review and undo in a repository', () => {
  const TEXT = 'one\n-\n-\n-\ntwo\n';
  let rig, p, review, conversation, git;
  beforeEach(async () => {
    rig = await startApp();
    p = rig.open({ a: TEXT, b: 'b\n' });
    [review, conversation] = [p.project.review, p.start()];
    git = gitIn(p.folder, rig.host.storage);
    git('init');
    commit();
  });
  afterEach(() => rig.close());

  const commit = () => [git('add', '-A'), git('commit', '-m', 'Change')];
  const pending = async () => (
    await review.refresh(),
    review.summarize().changes.map(({ path }) => path)
  );
  const warnings = async () => (
    await review.reverse('undo'),
    review.summarize().blocked?.warnings.join('\n')
  );
  const agree = () => review.agree(review.blocked.id);
  function branchWith(files: Record<string, string>) {
    git('switch', '-c', 'other');
    for (const [name, text] of Object.entries(files)) p.put(name, text);
    commit();
    git('switch', 'main');
  }

  it('ends the review of what a commit holds, a new folder and a move too', async () => {
    await p.run(conversation, editing('a', 'one', 'ONE'), writing('d/new', 'x'), running('mv b c'));
    commit();
    assert.deepEqual(await pending(), []);
    await p.run(conversation, editing('a', 'ONE', 'worse'));
    await review.reject();
    assert.equal(git('status', '--short'), '');
  });

  it('leaves under review the hunk that the commit lacks, beside the user’s own line', async () => {
    p.put('a', `${TEXT}mine\n`);
    await p.run(conversation, editing('a', 'one', 'ONE'));
    git('add', 'a');
    await p.run(conversation, editing('a', 'two', 'TWO'), editing('a', 'ONE', 'THIRD'));
    git('commit', '-m', 'The first version');
    p.put('a', `${p.text('a')}more\n`);
    await review.reject();
    assert.equal(p.text('a'), 'ONE\n-\n-\n-\ntwo\nmine\nmore\n');
  });

  it('reviews on through a commit of something else, a stash and a switch', async () => {
    branchWith({ a: `other\n${TEXT}` });
    await p.run(conversation, editing('a', 'two', 'TWO'));
    p.put('b', 'mine\n');
    git('commit', '-m', 'Mine', 'b');
    assert.deepEqual(await pending(), ['a']);
    git('stash');
    git('switch', 'other');
    assert.deepEqual(await pending(), []);
    git('stash', 'pop');
    await review.reject();
    assert.equal(p.text('a'), `other\n${TEXT}`);
  });

  it('counts what a switch or a merge brings as nobody’s, and says that it stays', async () => {
    branchWith({ b: 'theirs\n', 'new/c': 'c\n' });
    await p.run(conversation, editing('a', 'one', 'ONE'), running('git switch other'));
    assert.deepEqual(await pending(), ['a']);
    assert.match(
      await warnings(),
      /^Git switched from main to other.*“git switch main” goes back\.$/,
    );
    await agree();
    assert.equal(git('status', '--short'), '');

    git('switch', 'main');
    await p.run(conversation, running('git merge other'));
    assert.deepEqual(await pending(), []);
    assert.match(await warnings(), /^HEAD moved on from \w{8} /);
  });

  it('does not lay one branch’s file over that which a switch brought in its place', async () => {
    branchWith({ b: 'theirs\n' });
    await p.run(conversation, running('rm b; echo >c'), running('git switch other'));
    await warnings();
    await agree();
    assert.equal(p.text('b'), 'theirs\n');
  });

  it('says what is staged under the name that a later run gave the file', async () => {
    await p.run(conversation, editing('a', 'one', 'ONE'));
    await p.run(conversation, running('mv a c'));
    git('add', 'c');
    await warnings();
    await agree();
    assert.match(await warnings(), /^Changes to c stay staged/);
  });

  for (const [command, stays] of [
    ['git add a', /^Changes to a stay staged/],
    ['git mv a c', /^Changes to (a, c|c, a) stay staged/],
    ['git commit -qam Change', /HEAD moved.*\nChanges to a are committed/],
    ['git switch -c feature', /^Git switched from main to feature/],
    ['git rm -q --cached b', /^What is staged for b changed/],
  ] as const) {
    it(`asks after a run’s ${command}, and then claims no whole undo`, async () => {
      const run = await p.run(conversation, running(`echo more >>a; ${command}`));
      const before = git('status', '--short');
      assert.match(await warnings(), stays);
      assert.equal(git('status', '--short'), before);
      await agree();
      const { state, remains } = review.summarize(conversation).runs[run];
      assert.deepEqual([p.text('a'), state], [TEXT, 'partly undone']);
      assert.match(remains.join('\n'), stays);
      assert.match(listNotices(conversation)[0], /^Some of the run was not undone/);
    });
  }

  it('says what the user has staged or committed since, until they take that back', async () => {
    await p.run(conversation, editing('a', 'one', 'ONE'));
    git('add', 'a');
    assert.match(await warnings(), /stay staged/);
    git('commit', '-m', 'Change');
    assert.match(await warnings(), /^Changes to a are committed/);
    git('reset', 'HEAD~');
    assert.deepEqual([await warnings(), p.text('a')], [undefined, TEXT]);
  });

  for (const [command, paths] of [
    ['git stash -uq', undefined],
    ['git stash pop', ['b', 'mine']],
    ['git merge --autostash other', ['a']],
    ['git commit -qam Mine; git merge conflicting', ['a', 'b']],
  ] as const) {
    it(`takes nobody’s uncommitted work unnamed after ${command}`, async () => {
      branchWith({ a: `${TEXT}theirs\n` });
      git('switch', '-c', 'conflicting', 'other');
      p.put('b', 'theirs\n');
      commit();
      git('switch', 'main');
      p.put(command.includes('autostash') ? 'a' : 'b', `mine\n${TEXT}`);
      p.put('mine', 'mine\n');
      if (command.endsWith('pop')) git('stash', '-u');
      await p.run(conversation, running(command));
      await review.reverse('undo');
      assert.deepEqual(
        review.summarize().blocked?.doubtful.map(({ path }) => path),
        paths,
      );
      assert.equal(p.text('mine'), 'mine\n');
    });
  }

  for (const command of ['git add a; echo more >>a', 'chmod +x b; git add b']) {
    it(`says that the index changed after ${command}`, async () => {
      p.put('a', `mine\n${TEXT}`);
      await p.run(conversation, running(command));
      assert.match(await warnings(), /^What is staged for [ab] changed/);
    });
  }

  it('never writes what a filter stored, and ends the review of such a file at a commit', async () => {
    git('config', 'filter.x.clean', 'base64');
    p.put('.gitattributes', 'b filter=x');
    await p.run(conversation, editing('b', 'b', 'B'));
    commit();
    await review.reject();
    assert.deepEqual([p.text('b'), await pending()], ['B\n', []]);
  });

  it('works without git, and asks once it cannot tell what the repository holds', async () => {
    rig.host.env.PATH = rig.host.storage;
    await p.run(conversation, editing('a', 'one', 'ONE'));
    assert.deepEqual([await warnings(), p.text('a')], [undefined, TEXT]);
    await review.reverse('redo');
    git('add', 'a');
    assert.match(await warnings(), /^Git could not be asked/);
  });

  it('undoes at once after a look at git, and on a new branch', async () => {
    await p.run(conversation, editing('a', 'one', 'ONE'), running('touch b; git status'));
    git('checkout', '-b', 'feature');
    assert.deepEqual([await warnings(), git('status', '--short')], [undefined, '']);
  });

  it('brings back uncommitted work that the run threw away', async () => {
    branchWith({ b: 'theirs\n' });
    for (const command of ['git checkout -- b', 'git reset --hard other']) {
      p.put('b', 'mine\n');
      await p.run(conversation, running(command));
      if (await warnings()) await agree();
      assert.equal(p.text('b'), 'mine\n', command);
    }
  });

  it('sees changes return from a stash with the user’s line among them', async () => {
    const run = await p.run(conversation, editing('b', 'b', 'x\ny'));
    p.put('b', 'x\nmine\ny\n');
    git('stash');
    await review.reverse('undo');
    git('stash', 'pop');
    await review.reject();
    assert.match(p.text('b'), /mine/);
    assert.equal(review.summarize(conversation).runs[run].state, 'applied');
  });

  it('counts a run as applied again when its changes return from a stash', async () => {
    const run = await p.run(conversation, editing('a', 'one', 'ONE'));
    git('stash');
    await review.reverse('undo');
    git('stash', 'pop');
    assert.deepEqual(
      [await pending(), review.summarize(conversation).runs[run].state],
      [['a'], 'applied'],
    );
  });
});
