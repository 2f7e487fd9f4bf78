import { createHash } from 'node:crypto';
import { createWriteStream, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { HubApiError, listFiles, type ListFileEntry } from '@huggingface/hub';
import { modelProgress } from './progress';

export class ModelUnavailable extends Error {}

const hubUrl = () => process.env.HF_ENDPOINT ?? 'https://huggingface.co';
const megabytes = (bytes: number) => `${Math.ceil(bytes / 1e6).toLocaleString('en')} MB`;

const refused = (repo: string, status: number) =>
  new ModelUnavailable(`Hugging Face refused ${repo} with status ${status}.`);

const unavailable = (repo: string, error: unknown) =>
  error instanceof HubApiError
    ? refused(repo, error.statusCode)
    : new ModelUnavailable(`${hubUrl()} could not be reached for ${repo}.`, { cause: error });

export async function listRepository(repo: string): Promise<ListFileEntry[]> {
  const files: ListFileEntry[] = [];
  try {
    for await (const file of listFiles({ repo, hubUrl: hubUrl(), recursive: true }))
      files.push(file);
  } catch (error) {
    throw unavailable(repo, error);
  }
  return files.filter(({ type, path }) => type === 'file' && !path.includes('..'));
}

/** A file appears under its name only once it is whole, so an interrupted download is not used. */
export async function download(
  repo: string,
  files: ListFileEntry[],
  folder: string,
): Promise<void> {
  const missing = files.filter(({ path }) => !existsSync(join(folder, path)));
  if (missing.length === 0) return;
  const total = missing.reduce((sum, { size }) => sum + size, 0);
  console.log(`Downloading ${repo} (${megabytes(total)}) into ${folder}`);
  const advance = progress(total);
  for (const { path, size, lfs } of missing) {
    const response = await fetch(`${hubUrl()}/${repo}/resolve/main/${path}`).catch((error) => {
      throw unavailable(repo, error);
    });
    if (!response.ok) throw refused(repo, response.status);
    const target = join(folder, path);
    mkdirSync(dirname(target), { recursive: true });
    const partial = createWriteStream(`${target}.part`);
    const hash = createHash('sha256');
    await pipeline(async function* () {
      for await (const chunk of response.body!) {
        hash.update(chunk);
        advance(chunk.length);
        yield chunk;
      }
    }, partial);
    if (partial.bytesWritten !== size || (lfs && hash.digest('hex') !== lfs.oid)) {
      rmSync(partial.path);
      throw new Error(`${path} of ${repo} arrived damaged. Run the command again.`);
    }
    renameSync(partial.path, target);
  }
}

function progress(total: number) {
  const step = process.stdout.isTTY ? 1 : 10;
  let received = 0;
  let shown = 0;
  return (bytes: number) => {
    const before = Math.floor((100 * received) / total);
    received += bytes;
    const percent = Math.floor((100 * received) / total);
    if (percent > before)
      modelProgress.emit('step', `Downloading, ${percent}% of ${megabytes(total)}`);
    if (percent < shown + step) return;
    shown = percent - (percent % step);
    const end = process.stdout.isTTY && percent < 100 ? '\r' : '\n';
    process.stdout.write(`  ${percent}%  ${megabytes(received)} of ${megabytes(total)}${end}`);
  };
}
