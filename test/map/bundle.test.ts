import assert from 'node:assert/strict';
import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { bundleMap } from '../../scripts/grammars';
import { scratchFolder } from '../../scripts/programs';

describe("The map's bundled worker", () => {
  it('parses with each of its packed grammars', async () => {
    const folder = scratchFolder('worker');
    await bundleMap(folder);
    const worker = new Worker(join(folder, 'map-worker.js'), { execArgv: [] });
    try {
      for (const ending of 'ts tsx js py go rs java c cs'.split(' ')) {
        worker.postMessage({ id: 1, job: 'symbols', input: { path: `a.${ending}`, text: '' } });
        assert.deepEqual(await once(worker, 'message'), [{ id: 1, type: 'done', output: [] }]);
      }
    } finally {
      await worker.terminate();
    }
  });
});
