import assert from 'node:assert/strict';
import { judgeRun, type Jobs } from '../../src/conversation/verdict';
import type { Check } from '../../src/tools/shell/details';

describe("A run's verdict", () => {
  const test: Check = { command: 'npm test', exitCode: 0, verifies: true };
  const lint: Check = { ...test, command: 'npm run lint' };
  const judge = (commands: Check[], afterChange = true, jobs?: Jobs) => {
    const { outcome, checks } = judgeRun({ checks: { afterChange, commands } }, jobs);
    return [outcome, ...checks.map((check) => check.outcome)].join(' ');
  };
  const cases: [title: string, commands: Check[], wanted: string][] = [
    ['passes with a check that passed', [test], 'passed passed'],
    ['says that no command ran', [], 'no_command'],
    [
      'takes no other command for a check',
      [{ command: 'ls', exitCode: 0 }],
      'no_check inconclusive',
    ],
    [
      'lets nothing pass beside a failure',
      [{ ...test, exitCode: 1 }, lint],
      'failed failed inconclusive',
    ],
    [
      'forgets a failure that was run again',
      [{ ...test, exitCode: 1 }, test],
      'passed failed passed',
    ],
    [
      'fails with a failed part',
      [{ ...test, failedPart: { text: 'a', exitCode: 1 } }],
      'failed failed',
    ],
    ['fails with a time-out', [{ command: 'make', timedOut: true }], 'failed failed'],
    [
      'passes beside a search without a match',
      [{ command: 'grep', exitCode: 1, foundNothing: true }, test],
      'passed inconclusive passed',
    ],
    [
      'lets nothing pass beside a stopped command',
      [test, { command: 'make' }],
      'cut_short inconclusive inconclusive',
    ],
    [
      'doubts a check that missed unsaved text',
      [{ ...test, unsaved: ['a'] }],
      'inconclusive inconclusive',
    ],
    [
      'doubts a check that changed files',
      [{ ...test, changedFiles: true }],
      'inconclusive inconclusive',
    ],
  ];
  for (const [title, commands, wanted] of cases)
    it(title, () => assert.equal(judge(commands), wanted));

  it('reports only failures if no file changed', () => {
    assert.equal(judgeRun({}).outcome, 'unchanged');
    assert.equal(judge([test], false), 'unchanged passed');
    assert.equal(judge([{ ...test, exitCode: 1 }], false), 'failed failed');
  });

  it('follows a job that outlived the run', () => {
    const started = [{ ...test, exitCode: undefined, job: 'j' }];
    const running = { jobs: [{ id: 'j', command: test.command, startedAt: 0 }], jobEnds: {} };
    const ended = (exitCode: number) => ({
      jobs: [],
      jobEnds: { j: { ...test, job: 'j', durationMs: 1, exitCode } },
    });
    assert.equal(judge(started, true, running), 'inconclusive inconclusive');
    assert.equal(judge(started, true, ended(0)), 'passed passed');
    assert.equal(judge(started, true, ended(1)), 'failed failed');
  });

  it('reads the last command of an older log', () => {
    const judgeOld = (editedSince: boolean) => {
      const lastCommand = { command: 'make', exitCode: 2, editedSince };
      return judgeRun({ effects: { edited: ['a'], changedByCommands: [], lastCommand } }).outcome;
    };
    assert.deepEqual([judgeOld(false), judgeOld(true)], ['failed', 'no_command']);
  });
});
