import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { FromWorker, Jobs } from './messages';
import type { MapOptions } from './types';

/** The worker holds what it has parsed, so it is kept for the pauses within a task. */
const IDLE_MS = 15 * 60_000;

let worker: Worker | undefined;
let idle: NodeJS.Timeout | undefined;
let lastId = 0;
const waiting = new Map<number, (message: FromWorker) => void>();

/** Runs a job in the one worker, which starts on first use and ends when idle. */
export async function askWorker<Job extends keyof Jobs>(
  job: Job,
  input: Jobs[Job]['input'],
  { signal, onProgress }: Partial<MapOptions> = {},
): Promise<Jobs[Job]['output']> {
  signal?.throwIfAborted();
  const id = ++lastId;
  const thread = (worker ??= startWorker());
  const cancel = () => {
    thread.postMessage({ id, job: 'cancel' });
    waiting.get(id)?.({ id, type: 'failed', message: 'Cancelled.' });
  };
  clearTimeout(idle);
  thread.ref();
  signal?.addEventListener('abort', cancel);
  const answer = await new Promise<Exclude<FromWorker, { type: 'progress' }>>((resolve) => {
    waiting.set(id, (message) =>
      message.type === 'progress' ? onProgress?.(message.done, message.total) : resolve(message),
    );
    thread.postMessage({ id, job, input });
  });
  signal?.removeEventListener('abort', cancel);
  waiting.delete(id);
  if (waiting.size === 0) {
    thread.unref();
    idle = setTimeout(() => void stopWorker(), IDLE_MS).unref();
  }
  signal?.throwIfAborted();
  if (answer.type === 'failed') throw new Error(`The code could not be parsed: ${answer.message}`);
  return answer.output as Jobs[Job]['output'];
}

export async function stopWorker(): Promise<void> {
  clearTimeout(idle);
  if (worker) await dropWorker(worker, 'The parser was stopped.');
}

function startWorker(): Worker {
  const thread = new Worker(join(__dirname, 'map-worker.js'), { execArgv: [] });
  thread.on('message', (message: FromWorker) => waiting.get(message.id)?.(message));
  thread.on('error', (error) => void dropWorker(thread, error.message));
  return thread;
}

async function dropWorker(thread: Worker, message: string): Promise<void> {
  if (worker !== thread) return;
  worker = undefined;
  for (const [id, tell] of waiting) tell({ id, type: 'failed', message });
  await thread.terminate();
}
