import assert from 'node:assert/strict';
import { join } from 'node:path';
import type OpenAI from 'openai';
import { CACHE, run } from '../programs';
import { startEchoServer } from './echo-server';
import type * as Loop from './probes/loupe-loop';
import { inFreshProcess, sideBySide } from './sampling';
import type { Row } from './table';

/** The window is too large to fill, so that every loop sends the whole history. */
const MANY_STEPS = { steps: 200, bytes: 50, contextWindow: 1_000_000 };
const LARGE_ARGUMENT = { ...MANY_STEPS, steps: 1, bytes: 200_000 };

const PEERS = {
  'pi-agent-core': ['@mariozechner/pi-agent-core@0.73.1'],
  ai: ['ai@7.1.5', '@ai-sdk/openai-compatible@3.0.103'],
};

export function loop(): Promise<Row[]> {
  return compareWith('probes/bare-loop');
}

export async function peers(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [name, packages] of Object.entries(PEERS)) {
    const folder = join(CACHE, 'peers', name);
    await run('npm', [
      'install',
      '--ignore-scripts',
      '--no-audit',
      '--prefix',
      folder,
      ...packages,
    ]);
    const [step, ...others] = await compareWith(`peers/${name}.mjs`, folder);
    const own = [{ ...step, target: 1 }, ...others];
    rows.push(...own.map((row) => ({ ...row, measure: `Against ${name}: ${row.measure}` })));
  }
  return rows;
}

async function compareWith(file: string, installedIn?: string): Promise<[Row, ...Row[]]> {
  const { origin, lastBody } = await startEchoServer();
  const loupe = await inFreshProcess<typeof Loop>('probes/loupe-loop');
  const bare = await inFreshProcess<typeof Loop>('probes/bare-loop');
  const other = await inFreshProcess<typeof Loop>(file, installedIn);

  const trial = { origin, ...MANY_STEPS, steps: 3, system: '', tools: [] };
  await loupe(trial);
  const sent = lastBody();
  const tools = sent.tools.map(({ function: tool }: OpenAI.ChatCompletionFunctionTool) => {
    return { name: tool.name, description: tool.description, schema: tool.parameters };
  });
  const same = { origin, system: sent.messages[0].content, tools };
  await bare({ ...trial, ...same });
  assert.deepEqual(lastBody(), sent, 'The bare loop must send what Loupe sends.');

  const { many, otherMany, large, otherLarge } = await sideBySide({
    many: () => loupe({ ...same, ...MANY_STEPS }),
    otherMany: () => other({ ...same, ...MANY_STEPS }),
    large: () => loupe({ ...same, ...LARGE_ARGUMENT }),
    otherLarge: () => other({ ...same, ...LARGE_ARGUMENT }),
  });
  const { steps } = MANY_STEPS;
  return [
    { measure: 'CPU per step, ms', value: many.cpu / steps, against: otherMany.cpu / steps },
    { measure: 'CPU for a 200 KB argument, ms', value: large.cpu, against: otherLarge.cpu },
    { measure: 'Peak memory over 200 steps, MiB', value: many.peak, against: otherMany.peak },
    { measure: 'CPU to start and run one step, ms', value: many.start, against: otherMany.start },
  ];
}
