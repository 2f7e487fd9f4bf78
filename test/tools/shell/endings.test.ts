import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import which from 'which';
import type { Entry } from '../../../src/conversation/log/entry';
import { sumTotals } from '../../../src/conversation/log/totals';
import { buildInvocation, upperCaseDrive } from '../../../src/tools/shell/interpreter';
import { isVerifier } from '../../../src/tools/shell/programs';
import { Steps } from '../../../src/tools/shell/steps';
import { useCommands } from './commands';
import { cleanEnvironment, describeOnPosix } from './support';

describeOnPosix('how a command ended', () => {
  const setUp = useCommands();
  const files = { 'test.sh': 'echo 1 failing; exit 3', 'pass.test.sh': 'seq 100000' };

  it('is that of the failing stage of a pipeline', async () => {
    const { run } = setUp(files);
    const { status, text, details } = await run({ command: 'sh test.sh 2>&1 | tail -n 5' });
    assert.deepEqual([status, details.exitCode], ['error', 3]);
    assert.equal(text, '1 failing\nExit code 3, from `sh test.sh 2>&1`.');
    for (const command of [
      'cd . && sh test.sh | tail | cat; echo done',
      '(sh test.sh | tail) >/dev/null 2>&1',
      'for a in 1 2; do sh test.sh | cat; done',
      'echo 资料; sh <<EOF | tail\nexit 3\nEOF',
    ]) {
      assert.equal((await run({ command })).details.exitCode, 3, command);
    }
  });

  it('is a failure although the program is named like one that answers no', async () => {
    const { run } = setUp({ 'scripts/test': 'exit 1' });
    for (const command of ['chmod +x scripts/*; scripts/test | cat', 'command false | cat']) {
      assert.equal((await run({ command })).details.exitCode, 1, command);
    }
  });

  it('names a failure that a later part hid', async () => {
    const { run } = setUp(files);
    for (const command of ['sh test.sh; echo "code $?"', 'sh test.sh || true']) {
      const { details, text } = await run({ command });
      assert.deepEqual(details.failedPart, { text: 'sh test.sh', exitCode: 3 });
      assert.match(text, /`sh test.sh` failed with exit code 3\. The last part gave 0\.$/);
    }
  });

  it('is no failure when head closes the pipe or grep finds nothing', async () => {
    const { run } = setUp(files);
    for (const command of [
      'yes | head -n 1 && echo next',
      `node -e 'setInterval(() => process.stdout.write("a\\n"), 1)' | head -n 1`,
      'grep absent test.sh | wc -l',
      'test -e absent || echo none',
      'exec sh pass.test.sh | head -n 1',
    ]) {
      const { status, details } = await run({ command });
      assert.deepEqual([status, details.failedPart], ['ok', undefined], command);
    }
  });

  it('is no failure when it ends in a search without a match, unless another part failed', async () => {
    const { run } = setUp(files);
    const cases = {
      'grep absent test.sh': true,
      'cd . && cat test.sh | grep absent': true,
      'grep absent missing': undefined,
      'grep absent test.sh; false': undefined,
      'false && grep absent test.sh': undefined,
      'sh test.sh; grep absent test.sh': undefined,
      'sh test.sh | grep absent': undefined,
    };
    for (const [command, foundNothing] of Object.entries(cases)) {
      const { status, details } = await run({ command });
      assert.deepEqual(
        [status, details.foundNothing],
        [foundNothing ? 'ok' : 'error', foundNothing],
        command,
      );
    }
  });

  it('counts as a check only if tests, a build or a linter ran to their end', async () => {
    const { run } = setUp(files);
    const cases = {
      'sh pass.test.sh | tail -n 1': true,
      'sh pass.test.sh | head -n 1': undefined,
      'sh pass.test.sh': true,
      'cd . && sh pass.test.sh': true,
      'true || sh test.sh': undefined,
      'test -e absent && sh test.sh; echo done': undefined,
      'exit; sh test.sh': undefined,
      'A=1 || sh test.sh': undefined,
      'cat pass.test.sh': undefined,
      'if sh test.sh; then :; fi': undefined,
    };
    for (const [command, verifies] of Object.entries(cases)) {
      assert.equal((await run({ command })).details.verifies, verifies, command);
    }
  });

  it('tells a check from another use of the same program', () => {
    const checks = `npm test, npm run -s test:unit, npm --prefix app test, pnpm --filter a run build,
      yarn workspace a test, npx -y jest, node --test, node --import tsx a.test.ts, scripts/test,
      .venv/bin/python -m pytest -q, uv run pytest, python manage.py test, timeout 60 go test ./...,
      env CI=1 cargo +nightly test, mvn clean verify, make -j4 -C app check, ruff check`;
    const others = `npm remove jest, npm ls eslint, npm i -D mocha, uv add pytest, go help test,
      pytest --collect-only, tsc --init, make -n test, bash -n test.sh, ruff check --exit-zero,
      npm test --if-present, node seed.js test, make -C test, test -e a, env, pip install pytest`;
    const judge = (list: string, is: boolean) =>
      list.split(/,\s+/).filter((command) => isVerifier(command.split(' ')) !== is);
    assert.deepEqual([judge(checks, true), judge(others, false)], [[], []]);
    assert.equal(isVerifier(['sh', '-c', 'npm test | tee /tmp/test.log']), false);
  });

  it('is learned without changing what the command does', () => {
    const { folder } = setUp();
    const bash = (command: string, platform?: NodeJS.Platform) => {
      const { argv, env } = buildInvocation({ path: 'bash', dialect: 'bash' }, command, platform);
      const options = { cwd: folder, env: { ...cleanEnvironment(folder), ...env } };
      const { stdout, status } = spawnSync(argv[0], argv.slice(1), {
        ...options,
        encoding: 'utf8',
      });
      // eslint-disable-next-line no-control-regex
      return [stdout.replace(/\x1b\]loupe.*?\x07/g, ''), status];
    };
    for (const command of [
      'false | (exit 4) | true; echo "${PIPESTATUS[@]} $?"',
      'mkdir -p a; cd $_; basename "$PWD"',
      'set -eu; false | true; echo on; false || echo or; false; echo never',
      'set -o pipefail; false | true || echo failed',
      'cat <<A | tr a b; cat <<B # note\na\nA\nc\nB\necho end',
      "cat > f <<'A'\n$x; }\nA\ncat f",
      '! false | true; echo $?; time true | true',
      'export A=1; f() { echo $A; }; f | cat; echo a\\\\b \\\n c; exit 5',
      'echo a | cat \\',
      'true |\n cat &&\n echo b & wait',
      'exec >/dev/null; echo hidden | cat',
    ]) {
      const { script } = new Steps(command, 'bash');
      assert.deepEqual(bash(script), bash(command), command);
      assert.deepEqual(bash(script, 'win32'), bash(command), command);
    }
  });

  it('has its folder spelled with an upper-case drive', () => {
    assert.deepEqual(['c:\\app', '/c:'].map(upperCaseDrive), ['C:\\app', '/c:']);
  });

  const pwsh = which.sync('pwsh', { nothrow: true });
  (pwsh ? it : it.skip)('is true in PowerShell, also in Constrained Language mode', () => {
    const { folder } = setUp();
    const cases: [string, string, number][] = [
      ['echo "a  \'b\'"; return', "a  'b'", 0],
      ['sh -c "exit 3"', '', 3],
      ['sh -c "exit 3"; return', '', 3],
      ['sh -c "echo a; exit 4" 2>&1 | Select-Object -Last 1', 'a', 4],
      ['sh -c "echo a >&2" 2>&1', 'a', 0],
      ['Get-Item absent', '', 1],
      ['throw "no"', '', 1],
      ['echo (', '', 1],
      ['exit 6', '', 6],
    ];
    for (const mode of ['FullLanguage', 'ConstrainedLanguage']) {
      for (const [command, printed, code] of cases) {
        const { argv, env } = buildInvocation({ path: pwsh!, dialect: 'powershell' }, command);
        const script = `$ExecutionContext.SessionState.LanguageMode = '${mode}'\n${argv.at(-1)}`;
        const { stdout, status } = spawnSync(argv[0], [...argv.slice(1, -1), script], {
          cwd: folder,
          env: {
            ...cleanEnvironment(folder),
            DOTNET_ROOT: process.env.DOTNET_ROOT,
            TERM: 'dumb',
            ...env,
          },
          encoding: 'utf8',
        });
        assert.deepEqual([stdout.trim(), status], [printed, code], `${mode}: ${command}`);
      }
    }
  }).timeout(120_000);
});

describe('what a run checked', () => {
  const result = (details: object): Entry => ({
    at: 0,
    type: 'message',
    message: {
      role: 'user',
      blocks: [{ type: 'tool_result', callId: 'a', status: 'ok', text: '', details }],
    },
  });
  const edit = result({ kind: 'edit', files: [{ path: 'a' }] });
  const ran = (command: string, more: object) => result({ kind: 'command', command, ...more });
  const ended = (job: string, exitCode: number): Entry => ({
    at: 0,
    type: 'job',
    output: '',
    end: { job, command: job, exitCode, durationMs: 1 },
  });
  const list = (...entries: Entry[]) =>
    sumTotals(entries).checks?.commands.map(({ command, exitCode }) => `${command} ${exitCode}`);

  it('is every command since the last change', () => {
    const [failed, looked] = [ran('test', { exitCode: 1 }), ran('status', { exitCode: 0 })];
    assert.deepEqual(list(looked, edit, failed, looked), ['test 1', 'status 0']);
    assert.deepEqual(list(failed, edit), []);
    assert.equal(list(), undefined);
  });

  it('starts again at a command that changed files', () => {
    const sed = ran('sed', { exitCode: 0, changes: { files: [{ path: 'a' }], uncovered: [] } });
    const { checks } = sumTotals([ran('test', { exitCode: 0 }), sed]);
    assert.deepEqual(
      [checks?.afterChange, checks?.commands.map((c) => c.changedFiles)],
      [true, [true]],
    );
  });

  it('takes in the end of a job, unless it passed on older files', () => {
    const started = (job: string) => ran(job, { job });
    const entries = [started('a'), started('b'), edit, started('c')];
    assert.deepEqual(list(...entries, ended('a', 0), ended('b', 2), ended('c', 1)), ['c 1', 'b 2']);
  });

  it('keeps a search without a match apart from a failure', () => {
    const { checks } = sumTotals([ran('grep x a', { exitCode: 1, foundNothing: true })]);
    assert.equal(checks?.commands[0]?.foundNothing, true);
  });
});
