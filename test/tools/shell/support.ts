import { execFileSync } from 'node:child_process';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const describeOnPosix = process.platform === 'win32' ? describe.skip : describe;

/** Holds nothing from the machine's own environment. */
export function cleanEnvironment(home: string): NodeJS.ProcessEnv {
  return { HOME: home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, LANG: 'C.UTF-8' };
}

export async function until(condition: () => unknown): Promise<void> {
  for (let tries = 0; !(await condition()); tries++) {
    if (tries > 1_000) throw new Error(`Never came true: ${String(condition)}`);
    await sleep(20);
  }
}

/** A process that has ended but was not collected counts as gone. */
export function isAlive(pid: number | string): boolean {
  const table = execFileSync('ps', ['-A', '-opid=', '-ostat='], { encoding: 'utf8' });
  return new RegExp(`^ *${pid} +[^Z ]`, 'm').test(table);
}
