import type { Check, Verdict } from '../../citations/types';
import { listen, post } from '../host';

const waiting = new Map<number, (verdict: Verdict) => void>();
const unsent: Check[] = [];
// An answer to the page that this one replaced must not be taken for one of its own.
let lastId = Date.now();

listen((message) => {
  if (message.type !== 'citations') return;
  for (const [id, verdict] of Object.entries(message.verdicts)) {
    waiting.get(+id)?.(verdict);
    waiting.delete(+id);
  }
});

/** Citations that appear together are checked in one message. Returns the function that cancels. */
export function requestVerdict(
  check: Omit<Check, 'id'>,
  receive: (verdict: Verdict) => void,
): () => void {
  const id = ++lastId;
  if (unsent.length === 0) {
    queueMicrotask(() => post({ type: 'checkCitations', checks: unsent.splice(0) }));
  }
  unsent.push({ id, ...check });
  waiting.set(id, receive);
  return () => void waiting.delete(id);
}
