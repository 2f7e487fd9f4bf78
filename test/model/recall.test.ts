import assert from 'node:assert/strict';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import OpenAI from 'openai';
import { startLlamaCpp, type LocalModel } from '../../scripts/local-model';
import { Recall, type Embedder, type RecallSource } from '../../src/memory/recall/recall';

interface Question {
  kind: 'paraphrase' | 'identifier';
  query: string;
  /** The `where` of the passage that answers it. */
  answer: string;
}

async function readCorpus() {
  const file = await readFile('test/fixtures/recall-questions.txt', 'utf8');
  const questions: Question[] = [];
  const [, ...conversations] = file.trim().split('\n\n');
  const sources = conversations.map((lines, id): RecallSource => {
    const passages: { text: string; where: string }[] = [];
    for (const line of lines.split('\n')) {
      const kind = line[0] === '?' ? 'paraphrase' : line[0] === '=' ? 'identifier' : undefined;
      if (kind) questions.push({ kind, query: line.slice(2), answer: passages.at(-1)!.where });
      else passages.push({ text: line, where: `conversation ${id}, message ${passages.length}` });
    }
    return { id: String(id), version: '1', passages: async () => passages };
  });
  return { sources, questions };
}

describe('Recall with all-MiniLM-L6-v2 on llama.cpp', () => {
  const { signal } = new AbortController();
  let server: LocalModel;
  let folder: string;
  let embedder: Embedder;

  before(async () => {
    folder = await mkdtemp(join(tmpdir(), 'loupe-recall-'));
    server = await startLlamaCpp({ embeddings: true });
    const { baseUrl: baseURL, model } = server;
    const client = new OpenAI({ baseURL, apiKey: 'none', organization: null, project: null });
    embedder = {
      id: model,
      async embed(input, signal) {
        const { data } = await client.embeddings.create({ model, input }, { signal });
        return data.map(({ embedding }) => embedding);
      },
    };
  });
  after(async () => {
    await server?.stop();
    await rm(folder, { recursive: true });
  });

  /** A slow machine needs several searches to embed everything. */
  async function settled(recall: Recall, query: string, last = ''): Promise<string> {
    const text = await recall.search(query, { embedder, signal, maxChars: 999 });
    return text === last ? text : settled(recall, query, text);
  }

  it('finds more paraphrases than words alone do, and every exact identifier.', async () => {
    const { sources, questions } = await readCorpus();
    const recall = new Recall({ folder, sources: async () => sources });
    await settled(recall, 'anything');
    const tally = () => ({ questions: 0, lexical: 0, hybrid: 0 });
    const inTopFive = { paraphrase: tally(), identifier: tally() };
    for (const { kind, query, answer } of questions) {
      const isFound = async (embedder?: Embedder) => {
        const text = await recall.search(query, { embedder, signal, maxChars: 8_000 });
        assert.doesNotMatch(text, /words only/);
        return new RegExp(`^\\[[1-5]\\] ${answer}$`, 'm').test(text);
      };
      inTopFive[kind].questions++;
      if (await isFound()) inTopFive[kind].lexical++;
      if (await isFound(embedder)) inTopFive[kind].hybrid++;
    }
    console.table(inTopFive);
    const { paraphrase, identifier } = inTopFive;
    assert.ok(paraphrase.hybrid > paraphrase.lexical);
    assert.equal(identifier.lexical, identifier.questions);
    assert.equal(identifier.hybrid, identifier.questions);
  });

  it('embeds long passages of Chinese, Korean and code without losing the rest.', async () => {
    const passages = ['数据库迁移', '데이터베이스를 옮깁니다 ', '});[0].'].map((piece) => ({
      text: piece.repeat(200),
      where: 'filler',
    }));
    passages.push({ text: 'The puppy is asleep.', where: 'answer' });
    const sources = async () => [{ id: 'dense', version: '1', passages: async () => passages }];
    const text = await settled(new Recall({ folder, sources }), 'dog');
    assert.match(text, /^\[1\] answer$/m);
  });
});
