import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { constants, homedir, tmpdir } from 'node:os';
import { basename, delimiter, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import which from 'which';

export const ROOT = resolve(__dirname, '..');
export const CACHE = resolve(process.env.LOUPE_CACHE ?? join(homedir(), '.cache', 'loupe'));

const START_TIMEOUT_MS = 300_000;
const STOP_TIMEOUT_MS = 5_000;
const KEPT_OUTPUT = 8_000;

const cleanups = new Set<() => void>();

/** Runs `cleanup` however this process ends, the newest first. Returns a function that cancels it. */
function atExit(cleanup: () => void): () => void {
  if (!process.listeners('exit').includes(cleanUp)) {
    process.on('exit', cleanUp);
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
      process.on(signal, () => process.exit(128 + constants.signals[signal]));
    }
  }
  cleanups.add(cleanup);
  return () => void cleanups.delete(cleanup);
}

function cleanUp() {
  for (const cleanup of [...cleanups].reverse()) cleanup();
}

/** Runs a script's body, and reports a failure as a message instead of a stack. */
export function runScript(main: () => Promise<void>): void {
  main().catch((error: Error) => {
    console.error(error.message);
    process.exit(1);
  });
}

/** A new folder that is removed when this process ends. */
export function scratchFolder(name: string, parent = tmpdir()): string {
  mkdirSync(parent, { recursive: true });
  const folder = realpathSync(mkdtempSync(join(parent, `loupe-${name}-`)));
  atExit(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** What a program needs to run, and none of this machine's keys, endpoints or proxies. */
export function cleanEnvironment(home: string): NodeJS.ProcessEnv {
  const kept = [
    'PATH',
    'SystemRoot',
    'ComSpec',
    'PATHEXT',
    'TEMP',
    'TMPDIR',
    'DISPLAY',
    'XAUTHORITY',
  ];
  return {
    ...Object.fromEntries(kept.map((name) => [name, process.env[name]])),
    HOME: home,
    USERPROFILE: home,
    LANG: 'C.UTF-8',
  };
}

/** Runs a program to its end. Its output is shown only if it fails, unless `stdio` says otherwise. */
export async function run(file: string, args: string[], options: SpawnOptions = {}): Promise<void> {
  const { exited, output } = launch(file, args, options);
  if ((await exited) !== 0) throw new Error(`${basename(file)} failed.\n${output()}`);
}

export interface Running {
  pid: number;
  exited: Promise<number | null>;
  /** The end of what it has printed. */
  output(): string;
  /** Polls until `probe` gives a value. Fails with the program's output if the program ends first. */
  until<T>(probe: () => T | undefined | Promise<T | undefined>): Promise<T>;
  stop(): Promise<void>;
}

/** Starts a program that ends, with its children, no later than this process. */
export function launch(file: string, args: string[], options: SpawnOptions = {}): Running {
  const grouped = process.platform !== 'win32';
  const child = spawn(file, args, {
    stdio: ['ignore', 'pipe', 'pipe'],
    ...options,
    detached: grouped,
  });
  const { pid } = child;
  if (pid === undefined) {
    child.on('error', () => {});
    throw new Error(`Could not start ${file}.`);
  }
  const signal = (name: NodeJS.Signals) => {
    try {
      process.kill(grouped ? -pid : pid, name);
    } catch {
      // It has ended already.
    }
  };
  const forget = atExit(() => signal('SIGKILL'));
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream
      ?.setEncoding('utf8')
      .on('data', (text) => (output = (output + text).slice(-KEPT_OUTPUT)));
  }
  let ended = false;
  const exited = once(child, 'exit').then(([code]) => {
    ended = true;
    signal('SIGKILL');
    forget();
    return code as number | null;
  });
  const stop = async () => {
    if (ended) return;
    signal('SIGTERM');
    const timer = setTimeout(signal, STOP_TIMEOUT_MS, 'SIGKILL');
    await exited;
    clearTimeout(timer);
  };
  const until: Running['until'] = async (probe) => {
    for (const deadline = Date.now() + START_TIMEOUT_MS; !ended && Date.now() < deadline;) {
      const value = await probe();
      if (value !== undefined) return value;
      await sleep(100);
    }
    await stop();
    throw new Error(`${basename(file)} did not start.\n${output}`);
  };
  return { pid, exited, output: () => output, until, stop };
}

/** A port on loopback that nothing listens on: `preferred` if it is free. */
export async function freePort(preferred = 0): Promise<number> {
  const server = createServer().listen(preferred, '127.0.0.1');
  try {
    await once(server, 'listening');
  } catch (error) {
    if (preferred === 0) throw error;
    return freePort();
  }
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export function findOnPath(...names: string[]): string | undefined {
  return names.map((name) => which.sync(name, { nothrow: true })).find((path) => path !== null);
}

export interface Tool {
  program: string;
  /** The conda-forge package that holds it, with a version if one is needed. */
  conda: string;
  /** How to install it without conda. */
  otherwise: string;
}

/** The path of a program: from PATH, else from conda-forge, installed once into the cache. */
export async function provide({ program, conda, otherwise }: Tool): Promise<string> {
  const prefix = join(CACHE, conda.replace(/[=>].*/, ''));
  const path = ['bin', 'Library/bin'].map((folder) => join(prefix, folder)).join(delimiter);
  const find = () => findOnPath(program) ?? which.sync(program, { path, nothrow: true });
  const found = find();
  if (found) return found;

  const missing = `${program} is not installed. Install it with:\n  ${otherwise}`;
  const installer = findOnPath('micromamba', 'mamba', 'conda');
  if (!installer) throw new Error(`${missing}\nor install micromamba, and it is fetched for you.`);
  console.log(`Installing ${conda} from conda-forge into ${prefix}`);
  const verb = existsSync(join(prefix, 'conda-meta')) ? 'install' : 'create';
  const args = [verb, '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', conda];
  await run(installer, args).catch((error: Error) => console.error(error.message));
  const installed = find();
  if (!installed) throw new Error(missing);
  return installed;
}
