import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { Git } from '../../src/git/git';
import { useProjects } from '../support/editing';
import { toolContext } from '../support/fake-editor';

const COMMIT = 'git -c user.name=T -c user.email=t@example.com commit -qm Change --allow-empty';

(process.platform === 'win32' ? describe.skip : describe)('What Undo covers', function () {
  this.timeout(60_000);
  const project = useProjects();
  type Project = ReturnType<typeof project>;
  const openGit = () =>
    new Git({ PATH: process.env.PATH, HOME: '/nonexistent', GIT_CONFIG_NOSYSTEM: '1' });
  const fill = (...names: string[]) => Object.fromEntries(names.map((name) => [name, name]));
  const cautions = (p: Project, ...named: string[]) =>
    p.context.workspace(toolContext()).describeCoverage(named.map(p.path));
  const uncovered = async (p: Project, line: string) => (await p.command(line)).uncovered;
  /** Agrees to whatever Undo asks. */
  const undo = (p: Project) => p.undo(p.run, true);

  it('includes tracked files that an ignore file names, from when they are added', async () => {
    const tracked = ['a.log', 'dist/keep', 'node_modules/p/patched', 'hidden'];
    const p = project(
      { ...fill(...tracked, 'dist/.env'), '.gitignore': '*.log\ndist', '.ignore': 'hidden' },
      { git: openGit() },
    );
    await setTimeout(50);
    await p.command('git init -q');
    await p.command(`git add -f dist/.env ${tracked.join(' ')}`);
    const before = p.tree();
    p.run = 'run-2';
    assert.deepEqual(await cautions(p, ...tracked), []);
    assert.deepEqual(await uncovered(p, `rm ${tracked.join(' ')}`), []);
    assert.equal((await p.undo('run-2')).isBlocked, false);
    assert.deepEqual(p.tree(), before);
    assert.deepEqual(await uncovered(p, 'rm dist/.env'), ['dist/.env']);
  });

  it('is never a new repository, which is named', async () => {
    const p = project(fill('origin/f'), { git: openGit() });
    const init = `cd origin; git init -q; git add f; ${COMMIT}`;
    assert.deepEqual(await uncovered(p, init), ['origin/.git']);
    p.run = 'run-2';
    assert.deepEqual(await uncovered(p, 'git clone -q origin copy'), ['copy/.git']);
    assert.equal((await p.undo('run-2')).isBlocked, true);
    assert.deepEqual(await uncovered(p, 'git init -q'), ['.git']);
  });

  it("is not a nested repository's HEAD, branch or index, which are named", async () => {
    const p = project(fill('sub/f'), { git: openGit() });
    await p.command(`cd sub; git init -q; git add f; ${COMMIT}`);
    for (const line of [COMMIT, 'git checkout -qb other', 'echo >>f; git add f'])
      assert.deepEqual(await uncovered(p, `cd sub; ${line}`), ['sub/.git'], line);
    assert.deepEqual(await uncovered(p, 'cd sub; touch -t 200101010000 f; git status'), []);
  });

  describe('in ignored folders', () => {
    const site = '.venv/lib/python3.12/site-packages';
    const files = {
      ...fill('data/a', 'data/raw/b', 'data/raw/__pycache__/c', 'dist/1.js', 'dist/main.js'),
      ...fill('coverage/a', '.coverage', 'node_modules/.package-lock.json', 'node_modules/p/a'),
      ...fill('out/.gitkeep', 'out/1.js', 'out/main.js', `${site}/p/a.py`, 'app/a'),
      '.gitignore': 'data\ndist\ncoverage\n.coverage\n*.log\nout/*\n!.gitkeep',
    };
    const cases: Record<string, string[]> = {
      'rm -r data/*': ['data'],
      'rm data/raw/b; touch data/raw/new': ['data'],
      'rm dist/*': ['dist'],
      'rm out/*': ['out/1.js', 'out/main.js'],
      'mkdir -p app/node_modules/p': ['app/node_modules'],
      'mkdir node_modules/q': ['node_modules'],
      'echo upgraded >node_modules/.package-lock.json': ['node_modules'],
      [`mkdir ${site}/q`]: ['.venv'],
      'rm -r dist; mkdir dist; touch dist/2.js dist/main.js': [],
      'rm out/*; touch out/2.js out/main.js': [],
      'rm -r coverage data/raw/__pycache__; echo >.coverage; touch new.log data/new': [],
      [`mkdir app/__pycache__ ${site}/__pycache__ node_modules/.cache node_modules/.vite`]: [],
    };
    for (const [line, named] of Object.entries(cases)) {
      it(`is nothing, and \`${line}\` names ${named.join(' and ') || 'nothing'}`, async () => {
        const p = project(files);
        assert.deepEqual(await uncovered(p, line), named);
        assert.deepEqual(await uncovered(p, 'true'), []);
      });
    }
  });

  describe('near the limits', () => {
    const limits = { files: 4, bytes: 2 ** 20 };

    it('counts neither folders nor ignored files', async () => {
      const names = ['a/b/c/d', 'e/f/g', 'h', '1.log', '2.log'];
      const p = project({ ...fill(...names), '.gitignore': '*.log' }, { limits });
      assert.deepEqual(await cautions(p), []);
      assert.equal((await p.command('rm -r a')).unknown, undefined);
    });

    it('is announced anew when the folder has grown or shrunk', async () => {
      const p = project(fill('a', 'b', 'c/d'), { limits });
      await p.command('true');
      for (const name of ['c/e', 'c/f']) p.put(name, name);
      assert.match((await cautions(p)).join(), /only the files that this names.*over 4 files/);
      await p.command('true');
      assert.equal((await cautions(p)).length, 1);
      fs.rmSync(p.path('a'));
      assert.deepEqual(await cautions(p), []);
    });

    it('is what the command names, if they are past', async () => {
      const p = project(fill('a', 'b', 'small/c', ...[...'12345'].map((n) => `big/${n}`)), {
        limits,
      });
      const before = p.tree();
      const named = ['a', 'small', 'big/1', 'new'].map(p.path);
      assert.equal((await p.command('rm -r small big/1; mv a new', named)).unknown, true);
      await undo(p);
      assert.deepEqual(p.tree(), before);

      p.run = 'run-2';
      const { uncovered } = await p.command('rm a b big/2', ['a', 'big'].map(p.path));
      assert.deepEqual(uncovered, ['b', 'big/2']);
      await undo(p);
      assert.equal(p.text('a'), 'a');
    });

    it('never takes what it left out for new, when the command makes room', async () => {
      const p = project(fill('a', 'b', 'c', 'd', 'e/f'), { limits });
      const before = p.tree();
      await p.command('rm a b', ['a', 'b'].map(p.path));
      await undo(p);
      assert.deepEqual(p.tree(), before);
    });

    it('is all that was there before a command that crosses them', async () => {
      const p = project(fill('a', 'b', 'c/d'), { limits });
      const line = 'rm a; echo >>c/d; mkdir many; cd many; touch 1 2 3 4';
      assert.deepEqual(await uncovered(p, line), ['many']);
      await undo(p);
      assert.deepEqual(['a', 'c/d', 'many/1'].map(p.text), ['a', 'c/d', '']);
    });
  });
});
