import assert from 'node:assert/strict';
import fc from 'fast-check';
import { clip, head, tail } from '../../src/common/clip';

describe('cutting text', () => {
  it('keeps to the size and never leaves half a character', () => {
    const texts = fc.string({ unit: fc.constantFrom('a', '😀') });
    const property = fc.property(texts, fc.integer({ min: 1, max: 20 }), (text, max) => {
      for (const cut of [head, tail, clip].map((cutter) => cutter(text, max))) {
        assert.ok(
          cut.isWellFormed() && cut.length <= max && cut.length >= Math.min(text.length, max - 1),
        );
      }
      assert.ok(text.startsWith(head(text, max)) && text.endsWith(tail(text, max)));
    });
    fc.assert(property, { seed: 1 });
  });
});
