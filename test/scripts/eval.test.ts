import assert from 'node:assert/strict';
import { isSolved, layOut } from '../../scripts/eval/judge';
import type { Files } from '../../scripts/eval/projects';
import { TASKS, type Task } from '../../scripts/eval/tasks';
import { findOnPath, scratchFolder } from '../../scripts/programs';

describe('The checks of the evaluation', function () {
  this.timeout(120_000);
  before(function () {
    if (process.platform !== 'linux' || !findOnPath('python3')) this.skip();
  });
  const named = (name: string) => TASKS.find((task) => task.name === name)!;

  function passes(task: Task, files: Files, answer: string) {
    const folder = scratchFolder('task');
    layOut(folder, files);
    return isSolved(task, folder, answer, []);
  }

  for (const task of TASKS) {
    it(`fail ${task.name} untouched, and pass its reference solution`, () => {
      assert.equal(passes(task, task.files, task.prompt), false);
      assert.equal(passes(task, task.solution.files, task.solution.answer), true);
    });
  }

  it('fail a repair that empties the visible test', () => {
    const task = named('fix-coupon');
    assert.equal(passes(task, { ...task.files, 'test.ts': '' }, ''), false);
  });

  it('fail an answer that pastes the project, or that comes with a changed file', () => {
    const task = named('ask-port');
    assert.equal(passes(task, task.files, Object.values(task.files).join('\n')), false);
    assert.equal(passes(task, { ...task.files, 'README.md': '' }, task.solution.answer), false);
  });
});
