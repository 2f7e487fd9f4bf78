import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { ROOT } from '../programs';

export interface Job {
  name: string;
  /** Node's arguments. */
  args: string[];
  /** The job fails without running if this rejects. */
  needs?: Promise<unknown>;
}

/** One more than the cores, since tests also wait. Each editor takes about a gigabyte. */
const WIDTH = Number(process.env.LOUPE_JOBS) || Math.min(availableParallelism() + 1, 6);

export const MOCHA = 'node_modules/mocha/bin/mocha.js';
export const TYPES = [tsc('host', '.'), tsc('webview', 'src/webview')];

function tsc(name: string, project: string): Job {
  const cache = ['--incremental', '--tsBuildInfoFile', `node_modules/.cache/${name}.tsbuildinfo`];
  return {
    name: `${name} types`,
    args: ['node_modules/typescript/bin/tsc', '-p', project, ...cache],
  };
}

export function eslint(paths: string[]): Job {
  const args = ['node_modules/eslint/bin/eslint.js', '--no-warn-ignored', ...paths];
  return { name: 'eslint', args };
}

export function prettier(paths: string[]): Job {
  const options = ['--check', '--ignore-unknown', '--log-level=warn'];
  return {
    name: 'prettier',
    args: ['node_modules/prettier/bin/prettier.cjs', ...options, ...paths],
  };
}

/** Paths from the root, with `/`. */
export function listFiles(folder: string): string[] {
  return readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .map((path) => `${folder}/${path.replaceAll('\\', '/')}`)
    .sort();
}

export function isUnitTest(path: string): boolean {
  return /^test\/(?!(editor|browser|model)\/).*\.test\.ts$/.test(path);
}

/** A process for each folder: one that has loaded every test is slow to start programs. */
export function unitTests(files: string[]): Job[] {
  const folderOf = (file: string) => file.slice(0, file.lastIndexOf('/'));
  return [...new Set(files.map(folderOf))]
    .map((name) => ({ name, args: [MOCHA, ...files.filter((file) => folderOf(file) === name)] }))
    .sort((a, b) => b.args.length - a.args.length);
}

/** Runs all of `jobs` side by side, starting them in order, and throws at the end if any failed. */
export async function runJobs(jobs: Job[]): Promise<void> {
  const waiting = [...jobs];
  const failed: string[] = [];
  const start = Date.now();
  const work = async () => {
    for (let job; (job = waiting.shift());) if (!(await runJob(job))) failed.push(job.name);
  };
  await Promise.all(Array.from({ length: WIDTH }, work));
  if (failed.length > 0) throw new Error(`Failed: ${failed.join(', ')}`);
  console.log(`All passed in ${secondsSince(start)}.`);
}

/** Prints the output in one piece, so that it does not mix with another job's. */
async function runJob({ name, args, needs }: Job): Promise<boolean> {
  let start = Date.now();
  let output = '';
  let passed = false;
  try {
    await needs;
    start = Date.now();
    // Not `launch`: Ctrl+C must reach the job, which has editors of its own to end.
    const child = spawn(process.execPath, args, { cwd: ROOT, stdio: ['ignore', 'pipe', 'pipe'] });
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => (output += text));
    }
    const stop = () => child.kill();
    process.once('exit', stop);
    const [code] = await once(child, 'close').finally(() => process.off('exit', stop));
    passed = code === 0;
  } catch (error) {
    output += (error as Error).message;
  }
  const lines = output.replace(/^\n+/, '').trimEnd();
  console.log(
    `${passed ? 'ok' : 'FAILED'} ${name} (${secondsSince(start)})${lines && `\n${lines}\n`}`,
  );
  return passed;
}

function secondsSince(start: number): string {
  return `${Math.round((Date.now() - start) / 1000)} s`;
}
