import { type Pace } from '../../common/pace';
import type { VectorCache } from './vector-cache';
import { bestFirst, type Chunk } from './word-index';

const BATCH_SIZE = 16;

export interface Embedder {
  /** Changes with the endpoint or the model, whose vectors cannot be compared with another's. */
  id: string;
  /** Must reject promptly once `signal` aborts. */
  embed(texts: string[], signal: AbortSignal): Promise<number[][]>;
}

/** The vectors of one embedder, at one byte for each dimension. */
export class VectorIndex {
  private readonly vectors = new WeakMap<Chunk, Int8Array>();
  private readonly refused = new WeakSet<Chunk>();

  constructor(
    private readonly cache: VectorCache,
    readonly embedderId: string,
    readonly dimensions: number,
  ) {}

  /** Takes what the disk has for one source, and returns the chunks that still need embedding. */
  async load(source: string, chunks: Chunk[]): Promise<Chunk[]> {
    const missing = chunks.filter((chunk) => !this.vectors.has(chunk) && !this.refused.has(chunk));
    if (missing.length === 0) return [];
    const cached = await this.cache.read(source, this.embedderId);
    for (const chunk of missing) {
      const vector = cached(chunk.text);
      if (vector?.length === this.dimensions) this.vectors.set(chunk, vector);
    }
    return missing.filter((chunk) => !this.vectors.has(chunk));
  }

  async save(source: string, chunks: Chunk[]): Promise<void> {
    const byText = chunks.flatMap((chunk): [string, Int8Array][] => {
      const vector = this.vectors.get(chunk);
      return vector ? [[chunk.text, vector]] : [];
    });
    await this.cache.write(source, this.embedderId, byText);
  }

  has(chunk: Chunk): boolean {
    return this.vectors.has(chunk);
  }

  async add(
    chunks: Chunk[],
    embedder: Embedder,
    signal: AbortSignal,
    batchSize = BATCH_SIZE,
  ): Promise<void> {
    for (let start = 0; start < chunks.length; start += batchSize) {
      const batch = chunks.slice(start, start + batchSize);
      try {
        const texts = batch.map((chunk) => chunk.text);
        const vectors = await embed(embedder, texts, signal);
        batch.forEach((chunk, index) => this.vectors.set(chunk, vectors[index]!));
      } catch {
        // If this works, the fault is in one of the texts, which must not hold up the others.
        await embed(embedder, ['ping'], signal);
        if (batch.length > 1) await this.add(batch, embedder, signal, 1);
        else this.refused.add(batch[0]!);
      }
    }
  }

  /** Nearest first. */
  async search(query: Int8Array, chunks: Chunk[], pace: Pace): Promise<Chunk[]> {
    const scores = new Map<Chunk, number>();
    for (const chunk of chunks) {
      await pace();
      const vector = this.vectors.get(chunk);
      const score = vector ? dot(query, vector) / Math.sqrt(dot(vector, vector)) : 0;
      if (score > 0) scores.set(chunk, score);
    }
    return bestFirst(scores);
  }
}

export async function embed(
  embedder: Embedder,
  texts: string[],
  signal: AbortSignal,
): Promise<Int8Array[]> {
  signal.throwIfAborted();
  const vectors = await embedder.embed(texts, signal);
  if (vectors.length !== texts.length || vectors.some((vector) => vector.length === 0)) {
    throw new Error('the endpoint did not return one vector for each text');
  }
  return vectors.map((vector) => {
    const scale = 127 / Math.max(...vector.map(Math.abs));
    return Int8Array.from(vector, (value) => Math.round(value * scale));
  });
}

function dot(a: Int8Array, b: Int8Array): number {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += a[index]! * b[index]!;
  return sum;
}
