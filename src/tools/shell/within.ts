/** Gives undefined if `work` takes longer than `ms` or `signal` aborts. Leaves no timer behind. */
export function within<T>(
  ms: number,
  work: Promise<T>,
  signal?: AbortSignal,
): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', giveUp);
      resolve(undefined);
    };
    const timer = ms === Infinity ? undefined : setTimeout(giveUp, ms);
    if (signal?.aborted) queueMicrotask(giveUp);
    signal?.addEventListener('abort', giveUp);
    void work.then(resolve, reject).finally(giveUp);
  });
}
