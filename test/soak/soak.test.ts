import assert from 'node:assert/strict';
import { soak } from './soak';

describe('Under kills, broken streams and failing writes', () => {
  it('no conversation is lost, no request refused and no file damaged or left behind', async function () {
    if (process.platform === 'win32') this.skip();
    this.timeout(300_000);
    const { counts, faults } = await soak(20, 7);
    assert.deepEqual(faults, {
      conversationsLost: [],
      requestsRefused: [],
      filesDamaged: [],
      filesLeftBehind: [],
    });
    assert.ok(counts.killed > 0 && counts.writesFailed > 0, JSON.stringify(counts));
  });
});
