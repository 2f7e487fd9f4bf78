import assert from 'node:assert/strict';
import { describeOnPosix } from '../tools/shell/support';
import { describeFailure, playDay } from './day';
import { createScript, parseScript } from './script';

const SEEDS = [19, 23, 61, 129, 151];

/** Short days that the soak found, each of a kind of its own. */
const HARD_CASES = {
  'a moved file stays while the file at its old name is left':
    'run.672+tool.828+slow.862,reject.207',
  'a chain of moves is held up by an obstacle at its far end':
    'run.831+tool.896,run.413+tool.689+command.213,reject.130,undo.391',
  'a file that is moved away and back keeps what the user changed in between':
    'run.543+tool.723+tool.521,run.192+tool.589,write.926,run.113+command.913,reject.540',
  'two files are not moved back to one name':
    'run.96+git.712,run.708+command.602,write.458,run.526+tool.355,reject.112',
  'the user’s lines in a moved file outlast a new file at its old name':
    'run.746+tool.322,run.986+tool.648+command.56+tool.174,write.306,twoRuns.30+slow.557,reject.936',
  'Reject asks where the agent removed what the user had typed in its changes':
    'run.446+command.989,write.201,run.751+command.76,stage.682,commit.167,reject.432',
  'a rejection between an Undo and its Redo does not hide the run from the next Undo':
    'run.10+tool.705,run.978+command.9,undo.923,reject.293,redo.877,undo.276',
  'the Redo of a move does not bring back a file that the user deleted':
    'run.646+command.413,goBack.348,write.14,redo.145',
  'Undo does not restore lines that a merge has already put back':
    'run.787+tool.130,commit.364,pull.305,undo.868,run.325+tool.663',
};

const EDITS = ['insert', 'replace', 'cut', 'rewrite', 'create', 'delete', 'move'];
const EXPECTED = [
  ...EDITS.flatMap((kind) => [`tool: ${kind}`, `command: ${kind}`]),
  ...['add', 'commit', 'switch'].map((name) => `command: git ${name}`),
  ...['stage', 'commit', 'stash', 'pop', 'switch', 'pull'].map((name) => `user’s ${name}`),
  ...['', ' in a slow command', ' in a busy command'].map((when) => `user writes${when}`),
  ...['hunk', 'file', 'all'].flatMap((scope) => [`keep ${scope}`, `reject ${scope}`]),
  ...['two runs at once', 'restart', 'undo', 'go back', 'redo', 'redo a rejection', 'redo at once'],
  ...['undo', 'redo', 'reject'].map((action) => `${action} wrote`),
  ...['doubt', 'warning', 'obstacle'].map((about) => `asked: ${about}`),
  ...['cancel', 'agree', 'all but', 'with the needed runs'].map((answer) => `answer: ${answer}`),
  ...['said: undone', 'said: not all'],
];

describeOnPosix('Over a working day', () => {
  it('nobody’s line is lost unasked, and no card says more than the disk and git show', async function () {
    this.timeout(300_000);
    const counts: Record<string, number> = {};
    for (const seed of SEEDS) {
      const failure = await playDay(createScript(seed), counts);
      if (failure) assert.fail(describeFailure(`Seed ${seed}`, failure));
    }
    // After a change to the scripts, choose seeds that do all of this again.
    assert.deepEqual(
      EXPECTED.filter((what) => !counts[what]),
      [],
    );
  });

  for (const [title, script] of Object.entries(HARD_CASES)) {
    it(title, async () => {
      const failure = await playDay(parseScript(script));
      if (failure) assert.fail(describeFailure('Failed', failure));
    });
  }
});
