/** Gives undefined if `work` takes longer than `ms` or `signal` aborts. Leaves no timer behind. */
export function within<T>(
  ms: number,
  work: PromiseLike<T>,
  signal?: AbortSignal,
): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', giveUp);
      resolve(undefined);
    };
    const timer = ms === Infinity ? undefined : setTimeout(giveUp, Math.max(ms, 0));
    if (signal?.aborted) queueMicrotask(giveUp);
    signal?.addEventListener('abort', giveUp);
    void Promise.resolve(work).then(resolve, reject).finally(giveUp);
  });
}

/** Rejects once `signal` aborts, for work that cannot be told to stop. */
export async function abortable<T>(work: PromiseLike<T>, signal: AbortSignal): Promise<T> {
  const result = await within(Infinity, work, signal);
  signal.throwIfAborted();
  return result as T;
}
