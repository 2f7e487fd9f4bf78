import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { contributes } from '../../package.json';
import type { SandboxAccess } from '../../src/tools/shell/details';
import { Shell } from '../../src/tools/shell/shell';
import { cleanEnvironment, scratchFolder } from '../programs';
import { projectOf } from './folders';
import type { Row } from './table';

const SAMPLES = 31;
/** A folder that changed just now is listed again each time, which is not the usual case. */
const SETTLE_MS = 2_100;

/** The median time of `true`, from the search for secret files to the cleaning up. */
export async function sandbox(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const files of [1_000, 18_000]) {
    const folder = projectOf(files);
    const env = cleanEnvironment(scratchFolder('home'));
    writeFileSync(join(folder, '.env'), 'API_KEY=0123456789abcdef\n');
    execFileSync('git', ['init', '-q'], { cwd: folder, env });
    const shell = new Shell({
      program: '/bin/bash',
      env,
      keyVariables: () => [],
      onJobsChange: () => undefined,
      roots: () => [folder],
      secretFiles: () => contributes.configuration.properties['loupe.secretFiles'].default,
    });
    await shell.prepare('read');
    if (!shell.hasSandbox) throw new Error('This machine has no sandbox to measure.');
    await sleep(SETTLE_MS);
    const { bare, read, write } = await measureMedians({
      bare: async () => execFileSync('/bin/bash', ['--norc', '-c', 'true'], { env }),
      read: () => runTrue(shell, folder, 'read'),
      write: () => runTrue(shell, folder, 'write'),
    });
    const among = `${files.toLocaleString('en')} files`;
    const target = files === 1_000 ? 30 : undefined;
    rows.push(
      { measure: `Added to bare bash by read access, ${among}, ms`, value: read - bare, target },
      { measure: `Added to bare bash by write access, ${among}, ms`, value: write - bare, target },
    );
    await shell.dispose();
  }
  return rows;
}

async function runTrue(shell: Shell, folder: string, access: SandboxAccess): Promise<void> {
  const { signal } = new AbortController();
  const job = await shell.start(
    { command: 'true', folder, sandbox: access, conversation: '' },
    signal,
  );
  await job.finished;
  if (job.result.exitCode !== 0) throw new Error(job.output.lastLines(1_000));
}

async function measureMedians<Name extends string>(
  contenders: Record<Name, () => Promise<unknown>>,
): Promise<Record<Name, number>> {
  const timed = Object.entries<() => Promise<unknown>>(contenders).map(([name, run]) => ({
    name,
    run,
    times: [] as number[],
  }));
  for (let sample = 0; sample < SAMPLES; sample++) {
    for (const { run, times } of timed) {
      const start = performance.now();
      await run();
      times.push(performance.now() - start);
    }
  }
  const medians = timed.map(({ name, times }) => [name, times.sort((a, b) => a - b)[SAMPLES >> 1]]);
  return Object.fromEntries(medians);
}
