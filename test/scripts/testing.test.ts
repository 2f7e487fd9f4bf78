import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cleanEnvironment, ROOT, scratchFolder } from '../../scripts/programs';
import { findNearestTests } from '../../scripts/testing/nearest';

describe('The tests for a change', () => {
  const importing = (...names) => names.map((name) => `import { x } from '${name}';`).join('\n');
  const sources = new Map([
    ['src/a/index.ts', importing('./deep', '../b')],
    ['src/a/deep.ts', importing('.')],
    ['src/b.ts', ''],
    ['test/a.test.ts', importing('../src/a')],
    ['test/b.test.ts', importing('../src/b')],
    ['test/browser/c.test.ts', importing('../../src/a/deep')],
  ]);

  it('are the nearest unit tests that import it', () => {
    assert.deepEqual(findNearestTests(['src/b.ts'], sources), ['test/b.test.ts']);
    assert.deepEqual(findNearestTests(['src/a/deep.ts'], sources), ['test/a.test.ts']);
    assert.deepEqual(findNearestTests(['test/a.test.ts', 'README.md'], sources), [
      'test/a.test.ts',
    ]);
  });
});

describe('Jobs that run side by side', () => {
  it('all run when one fails, and fail the command', () => {
    const script = `require('./scripts/programs').runScript(() => require('./scripts/testing/jobs').runJobs([
      { name: 'unready', args: ['-e', ''], needs: Promise.reject(new Error('No editor.')) },
      { name: 'killed', args: ['-e', 'process.kill(process.pid)'] },
      { name: 'bad', args: ['-e', 'process.exit(1)'] },
      { name: 'good', args: ['-e', 'console.log("  2 passing (1ms)")'] },
    ]))`;
    const { status, stdout, stderr } = spawnSync(
      process.execPath,
      ['-r', 'tsx/cjs', '-e', script],
      {
        cwd: ROOT,
        env: { ...cleanEnvironment(scratchFolder('jobs')), LOUPE_JOBS: '1' },
        encoding: 'utf8',
      },
    );
    assert.equal(status, 1);
    assert.match(stderr, /^Failed: unready, killed, bad$/m);
    assert.match(stdout, /No editor\.[^]*^ {2}2 passing \(/m);
  });
});
