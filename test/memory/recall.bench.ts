import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { Recall } from '../../src/memory/recall/recall';

let seed = 1;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
/** 30,000 words, a few of them very common, as in real text. */
const word = () => (Math.floor(30_000 ** random()) * 7_919).toString(36);
const passage = () => ({ text: Array.from({ length: 200 }, word).join(' '), where: 'bench' });

/** 1,000 conversations of about 10,000 characters each. */
const sources = Array.from({ length: 1_000 }, (_, id) => {
  const passages = Array.from({ length: 10 }, passage);
  return { id: String(id), version: '1', passages: async () => passages };
});

async function main() {
  const folder = mkdtempSync(join(tmpdir(), 'loupe-recall-'));
  const recall = new Recall({ folder, sources: async () => sources });
  const query = Array.from({ length: 8 }, word).join(' ');
  for (const search of ['first', 'second', 'third']) {
    const stalls = monitorEventLoopDelay();
    stalls.enable();
    const start = performance.now();
    const found = await recall.search(query, {
      signal: new AbortController().signal,
      maxChars: 99,
    });
    console.log(search, {
      complete: found.startsWith('[1]'),
      ms: Math.round(performance.now() - start),
      longestStallMs: Math.round(stalls.max / 1e6),
      heapMB: Math.round(process.memoryUsage().heapUsed / 1e6),
    });
    stalls.disable();
  }
  rmSync(folder, { recursive: true });
}

void main();
