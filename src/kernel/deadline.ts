import type { ToolContext } from './tool';

type Clock = Pick<ToolContext, 'untimed'> & { cancel(): void };

/** A timer that stands still while any `untimed` wait is pending. */
export function deadline(limitMs: number, expire: () => void): Clock {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let leftMs = limitMs;
  let since = 0;
  let waits = 1;
  const resume = (): void => {
    if (--waits > 0 || leftMs === Infinity) return;
    since = Date.now();
    timer = setTimeout(expire, leftMs);
  };
  const pause = (): void => {
    if (waits++ === 0) leftMs -= Date.now() - since;
    clearTimeout(timer);
  };
  resume();
  const untimed = <T>(waiting: Promise<T>): Promise<T> => {
    pause();
    return waiting.finally(resume);
  };
  return { untimed, cancel: pause };
}
