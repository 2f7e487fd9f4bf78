import { spawn, type ChildProcess } from 'node:child_process';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { within } from '../../common/within';
import { family, findMarked, TERM_GRACE_MS, terminate, terminateOnWindows } from './processes';

/**
 * Runs its arguments as a program. Descriptor 3 is a socket to us: it carries the exit code, and
 * when it closes, even because we were killed, the first line ends the process group. `cat` makes
 * the output one ordered pipe, where Node would give two sockets on which `>/dev/stderr` fails.
 * Descriptor 9 keeps that pipe open for children that redirect their output, so we know of them.
 */
const SUPERVISOR = `(trap '' TERM; read _ <&3; kill -s KILL 0) >/dev/null 2>&1 &
{ "$@" 2>&1 9>&1 3>&-; echo $? >&3; } | (trap '' TERM; exec cat)`;

const DAEMON_POLL_MS = 1_000;

export interface Launch {
  argv: [program: string, ...args: string[]];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** A `NAME=value` in `env` by which to find daemons, which leave both the group and the pipe. */
  mark?: string;
}

/** A program with no terminal and no input, and everything that it starts. */
export class ProcessTree {
  /** Absent while the program runs, and if it was stopped. */
  exitCode?: number;
  running = true;
  wasStopped = false;
  /** Stopping failed. Windows cannot find what a program started once the program has ended. */
  wasAbandoned = false;
  /** The program itself has ended. */
  readonly exited: Promise<void>;
  /** So has all that it started, and the output is complete. */
  readonly closed: Promise<void>;
  private readonly child: ChildProcess;
  private readonly mark?: string;
  private readonly released = new AbortController();
  private isGroupAlive = true;
  private stopping?: Promise<void>;

  constructor({ argv, mark, ...place }: Launch, onText: (text: string) => void) {
    this.mark = mark;
    const windows = process.platform === 'win32';
    const child = (this.child = windows
      ? spawn(argv[0], argv.slice(1), {
          ...place,
          stdio: ['ignore', 'pipe', 'pipe'],
          windowsHide: true,
        })
      : spawn('/bin/sh', ['-c', SUPERVISOR, 'sh', ...argv], {
          ...place,
          stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
          detached: true,
        }));
    const lifeline = child.stdio[3] as Duplex | undefined;
    lifeline?.on('error', () => undefined);
    child.on('error', (error) => onText(`Could not start ${argv[0]}: ${error.message}\n`));
    child.stderr?.setEncoding('utf8').on('data', onText);
    child.stdout?.setEncoding('utf8').on('data', onText);
    child.stdout?.on('close', () => lifeline?.end());
    const groupClosed = new Promise((resolve) => child.on('close', resolve));
    this.closed = groupClosed.then(async () => {
      this.isGroupAlive = false;
      const { signal } = this.released;
      while (!signal.aborted && (await this.findDaemons()).length > 0) {
        await sleep(DAEMON_POLL_MS, undefined, { signal }).catch(() => undefined);
      }
      this.running = false;
    });
    this.exited = new Promise((resolve) => {
      const report = (code: Buffer | number | null): void => {
        if (code !== null && !this.stopping) this.exitCode = Number(code.toString());
        resolve();
      };
      if (lifeline) lifeline.once('data', report);
      else child.once('exit', report);
      void groupClosed.then(() => resolve());
    });
  }

  /** Asks, then insists, and returns whether or not that worked. */
  stop(): Promise<void> {
    return (this.stopping ??= this.end());
  }

  private async end(): Promise<void> {
    const { pid, stdio, exitCode } = this.child;
    if (!this.running || pid === undefined) return;
    if (process.platform !== 'win32') {
      // Also the groups that its descendants made, as `timeout` and test runners do.
      const members = this.isGroupAlive ? await family(({ group }) => group === pid) : [];
      const groups = this.isGroupAlive ? [pid, ...members.map(({ group }) => group)] : [];
      this.wasStopped = true;
      await terminate([...groups.map((id) => -id), ...(await this.findDaemons())], this.closed);
    } else if (exitCode === null) {
      await terminateOnWindows(pid, this.closed);
      [this.wasStopped, this.wasAbandoned] = [!this.running, this.running];
    } else this.wasAbandoned = true;
    this.released.abort();
    for (const stream of stdio) stream?.destroy();
    await within(TERM_GRACE_MS, this.closed);
  }

  private async findDaemons(): Promise<number[]> {
    return this.mark ? findMarked(this.mark) : [];
  }
}
