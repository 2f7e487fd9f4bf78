import { unknownOutcome } from '../../kernel/memory';
import { createResult, getCalls, type ToolCall } from '../../kernel/message';
import type { Outcome } from '../../kernel/scheduler';
import { isNews } from '../../memory/news';
import { findTool } from '../../tools/table';
import type { Entry } from './entry';
import type { Log } from './log';
import { sumTotals } from './totals';

/** The entries since the last run ended. */
export function getOpenEntries({ entries }: Log): Entry[] {
  return entries.slice(entries.findLastIndex((e) => e.type === 'end' && !e.thread) + 1);
}

export function isUnfinished(log: Log): boolean {
  return getOpenEntries(log).some(
    (entry) => entry.type === 'run' || (entry.type === 'message' && !isNews(entry.message)),
  );
}

/** Ends what a crash left open. A call without a result is marked unknown, and never run again. */
export function recover(log: Log, outcome: Outcome | 'interrupted' = 'interrupted'): void {
  if (!isUnfinished(log)) return;
  const entries = getOpenEntries(log);
  const threads = new Map<string | undefined, Map<string, ToolCall>>([[undefined, new Map()]]);
  for (const entry of entries) {
    if (entry.type === 'delegation') threads.set(entry.id, new Map());
    if (entry.type === 'end') threads.delete(entry.thread);
    if (entry.type !== 'message') continue;
    const waiting = threads.get(entry.thread);
    for (const call of getCalls(entry.message)) waiting?.set(call.id, call);
    for (const block of entry.message.blocks) if ('callId' in block) waiting?.delete(block.callId);
  }
  for (const [thread, waiting] of [...threads].reverse()) {
    for (const call of waiting.values()) {
      const known = findTool(call.name)?.interrupted;
      const blocks = [known ? createResult(call, 'stopped', known) : unknownOutcome(call)];
      log.append({ type: 'message', message: { role: 'user', blocks }, thread });
    }
    log.append({ type: 'end', outcome, thread, ...(!thread && sumTotals(entries)) });
  }
}
