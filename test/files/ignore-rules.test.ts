import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { rgPath } from '@vscode/ripgrep';
import { listCovered } from '../../src/changes/observe/scan';
import { Git } from '../../src/git/git';
import { toolContext } from '../support/fake-editor';
import { workspacesFor } from '../support/read-tools';

for (const [engine, program] of Object.entries({ ripgrep: rgPath, 'no ripgrep': undefined })) {
  describe(`Git's ignore rules, with ${engine}`, function () {
    this.timeout(30_000);
    const open = workspacesFor();

    /** A repository in `repo`, and a home folder beside it. Each of `names` holds a hit. */
    function setUp(root: string, names: string[], rules: Record<string, string>) {
      const env: NodeJS.ProcessEnv = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
      const { path, put, reader } = open(
        { ...Object.fromEntries(names.map((name) => [`${root}/${name}`, 'hit'])), ...rules },
        { roots: [root], git: new Git(env), ripgrep: async () => program },
      );
      env.HOME = path('home');
      const git = (line: string, cwd = root) =>
        execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@t', ...line.split(' ')], {
          cwd: path(cwd),
          env,
          encoding: 'utf8',
        });
      git('init -qb main repo', '.');
      const { signal } = toolContext();
      const tidy = (all: string[]) => all.filter((name) => !/(^|\/)\.\w*ignore$/.test(name)).sort();
      async function find(folder = '.') {
        const place = await reader.resolve(folder);
        const [files, hits]: string[][] = [[], []];
        for await (const { shown } of reader.files(place, signal)) files!.push(shown);
        for await (const hit of reader.search([place], { pattern: 'hit', limit: 1e4 }, signal))
          hits!.push(hit.place.shown);
        assert.deepEqual(tidy(hits!), tidy(files!));
        return tidy(files!);
      }
      const covered = async () =>
        tidy((await listCovered(await reader.resolve('.'), reader)).map(([name]) => name));
      const byGit = () => tidy(git('ls-files -zco --exclude-standard').split('\0').slice(0, -1));
      return { path, put, reader, git, find, covered, byGit };
    }

    it("are the user's, the repository's and those of the folders above", async () => {
      const kept = ['keep.log', 'outside', 'sub/top', 'z.ts'];
      const ignored = ['a.swp', 'local', 'a.log', 'top', 'gen/a', 'sub/deep/a', 'sub/b.tmp'];
      const { find, covered, byGit } = setUp('repo/[p]/app', [...kept, ...ignored], {
        '.gitignore': 'outside',
        'home/.config/git/ignore': '*.swp',
        'repo/.git/info/exclude': 'local',
        'repo/.gitignore': '*.log\n/z.ts\n/*/app/top\n**/sub/deep/',
        'repo/[p]/.gitignore': 'app/gen\n*.tmp',
        'repo/[p]/app/.gitignore': '!keep.log',
      });
      assert.deepEqual([byGit(), await find(), await covered()], [kept, kept, kept]);
      assert.deepEqual([await find('sub'), await find('gen')], [['sub/top'], ['gen/a']]);
    });

    it('follow `core.excludesFile` as it changes', async () => {
      const { put, find } = setUp('repo', ['a', 'b'], { 'home/mine': 'a' });
      assert.deepEqual(await find(), ['a', 'b']);
      put('home/.gitconfig', '[core]\nexcludesFile = ~/mine');
      assert.deepEqual(await find(), ['b']);
    });

    it('include `info/exclude` in a linked work tree', async () => {
      const { git, put, find, covered } = setUp('linked', [], { 'repo/.git/info/exclude': 'a' });
      git('commit -qm First --allow-empty', 'repo');
      git('worktree add -q ../linked', 'repo');
      for (const name of 'ab') put(`linked/${name}`, 'hit');
      assert.deepEqual([await find(), await covered()], [['b'], ['b']]);
    });

    it('do not hide a workspace folder that the repository ignores whole', async () => {
      const { find, covered } = setUp('repo/app', ['a', 'b/c', 'node_modules/d'], {
        'repo/.gitignore': '*',
      });
      assert.deepEqual(await find(), ['a', 'b/c']);
      assert.deepEqual(await covered(), ['a', 'b/c']);
    });

    it('never hide a tracked file, unless it is a secret', async () => {
      const tracked = ['a.log', 'dist/sub/keep', 'node_modules/p/patched', 'src/a'];
      const others = ['b.log', 'dist/a', 'dist/sub/b', 'node_modules/p/c', 'node_modules/q/d'];
      const { git, put, path, reader, find, covered } = setUp(
        'repo/app',
        [...tracked, ...others, 'dist/.env', 'gone.log'],
        { 'repo/.gitignore': '*.log\ndist' },
      );
      assert.deepEqual(await find(), ['src/a']);
      git(`add -f dist/.env gone.log ${tracked.join(' ')}`);
      rmSync(path('repo/app/gone.log'));
      assert.deepEqual([await find(), await covered()], [tracked, tracked]);
      const listed = await reader.list(await reader.resolve('.'));
      assert.deepEqual(
        listed.flatMap(({ name, ignored }) => (ignored ? name : [])),
        ['b.log'],
      );
      put('repo/app/.gitignore', 'src');
      assert.deepEqual(await find(), tracked);
      put('repo/app/.ignore', 'dist\nsrc/a');
      assert.deepEqual(await find(), ['a.log', 'node_modules/p/patched']);
      assert.deepEqual(await covered(), tracked);
    });

    it('leave more tracked files to search than one command line holds', async () => {
      const names = Array.from({ length: 600 }, (_, n) => `node_modules/${'x'.repeat(80)}${n}`);
      const { git, find } = setUp('repo', names, {});
      git('add .');
      assert.deepEqual(await find(), names.sort());
    });

    it('leave the tracked files of a nested repository to Undo', async () => {
      const { git, covered } = setUp('.', ['repo/a.log', 'repo/b.log'], { '.gitignore': '*.log' });
      git('add a.log', 'repo');
      assert.deepEqual(await covered(), ['repo/a.log']);
    });
  });
}
