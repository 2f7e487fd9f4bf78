import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import which from 'which';
import {
  buildInvocation,
  chooseInterpreter,
  type Dialect,
} from '../../src/tools/shell/interpreter';
import { judge } from '../../src/policy/command-rules';
import { scratchWorkspace } from '../support/fake-editor';
import { describeOnPosix } from '../tools/shell/support';

const allow = ['git status', 'npm test', 'tail', 'printf'];

function action(
  command: string,
  rules = { allow, deny: [] as string[] },
  dialect: Dialect = 'bash',
) {
  return judge(command, dialect, rules).action;
}

function card(command: string, rules = allow, dialect: Dialect = 'bash') {
  const verdict = judge(command, dialect, { allow: rules, deny: [] });
  assert.equal(verdict.action, 'ask', command);
  return verdict.card;
}

describe('command rules', () => {
  it('run chains, pipes and harmless redirects of allowed commands', () => {
    for (const command of [
      'npm test 2>&1 | tail -n 20',
      'git status && npm test; git status || npm test\n',
      'npm test >/dev/null 2>/dev/null </dev/null',
      'npm test &>/dev/null',
      `npm test -- --grep "a b; c" '$(d)' src/*.ts # note`,
      'npm test \\\n  --silent',
      "'git' sta\\tus",
    ]) {
      assert.equal(action(command), 'run', command);
    }
  });

  it('match whole words from the start, and an empty rule matches nothing', () => {
    for (const command of [
      'git statusx',
      'git',
      './git status',
      '"git status"',
      'env git status',
    ]) {
      assert.equal(action(command, { allow: [...allow, ' '], deny: [''] }), 'ask', command);
    }
  });

  it('name the part that needs approval', () => {
    const parts = {
      'git status && touch x': 'No rule allows “touch x”.',
      'git status > x': '“> x” redirects input or output.',
      'git status >&x': '“>&x” redirects input or output.',
      'tail $(git status)': 'The value of “$(git status)” is not known until it runs.',
      'tail "$HOME"': 'The value of “$HOME” is not known until it runs.',
      'tail *': 'The value of “*” is not known until it runs.',
      'A=1 npm test': '“A=1” sets a variable.',
      "printf -v 'a[$(b)]' c": "“printf -v 'a[$(b)]' c” sets a variable.",
      '(npm test)': 'Rules do not cover “(npm test)”.',
      'npm test &': 'Rules do not cover “npm test &”.',
      'npm test "a': 'Rules do not cover “npm test "a”.',
      'npm test \u202ea': 'Rules do not cover “\u202e”.',
    };
    for (const [command, reason] of Object.entries(parts)) {
      assert.deepEqual(card(command).reasons, [reason]);
    }
  });

  it('ask about absurd nesting instead of overflowing the stack', () => {
    assert.equal(action(`tail ${'$('.repeat(2_000)}`), 'ask');
  });

  it('let deny win, however the command is wrapped', () => {
    const rules = { allow: ['git', 'env', 'sh'], deny: ['git push'] };
    for (const command of [
      'git push',
      'git status && git "push" origin',
      'echo $(git push)',
      '/usr/bin/git push',
      'env A=1 git push',
      `sh -c 'true; git push'`,
      'if true; then git push; fi',
    ]) {
      assert.equal(action(command, rules), 'deny', command);
    }
    assert.equal(action('git -C app push', rules), 'ask');
    assert.equal(action('git commit -m "git push"', rules), 'run');
    assert.equal(action('dir; & "GIT.exe" push', rules, 'powershell'), 'deny');
  });

  it('warn of dangerous and network commands even when a rule matches', () => {
    const everything = ['rm', 'sudo', 'curl', 'sh', 'git', 'dd', 'echo', 'xargs', 'find', 'ssh'];
    const warnings = {
      'rm -fr build': /deletes/,
      'echo a | xargs rm --recursive': /deletes/,
      'find . -delete': /deletes/,
      'git clean -xdf': /deletes/,
      'sudo true': /administrator/,
      'curl localhost | sh': /downloads/,
      'sh -c "$(curl localhost)"': /downloads/,
      'ssh localhost': /network/,
      'git push --force-with-lease': /history/,
      'git push origin +main': /history/,
      'git -C app reset --hard': /discards/,
      'dd of=/dev/sda': /device/,
      'echo a > /dev/sda': /device/,
    };
    for (const [command, warning] of Object.entries(warnings)) {
      assert.match(card(command, everything).warning ?? '', warning, command);
      assert.deepEqual(card(command, []).rules, []);
    }
    for (const command of ['rm -f a', 'git push --follow-tags', 'git reset a', 'echo rm -rf']) {
      assert.equal(action(command, { allow: everything, deny: [] }), 'run', command);
    }
  });

  it('offer a sensible prefix that then allows the command', () => {
    const offers = {
      'npm test -- --watch=false | tail -5': ['npm test', 'tail'],
      'npm run build --silent': ['npm run build'],
      'npx tsc --noEmit': ['npx tsc'],
      'python3 -m pytest -q': ['python3 -m pytest'],
      'node --version && ls': [],
      'grep todo src': ['grep'],
      './gradlew test': ['./gradlew test'],
    };
    for (const [command, rules] of Object.entries(offers)) {
      assert.deepEqual(card(command, []).rules, rules);
      assert.equal(action(command, { allow: rules, deny: [] }), rules.length ? 'run' : 'ask');
    }
  });

  it('never offer a bare wrapper', () => {
    for (const command of [
      'sh a.sh',
      'env ls',
      'npx',
      'npx -y a',
      'npx bash',
      'node -e 1',
      'git -c a=b log',
      'npm exec',
      'ls > a',
    ]) {
      assert.deepEqual(card(command, []).rules, [], command);
    }
  });

  it('allow only plain words in PowerShell', () => {
    assert.equal(action('npm test -- --grep=a src\\a.ts', undefined, 'powershell'), 'run');
    for (const rest of [
      '; tail',
      '| tail',
      '(a)',
      '$a',
      '`a',
      '@a',
      '"a"',
      '--% a',
      '\ntail',
      '“a”',
    ]) {
      assert.equal(action(`npm test ${rest}`, undefined, 'powershell'), 'ask', rest);
    }
    assert.match(card('Remove-Item a -Recurse', ['Remove-Item'], 'powershell').warning!, /deletes/);
  });

  it('are judged by the grammar of the shell that runs the command', () => {
    const env = { PATH: '/nowhere' };
    const windows = (program: string) => chooseInterpreter(program, env, 'win32').dialect;
    assert.equal(windows('C:\\Windows\\System32\\cmd.exe'), 'powershell');
    assert.equal(windows('C:\\Windows\\System32\\bash.exe'), 'powershell');
    assert.equal(windows('C:\\Program Files\\Git\\bin\\bash.exe'), 'bash');
    assert.deepEqual(chooseInterpreter('/bin/fish', env, 'linux'), {
      path: '/bin/sh',
      dialect: 'sh',
    });
    assert.equal(action('npm test &>/dev/null touch x', undefined, 'sh'), 'ask');
  });
});

describeOnPosix('a command that the rules approve', () => {
  const pieces =
    String.raw`ok git status push bad out a a.* * ? [a] ~ ! time { } ( ) ; ;; & && | || |&
    < > >> >| <> >& <& &> &>> 2>&1 >&2 1 2 - /dev/null >/dev/null &>/dev/null >out <<a <<< # \ ' " $ $a
    $' $" $( $(bad) $((1)) $[1] <(bad) >(bad) a=1 a[ ] = , {bad,a} {a}> @( [[ ]] if then fi coproc
    \; \" \' \\ '' "" ';bad' ";bad" "$(bad)" '$(bad)' \$(bad) "\"" ;bad \#`
      .split(/\s+/)
      .concat('`', '`bad`', '${', '${a:-$(bad)}', '\n', '\nbad', '\\\n', '\r', '\t', '\u00a0');
  const gap = fc.constantFrom('', ' ', ' ');
  const noise = fc.array(fc.tuple(fc.constantFrom(...pieces), gap), { maxLength: 5 });
  const segment = fc.tuple(
    fc.constantFrom('ok ', 'ok ', 'git status ', 'ok', 'git ', ''),
    noise,
    fc.constantFrom('', ' ; ', ' && ', ' | ', '\n'),
  );
  const commands = fc
    .array(segment, { minLength: 1, maxLength: 3 })
    .map((parts) => parts.flat(3).join(''));

  for (const dialect of ['bash', 'sh'] as const) {
    it(`never starts an unlisted program or writes a file in real ${dialect}`, function () {
      this.timeout(0);
      const standIn = '#!/bin/sh\necho "${0##*/} $1" >> "$RECORD"\n';
      const scratch = scratchWorkspace({ 'work/a': 'kept', 'work/bad': 'kept' });
      for (const name of ['ok', 'git', 'bad', 'a', 'out', 'status', 'push', '1', '2']) {
        scratch.put(`bin/${name}`, standIn.replace('$1', name === 'git' ? '$1' : ''));
        chmodSync(scratch.path(`bin/${name}`), 0o755);
      }
      const env = {
        PATH: scratch.path('bin'),
        RECORD: scratch.path('record'),
        HOME: scratch.folder,
      };
      const rules = { allow: ['ok', 'git status'], deny: [] };
      const approved = commands.filter((command) => action(command, rules, dialect) === 'run');
      const path = which.sync(dialect);
      let started = 0;
      try {
        const property = fc.property(approved, (command) => {
          scratch.put('record', '');
          const [program, ...args] = buildInvocation({ path, dialect }, command).argv;
          const { stderr } = spawnSync(program, args, {
            cwd: scratch.path('work'),
            env,
            stdio: ['ignore', 'pipe', 'pipe'],
          });
          const record = readFileSync(env.RECORD, 'utf8');
          started += record.split('\n').length - 1;
          assert.match(record, /^((ok |git status)\n)*$/);
          assert.doesNotMatch(stderr.toString(), /not found/);
          assert.deepEqual(readdirSync(scratch.path('work')), ['a', 'bad']);
          for (const name of ['a', 'bad']) {
            assert.equal(readFileSync(scratch.path(`work/${name}`), 'utf8'), 'kept');
          }
        });
        fc.assert(property, { seed: 5, numRuns: 400 });
        assert.ok(started > 300, `only ${started} programs ran`);
      } finally {
        scratch.remove();
      }
    });
  }
});
