import pLimit from 'p-limit';
import type { ToolContext } from '../../kernel/tool';

/** For the whole window. Searches have their own queue, so that a read never waits behind them. */
const QUEUES = { read: pLimit(8), search: pLimit(4) };

/** A model may make hundreds of calls in a step. The wait does not count towards a call's time. */
export function takeTurn<T>(
  queue: keyof typeof QUEUES,
  call: ToolContext,
  work: () => Promise<T>,
): Promise<T> {
  let begin: () => void;
  void call.untimed(new Promise<void>((resolve) => (begin = resolve)));
  return QUEUES[queue](() => {
    begin();
    call.signal.throwIfAborted();
    return work();
  });
}
