import assert from 'node:assert/strict';
import fc from 'fast-check';
import { findHunks, spliced } from '../../src/changes/line-diff';

const numbered = (count) => Array.from({ length: count }, (_, line) => `${line}\n`);

describe('The line diff', () => {
  it('gives hunks that turn the old lines into the new, however long the unchanged ends', () => {
    const lines = fc.array(fc.constantFrom('a\n', 'b\n', '}\n', '7\n'), { maxLength: 12 });
    const end = fc.nat(500).map(numbered);
    const property = fc.property(end, lines, lines, end, (head, before, after, tail) => {
      const [olds, news] = [before, after].map((middle) => [...head, ...middle, ...tail]);
      const hunks = findHunks(olds, news);
      const applied = spliced(olds, hunks, ({ newStart, newEnd }) => news.slice(newStart, newEnd));
      assert.deepEqual(applied, news);
      const size = hunks.reduce((sum, h) => sum + h.end - h.start + h.newEnd - h.newStart, 0);
      assert.ok(size <= before.length + after.length);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('keeps two distant changes in a long file apart', () => {
    const olds = numbered(5000);
    assert.deepEqual(findHunks(olds, olds.toSpliced(4000, 1).with(1000, 'new\n')), [
      { start: 1000, end: 1001, newStart: 1000, newEnd: 1001 },
      { start: 4000, end: 4001, newStart: 4000, newEnd: 4000 },
    ]);
  });
});
