import { createWriteStream, openAsBlob } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { buildGgufHeader, gguf, GGUFValueType, type GGUFTypedMetadata } from '@huggingface/gguf';

/** As llama.cpp names them. */
export interface Labels {
  architecture: string;
  preTokenizer: string;
}

/** Copies a GGUF file under other labels. The tensors stay as they are. */
export async function relabel(from: string, to: string, labels: Labels): Promise<void> {
  const parsed = await gguf(from, { allowLocalFile: true, typedMetadata: true });
  const oldPrefix = new RegExp(`^${parsed.metadata['general.architecture']}(?=\\.)`);
  const metadata = {
    ...Object.fromEntries(
      Object.entries(parsed.typedMetadata).map(([key, value]) => [
        key.replace(oldPrefix, labels.architecture),
        value,
      ]),
    ),
    'general.architecture': { type: GGUFValueType.STRING, value: labels.architecture },
    'tokenizer.ggml.pre': { type: GGUFValueType.STRING, value: labels.preTokenizer },
  } as GGUFTypedMetadata;
  const file = await openAsBlob(from);
  const header = await buildGgufHeader(file, metadata, parsed);
  const copy = new Blob([header, file.slice(Number(parsed.tensorDataOffset))]);
  await pipeline(copy.stream(), createWriteStream(to));
}
