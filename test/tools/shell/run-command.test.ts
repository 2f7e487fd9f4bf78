import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { useCommands } from './commands';
import { cleanEnvironment, describeOnPosix, isAlive, until } from './support';

/** Prints the ids of a child, one that ignores TERM, and one in a process group of its own. */
const FAMILY = `sleep 600 & a=$!; (trap '' TERM; exec sleep 600) & b=$!
set -m; sleep 600 & set +m; echo "pids $a $b $!."; wait`;

describeOnPosix('run_command', () => {
  const setUp = useCommands();

  async function assertGone(text: string) {
    const pids = /pids ([\d ]+)\./.exec(text)?.[1]?.split(' ');
    assert.ok(pids, text);
    await until(() => !pids.some(isAlive));
  }

  it('reports silence as success and another exit code as an error', async () => {
    const { run } = setUp();
    const quiet = await run({ command: 'true' });
    assert.deepEqual([quiet.status, quiet.text], ['ok', '(no output)\nExit code 0.']);
    const failed = await run({ command: 'exit 3' });
    assert.deepEqual([failed.status, failed.details.exitCode], ['error', 3]);
  });

  it('gives both streams in order, live and without escape codes', async () => {
    const { run, seen } = setUp();
    const { text } = await run({
      command: `printf '\\033[31m一\\033[0m\\n'; echo 2 >/dev/stderr; echo 3`,
    });
    assert.equal(text, '一\n2\n3\nExit code 0.');
    assert.equal(seen.live, '一\n2\n3\n');
  });

  it('does not wait for input, an editor or a pager', async () => {
    const { run } = setUp({ a: 'a' });
    assert.equal((await run({ command: 'read x' })).details.exitCode, 1);
    const git = 'git -c user.name=a -c user.email=a@b -c core.editor=vi';
    const { text } = await run({ command: `git init -q && git add a && ${git} commit` });
    assert.match(text, /empty commit message/);
  });

  it('has the login PATH, and no key from the editor or the profile', async () => {
    const { run, home } = setUp();
    home.put('bin/mine', '#!/bin/sh\necho "found $TWO_LINES"');
    chmodSync(home.path('bin/mine'), 0o755);
    home.put(
      '.bash_profile',
      `echo hello; echo >> ~/logins; export PATH=~/bin:$PATH PROFILE_KEY=secret TWO_LINES='a\nb'`,
    );
    assert.equal((await run({ command: 'mine' })).text, 'found a\nb\nExit code 0.');
    assert.doesNotMatch((await run({ command: 'env' })).text, /secret/);
    assert.equal(readFileSync(home.path('logins'), 'utf8'), '\n');
  });

  it("withholds a model's key that a command finds in the profile", async () => {
    const { run, home } = setUp();
    home.put('.bashrc', 'export PROFILE_KEY=sk-0a1b2c3d4e');
    const { text } = await run({ command: 'cat ~/.bashrc' });
    assert.equal(text, 'export PROFILE_KEY=[secret withheld]\nExit code 0.');
  });

  it('runs in bash when the user has another shell, or a profile that hangs', async () => {
    const other = setUp({}, { program: '/nowhere/zsh' });
    assert.match(other.shell.description, /^OS: \w+\. Shell: bash\.$/);
    assert.match((await other.run({ command: 'echo $BASH_VERSION' })).text, /^\d/);
    const { run, home } = setUp({}, { loginTimeoutMs: 200 });
    home.put('.bash_profile', 'sleep 600');
    assert.equal((await run({ command: 'true' })).status, 'ok');
  });

  it('returns when the shell exits, and lists what it left running as a job', async () => {
    const { run, shell } = setUp();
    const { text, status, job } = await run({
      command: 'sleep 600 >/dev/null 2>&1 & echo pids $!.',
    });
    assert.deepEqual([status, shell.jobs()[0]?.id], ['ok', job]);
    await shell.dispose();
    await assertGone(text);
    assert.match((await run({ command: 'true' })).text, /closing/);
  });

  it('does not report a left-over process that was stopped as a plain success', async () => {
    const { run, shell } = setUp();
    const { job } = await run({ command: 'sleep 600 & echo left' });
    await shell.stop(job);
    assert.match((await run({ job })).text, /Exit code 0\. What it started was stopped\.$/);
  });

  it("does not pass off the shell's exit code as that of what it left running", async () => {
    const { run, put, seen } = setUp();
    await run({ command: '(until [ -e go ]; do sleep 0.05; done; exit 7) &' });
    put('go', '');
    await until(() => seen.ends.length > 0);
    assert.equal(seen.ends[0].end.wasLeftOver, true);
    assert.match(seen.ends[0].news!, /What it started has ended, with an unknown exit code/);
  });

  it('ends the whole tree on a time-out', async () => {
    const { text, status, details } = await setUp().run({ command: FAMILY, timeout: 2 });
    assert.deepEqual([status, details.exitCode, details.timedOut], ['error', undefined, true]);
    assert.match(text, /Timed out after 2 s/);
    await assertGone(text);
  });

  it('ends the whole tree on Stop, and keeps the output', async () => {
    const { run, seen, shell } = setUp();
    const stop = new AbortController();
    const result = run({ command: `touch made; ${FAMILY}` }, stop);
    await until(() => seen.live.includes('pids'));
    stop.abort();
    const { status, text, details } = await result;
    assert.deepEqual([status, shell.jobs()], ['stopped', []]);
    assert.deepEqual(
      details.changes?.files.map(({ path }) => path),
      ['made'],
    );
    await assertGone(text);
  });

  it('leaves nothing behind when the host is killed', async () => {
    const { folder } = setUp();
    const script = `const { ProcessTree } = require(process.argv[1]);
      const argv = ['sh', '-c', 'trap "" TERM; sleep 600 & echo pids $$ $!.; wait'];
      new ProcessTree({ argv, cwd: process.env.HOME, env: process.env }, console.log);`;
    const args = ['--require', 'tsx/cjs', '-e', script, resolve('src/tools/shell/process-tree.ts')];
    const host = spawn(process.execPath, args, { env: cleanEnvironment(folder) });
    const [printed] = await once(host.stdout, 'data');
    host.kill('SIGKILL');
    await assertGone(String(printed));
  });

  it('bounds a 50 MB line, and pages through what it kept', async () => {
    const { run, seen } = setUp();
    const { text, job } = await run({
      command: `seq 3000; head -c 50000000 /dev/zero | tr '\\0' x; echo end`,
    });
    assert.ok(text.length <= 4_000 && seen.live.length < 2_000_000);
    assert.match(text, /^1\n2\n[^]*characters left out[^]*xend\nExit code 0\.$/);
    assert.match((await run({ job, offset: 3888 })).text, /^1000\n1001\n[^]*"offset":6988\}\]$/);
    assert.match(
      (await run({ job, offset: 9_000_000 })).text,
      /^\[Characters 9000000 to \d+ were not/,
    );
    assert.equal(seen.questions.length, 1);
  });

  it('starts, reads and stops a background job with one approval', async () => {
    const { run, put, shell, seen } = setUp();
    const command = 'echo pids $$.; until [ -e go ]; do sleep 0.05; done; echo later; sleep 600';
    const { status, job } = await run({ command, background: true });
    assert.deepEqual([status, shell.jobs().map((one) => one.command)], ['ok', [command]]);
    put('go', '');
    await until(async () => (await run({ job })).text.includes('later'));
    assert.match((await run({ job })).text, /^\(no output\)\nStill running/);
    assert.match((await run({ job, stop: true })).text, /Stopped\.$/);
    await assertGone((await run({ job, offset: 0 })).text);
    assert.deepEqual([shell.jobs(), seen.questions.length], [[], 1]);
    assert.deepEqual(seen.questions[0], { ...seen.questions[0], background: true });
    // The call that stopped it has told the model.
    assert.deepEqual(
      seen.ends.map(({ end, news }) => [end.job, news]),
      [[job, undefined]],
    );
  });

  it('lists the files that a command made, changed or removed, but not ignored ones', async () => {
    const { run } = setUp({ '.gitignore': 'out\n', same: '1', edited: '1', gone: '1' });
    const { details } = await run({ command: 'echo 2 >> edited; rm gone; touch "资料 1" out' });
    const changed = details.changes?.files.map(({ path }) => path);
    assert.deepEqual(changed?.sort(), ['edited', 'gone', '资料 1']);
  });

  it('shows a job live with its address, and reports its crash', async () => {
    const { run, put, shell, seen } = setUp();
    const wait = (name: string) => `until [ -e ${name} ]; do sleep 0.05; done`;
    const { details } = await run({
      command: `(${wait('go')}; echo 'On http://0.0.0.0:5173/app.'; ${wait('end')}; echo boom) && exit 7`,
      background: true,
    });
    const before = seen.jobChanges;
    put('go', '');
    await until(() => seen.jobChanges > before);
    const [{ address, output }] = shell.jobs();
    assert.deepEqual(
      [address, output],
      ['http://localhost:5173/app', 'On http://0.0.0.0:5173/app.'],
    );
    put('end', '');
    await until(() => seen.ends.length);
    const [{ end, news }] = seen.ends;
    assert.deepEqual([end.job, end.exitCode], [details.job, 7]);
    assert.match(news!, /has ended\. Exit code 7\.[^]*boom/);
  });

  it('lists a daemon that left the process group, and ends it with the window', async () => {
    const { run, shell } = setUp({
      'daemon.js': `const options = { detached: true, stdio: 'ignore' };
        const child = require('child_process').spawn('sleep', ['600'], options);
        child.unref();
        console.log('pids ' + child.pid + '.');`,
    });
    const { text } = await run({ command: 'exec node daemon.js 9>&-' });
    assert.match(text, /What it started still runs/);
    assert.equal(shell.jobs().length, 1);
    await shell.dispose();
    await assertGone(text);
  });

  it('has the variables of the terminal settings and of .bashrc, and names a venv', async () => {
    const terminal: NodeJS.ProcessEnv = { FROM_SETTING: 'a', LANG: undefined };
    const { run, home, shell } = setUp(
      { '.venv/pyvenv.cfg': '' },
      { terminalVariables: () => terminal },
    );
    home.put('.bashrc', 'export FROM_RC=b');
    const command = 'echo $FROM_SETTING $FROM_RC ${LANG-none}';
    assert.match((await run({ command })).text, /^a b none\n/);
    terminal.FROM_SETTING = 'c';
    assert.match((await run({ command })).text, /^c b none\n/);
    assert.match(shell.description, /Use the Python in \.venv\/bin\.$/);
  });

  it('withholds secret values from the result, the live output and the diffs', async () => {
    const { run, seen, shell } = setUp({
      '.gitignore': 'deep\n',
      'deep/er/.env': 'PORT=3000\nDB_PASSWORD="tr0ub4dor&3"\n',
    });
    const result = await run({ command: 'grep -rh = deep | tee copy' });
    assert.match(result.text, /^PORT=3000\nDB_PASSWORD="\[secret withheld\]"\n/);
    const told = await shell.withholdSecrets('tr0ub4dor&3');
    assert.doesNotMatch(JSON.stringify([result, seen.live, told]), /tr0ub4dor/);
    const fresh = await run({ command: 'echo TOKEN=$((99999 * 99999))x | tee .env.local' });
    assert.match(fresh.text, /^TOKEN=\[secret withheld\]\n/);
  });

  it('runs an approved command although its rule cannot be saved', async () => {
    const save = () => Promise.reject(new Error('settings.json has unsaved changes.'));
    const { run, answers } = setUp({}, { save });
    answers.push({ allow: true, always: true });
    const { status, details } = await run({ command: 'echo hi' });
    assert.equal(status, 'ok');
    assert.match(details.notes![0], /not saved: settings\.json/);
  });

  it('runs nothing that the user or a rule denies, and remembers "always"', async () => {
    const { run, answers, rules, seen, path, folder } = setUp();
    answers.push({ allow: false, reason: 'not now' });
    const denied = await run({ command: 'touch a.txt' });
    assert.deepEqual(
      [denied.status, denied.text],
      ['denied', 'The user denied this command. Their reason: not now'],
    );
    assert.deepEqual(denied.details, { kind: 'denial', reason: 'not now' });
    const reasons = ['No rule allows “touch a.txt”.'];
    assert.deepEqual(seen.questions, [
      { kind: 'command', command: 'touch a.txt', folder, reasons, rules: ['touch'] },
    ]);
    answers.push({ allow: true, always: true });
    await run({ command: 'touch b.txt' });
    await run({ command: 'touch c.txt' });
    rules.deny.push('touch a.txt');
    assert.equal((await run({ command: 'touch a.txt' })).status, 'denied');
    assert.equal(seen.questions.length, 2);
    assert.deepEqual(
      ['a.txt', 'c.txt'].map((name) => existsSync(path(name))),
      [false, true],
    );
  });

  it('offers to save unsaved files, and tells the model if they stay unsaved', async () => {
    const { run, editor, path, answers, rules, seen } = setUp({ a: 'old' });
    rules.allow.push('cat');
    editor.buffers.set(path('a'), 'new');
    answers.push({ allow: false });
    assert.match((await run({ command: 'cat a' })).text, /^old\n[^]*unsaved changes in: a$/);
    assert.equal((await run({ command: 'cat a' })).text, 'new\nExit code 0.');
    assert.deepEqual(seen.questions[0], { kind: 'save', paths: ['a'] });
  });

  it('runs in the folder that is named, and refuses bad input before asking', async () => {
    const { run, seen } = setUp(
      { 'api/name': 'api', 'web/name': 'web' },
      { roots: ['api', 'web'] },
    );
    const refusals: [object, RegExp][] = [
      [{ command: 'true' }, /api or web/],
      [{ command: 'true', folder: '/' }, /outside/],
      [{ command: 'true', folder: 'web/name' }, /not a folder/],
      [{ command: 'true', timeout: 120_000 }, /seconds/],
      [{ command: 'a\0' }, /NUL/],
      [{ command: 'a'.repeat(30_001) }, /script file/],
      [{ job: 'j0' }, /unknown/],
      [{}, /A right call/],
    ];
    for (const [input, message] of refusals) assert.match((await run(input)).text, message);
    assert.deepEqual(seen.questions, []);
    assert.match((await run({ command: 'cat name', folder: 'web' })).text, /^web\n/);
  });
});
