import MiniSearch from 'minisearch';
import type { Pace } from '../../common/pace';
import { extractTerms, splitChunks } from './text';

const MAX_QUERY_TERMS = 24;

export interface Passage {
  text: string;
  /** Tells the model where the text came from. */
  where: string;
}

export interface RecallSource {
  id: string;
  /** Changes when the content does. */
  version: string;
  passages(): Promise<Passage[]>;
}

/** A piece of a passage. It stays the same object for as long as its source holds its text. */
export interface Chunk extends Passage {
  source: string;
}

/** BM25 over the chunks of each source, in memory. */
export class WordIndex {
  private readonly sources = new Map<string, { version?: string; byText: Map<string, Chunk> }>();
  private readonly index = new MiniSearch<Chunk>({
    fields: ['text'],
    extractField: (chunk, field) => (field === 'id' ? chunk : chunk.text),
    tokenize: extractTerms,
    processTerm: (term) => term,
  });

  ids(): string[] {
    return [...this.sources.keys()];
  }

  chunks(id: string): Chunk[] {
    return [...(this.sources.get(id)?.byText.values() ?? [])];
  }

  isCurrent({ id, version }: RecallSource): boolean {
    return this.sources.get(id)?.version === version;
  }

  /** Touches only the chunks that differ. If it is interrupted, the next call finishes the job. */
  async update(source: RecallSource, pace: Pace): Promise<void> {
    const byText = this.sources.get(source.id)?.byText ?? new Map<string, Chunk>();
    const gone = new Set(byText.values());
    this.sources.set(source.id, { byText });
    for (const { text: whole, where } of await source.passages()) {
      for (const text of splitChunks(whole)) {
        await pace();
        const chunk = byText.get(text) ?? { source: source.id, text, where };
        if (!byText.has(text)) this.index.add(chunk);
        byText.set(text, Object.assign(chunk, { where }));
        gone.delete(chunk);
      }
    }
    await this.drop(gone, pace);
    this.sources.set(source.id, { version: source.version, byText });
  }

  async remove(id: string, pace: Pace): Promise<void> {
    delete this.sources.get(id)?.version;
    await this.drop(this.chunks(id), pace);
    this.sources.delete(id);
  }

  /** Best first. Terms are looked up one at a time, as a common one takes a while. */
  async search(query: string, pace: Pace): Promise<Chunk[]> {
    const scores = new Map<Chunk, number>();
    for (const term of [...new Set(extractTerms(query))].slice(0, MAX_QUERY_TERMS)) {
      await pace();
      // A prefix stands in for stemming, in any language that inflects by suffix.
      const prefix = Buffer.byteLength(term) > 3;
      for (const { id, score } of this.index.search(term, { prefix, tokenize: () => [term] })) {
        scores.set(id as Chunk, (scores.get(id as Chunk) ?? 0) + score);
      }
    }
    return bestFirst(scores);
  }

  private async drop(chunks: Iterable<Chunk>, pace: Pace): Promise<void> {
    for (const chunk of chunks) {
      await pace();
      this.index.remove(chunk);
      this.sources.get(chunk.source)?.byText.delete(chunk.text);
    }
  }
}

export function bestFirst(scores: Map<Chunk, number>): Chunk[] {
  return [...scores].sort(([, a], [, b]) => b - a).map(([chunk]) => chunk);
}
