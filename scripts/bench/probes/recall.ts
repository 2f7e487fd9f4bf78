import assert from 'node:assert/strict';
import { homedir } from 'node:os';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { Recall } from '../../../src/memory/recall/recall';
import { costOf } from './cost';

let seed = 1;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
/** 30,000 words, a few of them very common, as in real text. */
const word = () => (Math.floor(30_000 ** random()) * 7_919).toString(36);
const passage = () => ({ text: Array.from({ length: 200 }, word).join(' '), where: 'bench' });

/** Each conversation has about 10,000 characters. */
export async function measure({ conversations }: { conversations: number }) {
  const sources = Array.from({ length: conversations }, (_, id) => {
    const passages = Array.from({ length: 10 }, passage);
    return { id: String(id), version: '1', passages: async () => passages };
  });
  const recall = new Recall({ folder: homedir(), sources: async () => sources });
  const query = Array.from({ length: 8 }, word).join(' ');
  const options = { signal: new AbortController().signal, maxChars: 99 };
  const search = async () => {
    const stalls = monitorEventLoopDelay();
    stalls.enable();
    // An index that is not complete says so first.
    const cost = await costOf(async () =>
      assert.match(await recall.search(query, options), /^\[1]/),
    );
    stalls.disable();
    return { ...cost, stall: stalls.max / 1e6 };
  };
  return { 'First search, which builds the index': await search(), 'Later search': await search() };
}
