import {
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { CACHE, provide } from '../programs';
import { download, listRepository } from './hub';
import { traitsOf } from './models';
import { OLLAMA, serveOllama } from './ollama';
import { modelProgress } from './progress';
import { relabel } from './relabel';

const DEFAULT_QUANTISATION = 'Q4_K_M';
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
  modelProgress.emit('step', 'Loading it');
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
    modelProgress.emit('step', 'Converting it, which takes a few minutes, once');
    const paths = Object.fromEntries(input.map(({ path }) => [path, join(source, path)]));
    await convert(repo, precision, paths, join(source, 'converted.gguf'));
    renameSync(join(source, 'converted.gguf'), weights);
  } else {
    throw new Error(`${repo} has neither a single ${precision} GGUF file nor safetensors.`);
  }
  rmSync(source, { recursive: true });
}

async function convert(repo: string, precision: string, paths: Record<string, string>, to: string) {
  const { convertedAsLlama } = traitsOf(repo);
  if (convertedAsLlama) {
    const config = JSON.parse(readFileSync(paths['config.json']!, 'utf8'));
    const asLlama = { ...config, architectures: ['LlamaForCausalLM'] };
    writeFileSync(paths['config.json']!, JSON.stringify(asLlama));
  }
  const ollama = await serveOllama();
  try {
    const quantize = precision === 'F16' ? undefined : precision;
    const converted = await ollama.create('converted', paths, { quantize });
    if (convertedAsLlama) await relabel(converted, to, convertedAsLlama);
    else renameSync(converted, to);
  } finally {
    await ollama.stop();
  }
}
