import { spawn, type ChildProcess } from 'node:child_process';
import type { Duplex } from 'node:stream';
import { within } from '../../common/within';
import { family, TERM_GRACE_MS, terminate, terminateOnWindows } from './processes';

/**
 * Runs its arguments as a program. Descriptor 3 is a socket to us: it carries the exit code, and
 * when it closes, even because we were killed, the first line ends the process group. `cat` makes
 * the output one ordered pipe, where Node would give two sockets on which `>/dev/stderr` fails.
 * Descriptor 9 keeps that pipe open for children that redirect their output, so we know of them.
 */
const SUPERVISOR = `(trap '' TERM; read _ <&3; kill -s KILL 0) >/dev/null 2>&1 &
{ "$@" 2>&1 9>&1 3>&-; echo $? >&3; } | (trap '' TERM; exec cat)`;

export interface Launch {
  argv: [program: string, ...args: string[]];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** A program with no terminal and no input, and everything that it starts. */
export class ProcessTree {
  /** Absent while the program runs, and if it was stopped. */
  exitCode?: number;
  running = true;
  wasStopped = false;
  /** The program itself has ended. */
  readonly exited: Promise<void>;
  /** So has all that it started, and the output is complete. */
  readonly closed: Promise<void>;
  private readonly child: ChildProcess;
  private stopping?: Promise<void>;

  constructor({ argv, ...place }: Launch, onText: (text: string) => void) {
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
    this.closed = new Promise((resolve) =>
      child.on('close', () => {
        this.running = false;
        resolve();
      }),
    );
    this.exited = new Promise((resolve) => {
      const report = (code: Buffer | number | null): void => {
        if (code !== null && !this.stopping) this.exitCode = Number(code.toString());
        resolve();
      };
      if (lifeline) lifeline.once('data', report);
      else child.once('exit', report);
      void this.closed.then(resolve);
    });
  }

  /** Asks, then insists, and returns whether or not that worked. */
  stop(): Promise<void> {
    return (this.stopping ??= this.end());
  }

  private async end(): Promise<void> {
    const { pid, stdio, exitCode } = this.child;
    if (!this.running || pid === undefined) return;
    this.wasStopped = true;
    if (process.platform !== 'win32') {
      // Also the groups that its descendants made, as `timeout` and test runners do.
      const members = await family(({ group }) => group === pid);
      await terminate([-pid, ...members.map(({ group }) => -group)], this.closed);
    } else if (exitCode === null) await terminateOnWindows(pid, this.closed);
    for (const stream of stdio) stream?.destroy();
    await within(TERM_GRACE_MS, this.closed);
  }
}
