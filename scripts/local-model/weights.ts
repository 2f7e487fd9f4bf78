import { existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { CACHE, provide } from '../programs';
import { download, listRepository } from './hub';
import { traitsOf } from './models';
import { OLLAMA, serveOllama } from './ollama';

const DEFAULT_QUANTISATION = 'Q4_K_M';
const HEADER_BYTES = 16_000_000;
/** What GGUF puts between a key and its string. */
const TYPE_AND_LENGTH_BYTES = 12;
const CONVERTER_INPUT = /^([^/]+\.(safetensors|json|model)|1_Pooling\/config\.json)$/;

/** The GGUF file for a local path or for `owner/repository[:quantisation]`, fetched once. */
export async function weightsOf(model: string): Promise<string> {
  if (model.endsWith('.gguf')) {
    if (!statSync(model, { throwIfNoEntry: false })?.isFile())
      throw new Error(`There is no file ${model}.`);
    return model;
  }
  const [, repo, quantisation = DEFAULT_QUANTISATION] =
    /^(\w[\w.-]*\/\w[\w.-]*)(?::(\w+))?$/.exec(model) ?? [];
  if (!repo) {
    throw new Error(
      `"${model}" is neither a .gguf file nor a Hugging Face repository such as owner/name.`,
    );
  }
  const folder = join(CACHE, 'models', repo);
  const precision = traitsOf(model).fullPrecision ? 'F16' : quantisation.toUpperCase();
  const weights = join(folder, `${precision}.gguf`);
  if (existsSync(weights)) return weights;

  mkdirSync(folder, { recursive: true });
  const release = await lock(folder, {
    stale: 60_000,
    retries: { forever: true, maxTimeout: 2000 },
  });
  try {
    if (!existsSync(weights)) await fetchWeights(repo, precision, join(folder, 'source'), weights);
  } finally {
    await release();
  }
  return weights;
}

async function fetchWeights(repo: string, precision: string, source: string, weights: string) {
  const files = await listRepository(repo);
  const gguf = files.find(({ path }) =>
    new RegExp(`^(?!mmproj).*[-._]${precision}\\.gguf$`, 'i').test(path),
  );
  if (gguf) {
    await download(repo, [gguf], source);
    renameSync(join(source, gguf.path), weights);
  } else if (files.some(({ path }) => path.endsWith('.safetensors'))) {
    await provide(OLLAMA);
    const input = files.filter(({ path }) => CONVERTER_INPUT.test(path));
    await download(repo, input, source);
    console.log(
      `Converting it to GGUF (${precision}) with Ollama. This takes a few minutes, once.`,
    );
    const ollama = await serveOllama();
    try {
      const paths = Object.fromEntries(input.map(({ path }) => [path, join(source, path)]));
      const quantize = precision === 'F16' ? undefined : precision;
      const converted = await ollama.create('converted', paths, { quantize });
      const { preTokenizer } = traitsOf(repo);
      if (preTokenizer) await namePreTokenizer(converted, preTokenizer);
      renameSync(converted, weights);
    } finally {
      await ollama.stop();
    }
  } else {
    throw new Error(`${repo} has neither a single ${precision} GGUF file nor safetensors.`);
  }
  rmSync(source, { recursive: true });
}

/**
 * Ollama's converter writes `default` for a pre-tokenizer that it does not know, and the model then
 * gets text in pieces that it was not trained on. NULs pad the name, so nothing in the file moves.
 */
export async function namePreTokenizer(gguf: string, name: string): Promise<void> {
  const file = await open(gguf, 'r+');
  try {
    const { buffer } = await file.read(Buffer.alloc(HEADER_BYTES), { position: 0 });
    const key = buffer.indexOf('tokenizer.ggml.pre');
    const value = key + 'tokenizer.ggml.pre'.length + TYPE_AND_LENGTH_BYTES;
    if (buffer.indexOf('default', key) === value) {
      await file.write(name.padEnd('default'.length, '\0'), value);
    }
  } finally {
    await file.close();
  }
}
