import { hash } from 'node:crypto';
import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { isRecord, tryParse } from '../../common/json';
import { replaceFile } from '../../common/replace-file';
import { refuseNewer } from '../../common/stored-format';

const FORMAT = 1;
/** Also matches the temporary file of a write that a crash cut short. */
const FILE_NAME = /^([\da-f]{32})\.json/;

/**
 * One file of vectors for each source, keyed by a hash of the text, which is not stored. A file is
 * replaced whole, so two windows can cost each other some work but cannot damage it.
 */
export class VectorCache {
  constructor(private readonly folder: string) {}

  /** Finds nothing if the file is missing, damaged, or from another embedder. */
  async read(source: string, embedder: string): Promise<(text: string) => Int8Array | undefined> {
    const file = this.getFile(source);
    const json = await readFile(file, 'utf8').then(tryParse, () => undefined);
    if (isRecord(json)) refuseNewer(file, json.format, FORMAT);
    const vectors = z
      .object({ embedder: z.literal(hashKey(embedder)), vectors: z.record(z.string(), z.string()) })
      .safeParse(json).data?.vectors;
    return (text) => {
      const base64 = vectors?.[hashKey(text)];
      return base64 ? new Int8Array(Buffer.from(base64, 'base64')) : undefined;
    };
  }

  async write(source: string, embedder: string, byText: [string, Int8Array][]): Promise<void> {
    const vectors = Object.fromEntries(
      byText.map(([text, vector]) => [hashKey(text), Buffer.from(vector).toString('base64')]),
    );
    const json = JSON.stringify({ format: FORMAT, embedder: hashKey(embedder), vectors });
    await replaceFile(this.getFile(source), json);
  }

  remove(source: string): Promise<void> {
    return this.removeWhere((key) => key === hashKey(source));
  }

  keepOnly(sources: string[]): Promise<void> {
    const kept = new Set(sources.map(hashKey));
    return this.removeWhere((key) => !kept.has(key));
  }

  private async removeWhere(unwanted: (key: string) => boolean): Promise<void> {
    for (const name of await readdir(this.folder).catch(() => [])) {
      const key = FILE_NAME.exec(name)?.[1];
      if (key && unwanted(key)) await rm(join(this.folder, name), { force: true });
    }
  }

  private getFile(source: string): string {
    return join(this.folder, `${hashKey(source)}.json`);
  }
}

function hashKey(text: string): string {
  return hash('sha256', text).slice(0, 32);
}
