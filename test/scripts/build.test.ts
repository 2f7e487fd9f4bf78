import assert from 'node:assert/strict';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { bundleHost } from '../../scripts/build';
import { scratchFolder } from '../../scripts/programs';

describe('The bundle for the extension host', () => {
  // The table is used only for a vendor's own address, which no test in the editor can reach.
  it('keeps the price table', async () => {
    const folder = scratchFolder('build');
    await bundleHost(folder, { input: 'src/providers/catalog/cost.ts' });
    const { withCost } = await import(pathToFileURL(join(folder, 'cost.js')).href);
    const provider = { reply: async () => ({ usage: { input: 1000, output: 1000 } }) };
    const priced = withCost(provider, { provider: 'anthropic', model: 'claude-sonnet-4-5' });
    assert.equal((await priced.reply()).usage.cost, 0.018);
  });
});
