import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 10;

/** Awaited inside a long loop, it lets the extension host's other work through, and Stop. */
export type Pace = () => Promise<void>;

export function createPacer(signal?: AbortSignal): Pace {
  let since = performance.now();
  return async () => {
    signal?.throwIfAborted();
    if (performance.now() - since < SLICE_MS) return;
    await setImmediate();
    since = performance.now();
  };
}
