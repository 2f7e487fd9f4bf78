import pLimit from 'p-limit';
import { createPacer, type Pace } from '../../common/pace';
import { getErrorMessage } from '../../kernel/events';
import { splitChunks } from './text';
import { VectorCache } from './vector-cache';
import { embed, VectorIndex, type Embedder } from './vector-index';
import { bestFirst, WordIndex, type Chunk, type RecallSource } from './word-index';

export type { Embedder, RecallSource };

const LIMITS = {
  /** Indexing and embedding stop this long after a search was asked for. The tool has 30 s. */
  workMs: 15_000,
  /** Bounds memory. Sources that come after this many chunks are not searched. */
  chunks: 50_000,
  /** Bounds what one search can spend at a paid endpoint. */
  embeddedPerSearch: 1_000,
};
const MAX_HITS = 8;
const FUSED_RANKS = 50;
/** Small, so that the best hit of either ranking beats one that is middling in both. */
const RANK_OFFSET = 2;

export interface SearchOptions {
  embedder?: Embedder;
  signal: AbortSignal;
  maxChars: number;
}

/** What the parts of one search share. */
interface Search {
  stop: AbortSignal;
  overtime: AbortSignal;
  pace: Pace;
  /** Tell the model how this search fell short. */
  caveats: string[];
}

/** Searches sources by their words and, given an embedder, by meaning. Works only when asked. */
export class Recall {
  private readonly inTurn = pLimit(1);
  private readonly words = new WordIndex();
  private readonly cache: VectorCache;
  private vectors?: VectorIndex;

  /** `sources` lists all that exist, the most valuable first. `folder` may be deleted at any time. */
  constructor(
    private readonly options: { folder: string; sources: () => Promise<RecallSource[]> },
    private readonly limits = LIMITS,
  ) {
    this.cache = new VectorCache(options.folder);
  }

  /** Brings the index up to date as far as the limits allow, and gives the text for the model. */
  async search(query: string, { embedder, signal, maxChars }: SearchOptions): Promise<string> {
    const overtime = AbortSignal.timeout(this.limits.workMs);
    const search: Search = { stop: signal, overtime, pace: createPacer(signal), caveats: [] };
    const [question = ''] = splitChunks(query);
    // Asked at once, so that a search which waits its turn still has the time for this.
    const meaning = embedder && embed(embedder, [question], AbortSignal.any([signal, overtime]));
    meaning?.catch(() => undefined);

    return this.inTurn(async () => {
      const ids = await this.refresh(search);
      const rankings = [await this.words.search(question, search.pace)];
      try {
        const [vector] = (await meaning) ?? [];
        if (embedder && vector) rankings.push(await this.nearest(vector, ids, embedder, search));
      } catch (error) {
        signal.throwIfAborted();
        search.caveats.push(
          `Searched by words only, as embeddings failed: ${getErrorMessage(error)}`,
        );
      }
      return report(fused(rankings), search.caveats, maxChars);
    });
  }

  /** Call it once `sources` no longer lists `id`. */
  forget(id: string): Promise<void> {
    return this.inTurn(async () => {
      await this.words.remove(id, createPacer(new AbortController().signal));
      await this.cache.remove(id);
    });
  }

  /** Returns the ids of the sources to search. */
  private async refresh({ overtime, pace, caveats }: Search): Promise<string[]> {
    const sources = await this.options.sources();
    const searched = new Set<string>();
    const unreadable: string[] = [];
    let chunks = 0;
    let waiting = 0;
    for (const source of sources) {
      if (chunks >= this.limits.chunks) break;
      if (!this.words.isCurrent(source)) {
        if (overtime.aborted) waiting++;
        else
          await this.words.update(source, pace).catch((e) => unreadable.push(getErrorMessage(e)));
      }
      await pace();
      searched.add(source.id);
      chunks += this.words.chunks(source.id).length;
    }
    for (const id of this.words.ids()) if (!searched.has(id)) await this.words.remove(id, pace);
    // Another window may have deleted a conversation while this one was embedding it.
    await this.cache.keepOnly(sources.map((source) => source.id));

    const left = sources.length - searched.size;
    if (left) caveats.push(`The index is full. Oldest conversations not searched: ${left}.`);
    if (waiting) caveats.push(`Conversations not indexed yet: ${waiting}. Search again for them.`);
    if (unreadable.length) {
      caveats.push(`Sources that could not be read: ${unreadable.length}. ${unreadable[0]}`);
    }
    return [...searched];
  }

  private async nearest(query: Int8Array, ids: string[], embedder: Embedder, search: Search) {
    const { stop, overtime, pace, caveats } = search;
    if (this.vectors?.embedderId !== embedder.id || this.vectors.dimensions !== query.length) {
      this.vectors = new VectorIndex(this.cache, embedder.id, query.length);
    }
    const { vectors, words } = this;
    const missing: Chunk[][] = [];
    for (const id of ids) missing.push(await vectors.load(id, words.chunks(id)));

    const due = missing.flat().slice(0, this.limits.embeddedPerSearch);
    await vectors.add(due, embedder, AbortSignal.any([stop, overtime])).catch((error) => {
      if (!overtime.aborted) caveats.push(`Embedding stopped: ${getErrorMessage(error)}`);
    });
    const grown = new Set(due.filter((chunk) => vectors.has(chunk)).map((chunk) => chunk.source));
    for (const id of grown) await vectors.save(id, words.chunks(id));

    const chunks = ids.flatMap((id) => words.chunks(id));
    const bare = chunks.filter((chunk) => !vectors.has(chunk)).length;
    if (bare) {
      caveats.push(
        `Not embedded yet, so searched by words only: ${bare} of ${chunks.length} passages.`,
      );
    }
    return vectors.search(query, chunks, pace);
  }
}

/** Reciprocal rank fusion, which needs no common scale between the rankings. */
function fused(rankings: Chunk[][]): Chunk[] {
  const scores = new Map<Chunk, number>();
  for (const ranking of rankings) {
    ranking.slice(0, FUSED_RANKS).forEach((chunk, rank) => {
      scores.set(chunk, (scores.get(chunk) ?? 0) + 1 / (RANK_OFFSET + rank));
    });
  }
  return bestFirst(scores);
}

function report(ranked: Chunk[], caveats: string[], maxChars: number): string {
  // A forked conversation repeats the text of its original.
  const hits = ranked
    .filter((chunk, index) => ranked.findIndex(({ text }) => text === chunk.text) === index)
    .slice(0, MAX_HITS)
    .map(({ where, text }, index) => `[${index + 1}] ${where}\n${text}`);
  const parts = [...caveats, ...(hits.length ? hits : ['Nothing found. Try other words.'])];
  while (parts.length > caveats.length + 1 && parts.join('\n\n').length > maxChars) parts.pop();
  return parts.join('\n\n').slice(0, maxChars).toWellFormed();
}
