import assert from 'node:assert/strict';
import { describeOnPosix } from '../tools/shell/support';
import { describeFailure, playDay } from './day';
import { createScript } from './script';

const SEEDS = [19, 23, 61, 129, 151];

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
});
