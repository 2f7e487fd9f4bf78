import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, rmSync } from 'node:fs';
import { readGitChanges } from '../src/app/messages/git-diff';
import { scratchWorkspace } from './support/fake-editor';

describe("Git's changes", () => {
  let scratch, env;
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], {
      cwd: scratch.path('.'),
      env,
    });
  const commit = () => [git('add', '-A'), git('commit', '-qm', 'Change')];
  const read = (scope = 'uncommitted', maxChars = 10_000) =>
    readGitChanges(scratch.reader, { scope, maxChars, env } as never);

  beforeEach(() => {
    scratch = scratchWorkspace({
      'a.js': 'one\n',
      '.env': 'KEY=old-secret\n',
      '.gitignore': 'out\n',
    });
    env = { PATH: process.env.PATH, HOME: scratch.path('no-home'), GIT_CONFIG_NOSYSTEM: '1' };
    git('init', '-qb', 'main');
  });
  afterEach(() => scratch.remove());

  it('hold staged, unstaged and new files, and no secret or ignored one', async () => {
    commit();
    scratch.put('a.js', 'two\n');
    scratch.put('staged.js', 'staged\n');
    git('add', 'staged.js');
    for (const name of ['新 file.js', 'out', '.env', 'sub/.env.local'])
      scratch.put(name, `in ${name}\n`);
    const { text } = await read();
    assert.match(text, /^-one\n\+two$/m);
    assert.match(text, /^\+staged$/m);
    assert.match(text, /\+\+\+ b\/新 file\.js\n@@.*\n\+in 新 file\.js/);
    assert.doesNotMatch(text, /secret|\.env|in out/);
  });

  it('leave out a deleted secret file too', async () => {
    commit();
    rmSync(scratch.path('.env'));
    assert.equal((await read()).text, '');
  });

  it('leave out a secret file that was renamed', async () => {
    commit();
    git('mv', '.env', 'env.old');
    git('mv', 'a.js', 'b.js');
    const { text } = await read();
    assert.match(text, /^rename to b\.js$/m);
    assert.doesNotMatch(text, /env/);
  });

  it('are refused with a git that is too old to be told to start no program', async () => {
    scratch.put('out/git', '#!/bin/sh\necho git version 2.30.2\n');
    chmodSync(scratch.path('out/git'), 0o755);
    env.PATH = scratch.path('out');
    await assert.rejects(read(), /Git 2\.31 or later/);
  });

  it('are all the files before the first commit', async () => {
    git('add', 'a.js');
    assert.match((await read()).text, /^\+one$/m);
  });

  it('of a branch start where it left the main one', async () => {
    commit();
    assert.equal((await read('branch')).text, '');
    git('checkout', '-qb', 'feature');
    scratch.put('a.js', 'two\n');
    commit();
    git('checkout', '-q', 'main');
    scratch.put('later.js', 'later\n');
    commit();
    git('checkout', '-q', 'feature');
    const { text, base } = await read('branch');
    assert.equal(base, 'main');
    assert.match(text, /^\+two$/m);
    assert.doesNotMatch(text, /later/);
  });

  it('name the files that do not fit, and keep the small ones whole', async () => {
    scratch.put('a-lock.json', 'x\n');
    commit();
    scratch.put('a-lock.json', 'line\n'.repeat(1000));
    scratch.put('a.js', 'two\n');
    assert.match(
      (await read('uncommitted', 1000)).text,
      /^\+two\n\[Also changed.*: a-lock\.json\]$/m,
    );
  });

  it("start no program that the repository's configuration names", async () => {
    commit();
    const marker = scratch.path('out');
    for (const key of ['core.fsmonitor', 'diff.external', 'diff.x.textconv', 'filter.x.clean'])
      git('config', key, `touch '${marker}'; cat`);
    git('config', 'filter.x.required', 'true');
    scratch.put('.gitattributes', '*.js diff=x filter=x\n');
    scratch.put('a.js', 'two\n');
    assert.match((await read()).text, /^\+two$/m);
    assert.equal(existsSync(marker), false);
  });

  it('say so outside a repository', async () => {
    rmSync(scratch.path('.git'), { recursive: true });
    await assert.rejects(read(), /not in a git repository/);
  });
});
