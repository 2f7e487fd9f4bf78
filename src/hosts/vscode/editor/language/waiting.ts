import { setTimeout as sleep } from 'node:timers/promises';
import { within } from '../../../../common/within';

const POLL_MS = 50;

/** The first answer that is not undefined or false, if one comes within `ms`. */
export async function poll<T>(
  ms: number,
  ask: () => T | false | undefined | PromiseLike<T | false | undefined>,
): Promise<T | undefined> {
  const deadline = Date.now() + ms;
  for (;;) {
    const answer = await within(deadline - Date.now(), Promise.resolve(ask()));
    if (answer !== undefined && answer !== false) return answer;
    if (Date.now() >= deadline) return undefined;
    await sleep(POLL_MS);
  }
}
