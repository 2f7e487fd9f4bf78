import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { namePreTokenizer } from '../../scripts/local-model/weights';
import { scratchFolder } from '../../scripts/programs';

describe('Converted weights', () => {
  const holding = (name: string) =>
    `GGUF default tokenizer.ggml.pre\x08\0\0\0\x07\0\0\0\0\0\0\0${name} default`;

  async function named(before: string) {
    const file = join(scratchFolder('gguf'), 'model.gguf');
    writeFileSync(file, holding(before));
    await namePreTokenizer(file, 'smollm');
    return readFileSync(file, 'utf8');
  }

  it('get the name of their pre-tokenizer, and no other byte changes', async () => {
    assert.equal(await named('default'), holding('smollm\0'));
  });

  it('keep a name that the converter knew', async () => {
    assert.equal(await named('jina-de'), holding('jina-de'));
  });
});
