import assert from 'node:assert/strict';
import fc from 'fast-check';
import { readDiffLines } from '../../src/webview/transcript/cards/diff-lines';

const listMarks = (...lines: string[]) =>
  readDiffLines(['@@ -1 +1 @@', ...lines], 'ts')
    .slice(1)
    .map(({ runs }) => runs.map(({ text, isChanged }) => (isChanged ? text : '')).join(''));

describe('A diff in a card', () => {
  it('numbers a removed line in the old file, and the others in the new one', () => {
    const lines = [
      '@@ -9,2 +19,3 @@',
      ' a',
      '-b',
      '+c',
      '+d',
      '@@ -40 +51 @@',
      '-e',
      '\\ No',
      '+e',
    ];
    const numbers = readDiffLines(lines, '').flatMap(({ number }) => number ?? []);
    assert.deepEqual(numbers, [19, 10, 20, 21, 40, 51]);
  });

  it('marks the words that changed, and none in a line that is new', () => {
    assert.deepEqual(listMarks('-let total = sum(a);', '+let total = add(a);', '+go();'), [
      'sum',
      'add',
      '',
    ]);
    assert.deepEqual(listMarks('-// 先计算总价', '+// 再计算总价'), ['先', '再']);
  });

  it('colours each side as the code it is', () => {
    const lines = readDiffLines(['-/* a', '-b */', '+return'], 'ts');
    assert.deepEqual(
      lines.map(({ runs }) => runs[0]!.scope),
      ['hljs-comment', 'hljs-comment', 'hljs-keyword'],
    );
  });

  it('keeps every character', () => {
    const word = fc.constantFrom(
      'a',
      ' ',
      '\t',
      '"',
      "'",
      '`',
      '<b>',
      '&amp;',
      '/*',
      '😀',
      '总',
      'if',
    );
    const line = fc.tuple(fc.constantFrom(' ', '-', '+'), fc.array(word));
    const property = fc.property(
      fc.array(line),
      fc.constantFrom('ts', 'html', ''),
      (lines, language) => {
        const unified = lines.map(([sign, words]) => sign + words.join(''));
        const read = readDiffLines(unified, language);
        assert.deepEqual(
          read.map(({ sign, runs }) => sign + runs.map(({ text }) => text).join('')),
          unified,
        );
      },
    );
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
