import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gguf, GGUFValueType, serializeGgufMetadata } from '@huggingface/gguf';
import { relabel } from '../../scripts/local-model/relabel';
import { scratchFolder } from '../../scripts/programs';

describe('Converted weights', () => {
  it('get another architecture and pre-tokenizer, and keep their data', async () => {
    const folder = scratchFolder('gguf');
    const [from, to] = [join(folder, 'from.gguf'), join(folder, 'to.gguf')];
    const text = (value: string) => ({ type: GGUFValueType.STRING, value });
    const header = serializeGgufMetadata({
      version: { type: GGUFValueType.UINT32, value: 3 },
      tensor_count: { type: GGUFValueType.UINT64, value: 0n },
      kv_count: { type: GGUFValueType.UINT64, value: 4n },
      'general.architecture': text('llama'),
      'general.name': text('llama.like'),
      'llama.block_count': { type: GGUFValueType.UINT32, value: 36 },
      'tokenizer.ggml.pre': text('default'),
    });
    writeFileSync(from, Buffer.concat([header, Buffer.from('the tensors')]));

    await relabel(from, to, { architecture: 'smollm3', preTokenizer: 'smaug-bpe' });

    const { metadata, tensorDataOffset } = await gguf(to, { allowLocalFile: true });
    assert.deepEqual(metadata, {
      version: 3,
      tensor_count: 0n,
      kv_count: 4n,
      'general.architecture': 'smollm3',
      'general.name': 'llama.like',
      'smollm3.block_count': 36,
      'tokenizer.ggml.pre': 'smaug-bpe',
    });
    assert.equal(readFileSync(to).subarray(Number(tensorDataOffset)).toString(), 'the tensors');
  });
});
