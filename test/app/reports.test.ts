import assert from 'node:assert/strict';
import { tellOfRejection } from '../../src/app/review/reports';

describe('The line that tells of a rejection', () => {
  const label = (paths) =>
    tellOfRejection({ texts: paths.map((shown) => ({ place: { shown }, before: 'a\n' })) }).label;

  it('names the files, and stays short however many there are', () => {
    assert.equal(label(['a.ts', 'b.ts']), 'You rejected changes in a.ts, b.ts.');
    const many = label(Array.from({ length: 5000 }, (_, n) => `src/${n}.ts`));
    assert.match(many, /^You rejected changes in src\/0\.ts, /);
    assert.ok(many.length < 250, many);
  });
});
