import assert from 'node:assert/strict';
import type { ToolSpec } from '../../../src/kernel/provider';
import { costOf } from './cost';

export const PROMPT = 'Echo until you are done.';
export const ECHO: ToolSpec = {
  name: 'echo',
  description: 'Echo text.',
  schema: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
};
const RESULT = 'export const total = items.reduce(add, 0);\n'.repeat(50);
const RESULT_BYTES = 2048;

/** The model calls `echo` `steps` times, each with `bytes` of text. */
export interface Job {
  origin: string;
  steps: number;
  bytes: number;
  contextWindow: number;
  /** For the other loops, what Loupe sends. */
  system: string;
  tools: ToolSpec[];
}

/** Runs an agent to its end, and gives its answer. */
export type Loop = (
  job: Job,
  baseUrl: string,
  echo: (input: unknown) => string,
) => Promise<unknown>;

/** A job of one step comes first, so that loading code is counted apart. */
export async function measureLoop(loop: Loop, job: Job) {
  const perform = async (steps: number, bytes: number) => {
    let calls = 0;
    const echo = (input: unknown) => {
      assert.equal((input as { text: string }).text.length, bytes);
      return `${++calls} ${RESULT}`.slice(0, RESULT_BYTES);
    };
    const baseUrl = `${job.origin}/${crypto.randomUUID()}/${steps}/${bytes}`;
    assert.equal(await loop(job, baseUrl, echo), 'Done.');
    assert.equal(calls, steps);
  };
  await perform(1, 20);
  const { user, system } = process.cpuUsage();
  return { start: (user + system) / 1000, ...(await costOf(() => perform(job.steps, job.bytes))) };
}
