import assert from 'node:assert/strict';
import { soakChanges } from './changes-soak';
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

  it('no change is lost, and no card says more than the disk shows', async function () {
    if (process.platform === 'win32') this.skip();
    this.timeout(300_000);
    const { kills, faults } = await soakChanges(20, 7);
    assert.deepEqual(faults, []);
    assert.ok(Object.keys(kills).length > 4, JSON.stringify(kills));
  });
});
