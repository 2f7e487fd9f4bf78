import assert from 'node:assert/strict';
import { KEPT_CHARS, Output } from '../../../src/tools/shell/output';

describe('command output', () => {
  it('loses its escape codes wherever the chunks are cut', () => {
    const raw = '\x1b[1;31mred\x1b[0m\r\n\x1b]0;title\x071%\r2%\x00\n';
    for (let cut = 0; cut <= raw.length; cut++) {
      const output = new Output();
      output.append(raw.slice(0, cut));
      output.append(raw.slice(cut));
      assert.equal(output.page(0, 100).text, 'red\n1%\n2%\n');
    }
  });

  it('pages through everything without splitting a character', () => {
    const output = new Output();
    const whole = 'a😀'.repeat(KEPT_CHARS / 2);
    output.append(whole);
    let read = '';
    while (read.length < output.length) read += output.page(read.length, 50_000).text;
    assert.ok(read === whole);
  });

  it('keeps only the start and end of a flood', () => {
    const output = new Output();
    for (const letter of 'abcdef') output.append(letter.repeat(KEPT_CHARS));
    const page = output.page(KEPT_CHARS, 2);
    assert.ok(page.start >= 4 * KEPT_CHARS);
    assert.equal(
      output.excerpt(0, 6, (from, to) => `${from}-${to}`),
      `aa\n2-${6 * KEPT_CHARS - 4}\nffff`,
    );
  });
});
