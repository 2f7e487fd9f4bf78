import assert from 'node:assert/strict';
import { bundleHost } from '../../scripts/build';
import { scratchFolder } from '../../scripts/programs';

describe('The bundle for the extension host', () => {
  it('starts from one file of under 100 KB, since compiling it delays the panel', async () => {
    const { output } = await bundleHost(scratchFolder('build'), { input: 'src/extension.ts' });
    const [entry] = output;
    assert.ok(entry.code.length < 100_000, `${entry.code.length} bytes`);
    assert.deepEqual(
      entry.imports.filter((name) => output.some(({ fileName }) => fileName === name)),
      [],
    );
  });
});
