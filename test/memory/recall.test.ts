import assert from 'node:assert/strict';
import { cp, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { Recall, type Embedder, type Source } from '../../src/memory/recall/recall';
import { splitChunks } from '../../src/memory/recall/text';

const LIMITS = { workMs: 20_000, chunks: 1_000, embeddedPerSearch: 1_000 };
const MEANINGS = [/car|automobile/, /dog|puppy/, /./];

describe('Recall', () => {
  let folder: string;
  let texts: Map<string, string[]>;
  let reads: string[];
  let embedded: string[];
  let recall: Recall;

  const sources = async (): Promise<Source[]> =>
    [...texts].map(([id, passages]) => ({
      id,
      version: passages.join(),
      async passages() {
        reads.push(id);
        if (passages.includes('unreadable')) throw new Error('The log is locked.');
        return passages.map((text) => ({ text, where: `in ${id}` }));
      },
    }));
  const embedder: Embedder = {
    id: 'test',
    async embed(batch) {
      embedded.push(...batch);
      return batch.map((text) => MEANINGS.map((meaning) => (meaning.test(text) ? 0.5 : 0)));
    },
  };
  const reopen = (limits = {}) =>
    (recall = new Recall({ folder, sources }, { ...LIMITS, ...limits }));
  const search = (query: string, options = {}) =>
    recall.search(query, { signal: new AbortController().signal, maxChars: 4_000, ...options });
  const onDisk = async () => (await readdir(folder)).map((name) => join(folder, name));

  beforeEach(async () => {
    folder = await mkdtemp(join(tmpdir(), 'loupe-recall-'));
    texts = new Map([
      ['a', ['The car is red.']],
      ['b', ['The dog is asleep.']],
    ]);
    reads = [];
    embedded = [];
    reopen();
  });
  afterEach(() => rm(folder, { recursive: true }));

  it('finds words, says where, and writes nothing without an embedder.', async () => {
    assert.equal(await search('Which dog?'), '[1] in b\nThe dog is asleep.');
    assert.match(await search('automobile'), /^Nothing found/);
    assert.deepEqual(await onDisk(), []);
  });

  for (const [query, text] of [
    ['数据库', '我们决定把数据库迁移到新的服务器。'],
    ['キャッシュ', '起動時にキャッシュを削除します。'],
    ['서버', '새 서버에서 실행합니다.'],
    ['redis', '用Redis保存会话'],
    ['retry limit', 'Raise MAX_RETRY_LIMIT.'],
    ['parseURL', 'Call parseUrl(text).'],
    ['deploy', 'The deployment failed.'],
    ['cafe\u0301', 'Caf\u00e9'],
  ] as const) {
    it(`finds "${text}" by "${query}".`, async () => {
      texts.set('c', [text]);
      assert.equal(await search(query), `[1] in c\n${text}`);
    });
  }

  it('cuts any text into short, well-formed chunks that lose only white space.', () => {
    const piece = fc.constantFrom(' ', '\n', '. ', '。', 'word', '😀'.repeat(300), 'x'.repeat(99));
    fc.assert(
      fc.property(fc.array(piece, { size: 'medium' }), (pieces) => {
        const chunks = [...splitChunks(pieces.join(''))];
        assert.equal(chunks.join('').replace(/\s/g, ''), pieces.join('').replace(/\s/g, ''));
        assert.ok(chunks.every((chunk) => chunk.isWellFormed() && [...chunk].length <= 500));
      }),
      { seed: 1 },
    );
  });

  it('returns the matching part of a long passage, once, within the size asked for.', async () => {
    const long = `${'Some filler. '.repeat(500)}The port is 8123. ${'More filler. '.repeat(500)}`;
    texts.set('c', [long]).set('fork', [long]);
    assert.match(await search('8123'), /^\[1\] in c\n.{0,500}The port is 8123.{0,500}$/);
    assert.match(await search('filler', { maxChars: 600 }), /^\[1\] in c\n.*filler\.$/);
    assert.equal((await search('filler', { maxChars: 50 })).length, 50);
  });

  it('reads and embeds only what changed, and drops what is gone.', async () => {
    assert.match(await search('automobile', { embedder }), /^\[1\] in a/);
    texts.set('a', ['The car is red.', 'It was sold.']).set('b', ['The dog is awake.']);
    await search('sold', { embedder });
    assert.deepEqual(embedded.slice(3), ['sold', 'It was sold.', 'The dog is awake.']);
    assert.match(await search('asleep'), /^Nothing found/);
    assert.deepEqual(reads, ['a', 'b', 'a', 'b']);
  });

  it('opens a cache of format 1 and embeds only the query.', async () => {
    await cp('test/fixtures/recall-1', folder, { recursive: true });
    assert.match(await search('puppy', { embedder }), /^\[1\] in b/);
    assert.deepEqual(embedded, ['puppy']);
  });

  it('embeds again for another model, or when a file is damaged.', async () => {
    await search('puppy', { embedder });
    const other = { ...embedder, id: 'other' };
    await search('puppy', { embedder: other });
    assert.equal(embedded.length, 6);
    await writeFile((await onDisk())[0]!, '{"format":1,"emb');
    reopen();
    assert.match(await search('puppy', { embedder: other }), /^\[1\] in b/);
    assert.equal(embedded.length, 8);
  });

  it('refuses a newer cache by name and leaves it alone.', async () => {
    await search('dog', { embedder });
    const [file] = await onDisk();
    await writeFile(file!, '{"format":2}');
    reopen();
    assert.match(await search('dog', { embedder }), /words only.*format 2.*\n\n\[1\] in b/);
    assert.equal(await readFile(file!, 'utf8'), '{"format":2}');
  });

  it('leaves a whole cache when several windows search at once.', async () => {
    await Promise.all([1, 2, 3, 4].map(() => reopen() && search('puppy', { embedder })));
    embedded = [];
    reopen();
    assert.match(await search('puppy', { embedder }), /^\[1\] in b/);
    assert.deepEqual(embedded, ['puppy']);
  });

  it('forgets a conversation that is deleted while it is being embedded.', async () => {
    let forgotten: Promise<void> | undefined;
    const embed: Embedder['embed'] = (batch, signal) => {
      if (batch.length > 1 && texts.delete('b')) forgotten = recall.forget('b');
      return embedder.embed(batch, signal);
    };
    await search('dog', { embedder: { id: 'test', embed } });
    await forgotten;
    assert.equal((await onDisk()).length, 1);
    assert.doesNotMatch(await search('dog', { embedder }), /in b/);
  });

  it('forgets a conversation that another window deleted.', async () => {
    await search('dog', { embedder });
    texts.delete('b');
    assert.match(await search('dog'), /^Nothing found/);
    assert.equal((await onDisk()).length, 1);
  });

  it('falls back to words, saying so, while the endpoint is down, wrong or silent.', async () => {
    const faults: Embedder['embed'][] = [
      () => Promise.reject(new Error('ECONNREFUSED')),
      async () => [],
    ];
    for (const embed of faults) {
      const found = await search('dog', { embedder: { id: 'test', embed } });
      assert.match(found, /^Searched by words only.*(ECONNREFUSED|one vector).*\n\n\[1\] in b/);
    }
    assert.match(await search('puppy', { embedder }), /^\[1\] in b/);
    reopen({ workMs: 20 });
    const embed: Embedder['embed'] = (_, signal) => setTimeout(60_000, [], { signal });
    assert.match(await search('dog', { embedder: { id: 'test', embed } }), /words only/);
  });

  it('embeds the rest when the endpoint refuses one text.', async () => {
    const embed: Embedder['embed'] = (batch, signal) =>
      batch.includes('The car is red.')
        ? Promise.reject(new Error('Too long'))
        : embedder.embed(batch, signal);
    const found = await search('puppy', { embedder: { id: 'test', embed } });
    assert.match(found, /1 of 2 passages.\n\n\[1\] in b/);
  });

  it('embeds a backlog over several searches, and says so until it is done.', async () => {
    reopen({ embeddedPerSearch: 1 });
    assert.match(await search('puppy', { embedder }), /^Not embedded yet.*1 of 2/);
    assert.match(await search('puppy', { embedder }), /^\[1\] in b/);
  });

  it('says what it left out when time or room runs out, or a source cannot be read.', async () => {
    const late = () => setTimeout(20).then(sources);
    recall = new Recall({ folder, sources: late }, { ...LIMITS, workMs: 0 });
    assert.match(await search('dog'), /not indexed yet: 2/);
    reopen({ chunks: 1 });
    assert.match(await search('dog'), /not searched: 1.\n\nNothing found/);
    reopen();
    texts.set('a', ['unreadable']);
    assert.match(await search('dog'), /could not be read: 1. The log is locked.\n\n\[1\] in b/);
  });

  it('stops when asked, and is whole at the next search.', async () => {
    const controller = new AbortController();
    const stopped = search('dog', { signal: controller.signal });
    controller.abort();
    await assert.rejects(stopped, { name: 'AbortError' });
    assert.match(await search('dog'), /^\[1\] in b/);
  });

  it('lets other work run while it indexes 1,000 conversations.', async () => {
    const words = (id: number) => Array.from({ length: 200 }, (_, at) => `w${id * at}`).join(' ');
    texts = new Map(Array.from({ length: 1_000 }, (_, id) => [`c${id}`, [words(id)]]));
    reopen({ chunks: Infinity });
    const readByNextTurn = new Promise<number>((done) => setImmediate(() => done(reads.length)));
    assert.match(await search(`w${999 * 199}`), /^\[1\] in c999/);
    assert.ok((await readByNextTurn) < 1_000);
  });
});
