import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { sourceStrings } from './support/source-strings';

const read = (path) => JSON.parse(readFileSync(path, 'utf8'));
const slots = (text) => (text.match(/\{\d\}|command:[\w.]+/g) ?? []).sort();

describe('Simplified Chinese', () => {
  it('has every string of the host and the panel, with the same placeholders', () => {
    const bundle = read('l10n/bundle.l10n.zh-cn.json');
    assert.deepEqual(Object.keys(bundle).sort(), sourceStrings().sort());
    for (const [english, chinese] of Object.entries(bundle)) {
      assert.deepEqual(slots(chinese), slots(english), english);
    }
  });

  it('has every string of the manifest', () => {
    const used = readFileSync('package.json', 'utf8').match(/(?<="%)[\w.]+(?=%")/g);
    const [english, chinese] = [read('package.nls.json'), read('package.nls.zh-cn.json')];
    assert.deepEqual(Object.keys(english).sort(), [...new Set(used)].sort());
    assert.deepEqual(Object.keys(chinese), Object.keys(english));
    for (const key of used) {
      assert.match(chinese[key], /\p{Script=Han}/u, key);
      assert.deepEqual(slots(chinese[key]), slots(english[key]), key);
    }
  });
});
