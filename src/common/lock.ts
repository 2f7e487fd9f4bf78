import { hash, randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';

const HEARTBEAT_MS = 10_000;
const STALE_MS = 60_000;

const machine = (): string => hash('sha256', hostname()).slice(0, 8);

/**
 * Takes the folder for this process and returns what releases it, or undefined if it is taken.
 * Each contender makes its own file and then looks for others, so no two can both win. A dead
 * process frees its lock at once; the heartbeat covers reused ids and other machines.
 */
export function tryLock(folder: string): (() => void) | undefined {
  const name = `${machine()}.${process.pid}.${randomUUID()}.lock`;
  const file = join(folder, name);
  fs.writeFileSync(file, '');
  const heartbeat = setInterval(() => {
    fs.utimes(file, new Date(), new Date(), () => undefined);
  }, HEARTBEAT_MS).unref();
  const release = (): void => {
    clearInterval(heartbeat);
    fs.rmSync(file, { force: true });
  };
  if (!isLocked(folder, name)) return release;
  release();
  return undefined;
}

export function isLocked(folder: string, except?: string): boolean {
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  return names.some((name) => name.endsWith('.lock') && name !== except && isLive(folder, name));
}

function isLive(folder: string, name: string): boolean {
  const [owner, pid] = name.split('.');
  const touched = fs.statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (Date.now() - touched > STALE_MS) return false;
  try {
    return owner !== machine() || process.kill(Number(pid), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
