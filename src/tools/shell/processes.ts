import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { win32 } from 'node:path';
import { promisify } from 'node:util';
import { within } from '../../common/within';

/** How long a tree has to end by itself. Twice this must fit the kernel's grace after Stop. */
export const TERM_GRACE_MS = 500;
const LIST_TIMEOUT_MS = 400;

interface Process {
  pid: number;
  parent: number;
  group: number;
}

/** The processes that `isRoot` picks, and all that descend from them. Not for Windows. */
export async function family(isRoot: (process: Process) => boolean): Promise<Process[]> {
  const stdout = await listProcesses('-opid=', '-oppid=', '-opgid=');
  const rows = [...stdout.matchAll(/(\d+) +(\d+) +(\d+)/g)].map(([, pid, parent, group]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
  }));
  const members = new Set(rows.filter(isRoot));
  for (const member of members) {
    for (const row of rows) if (row.parent === member.pid) members.add(row);
  }
  return [...members];
}

/** The processes whose environment holds `mark`. Windows does not show environments. */
export async function findMarked(mark: string): Promise<number[]> {
  if (process.platform === 'darwin') {
    const rows = (await listProcesses('-Eww', '-opid=', '-ocommand=')).split('\n');
    return rows.filter((row) => row.includes(mark)).map((row) => parseInt(row));
  }
  if (process.platform !== 'linux') return [];
  const isMarked = (pid: number): boolean => {
    try {
      return readFileSync(`/proc/${pid}/environ`).includes(mark);
    } catch {
      // It has ended, or belongs to another user.
      return false;
    }
  };
  return readdirSync('/proc').map(Number).filter(Boolean).filter(isMarked);
}

async function listProcesses(...options: string[]): Promise<string> {
  // Not the user's PATH, which may hold a folder that sandboxed commands can write.
  const env = { PATH: '/bin:/usr/bin:/run/current-system/sw/bin' };
  const limits = { timeout: LIST_TIMEOUT_MS, maxBuffer: Infinity };
  const listing = promisify(execFile)('ps', ['-A', ...options], { env, ...limits });
  return (await listing.catch(() => ({ stdout: '' }))).stdout;
}

/** Asks, and insists once `closed` or the grace is over. A negative id is a process group. */
export async function terminate(ids: number[], closed: Promise<unknown>): Promise<void> {
  signal(ids, 'SIGTERM');
  await within(TERM_GRACE_MS, closed);
  signal(ids, 'SIGKILL');
}

export async function terminateOnWindows(pid: number, closed: Promise<unknown>): Promise<void> {
  const taskkill = win32.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32/taskkill.exe');
  execFile(taskkill, ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
  await within(2 * TERM_GRACE_MS, closed);
}

function signal(ids: number[], name: NodeJS.Signals): void {
  for (const id of new Set(ids)) {
    try {
      process.kill(id, name);
    } catch {
      // It has ended already, or belongs to another user.
    }
  }
}
