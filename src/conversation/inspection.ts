import { pairResults } from '../kernel/memory';
import { getCalls, type Message } from '../kernel/message';
import { wireRequest } from '../providers/connect';
import type { Profile } from '../providers/profile';
import { Context } from './log/context';
import type { Entry } from './log/entry';
import type { Log } from './log/log';

export type LoggedStep = Entry & { type: 'message'; index: number };

export function listSteps({ entries }: Log): LoggedStep[] {
  return entries.flatMap((entry, index) =>
    entry.type === 'message' && entry.message.role === 'assistant' ? { ...entry, index } : [],
  );
}

/**
 * A request depends only on the profile and the log before it, so it is built again by the code
 * that sent it, and need not be stored. Keys travel in headers, which are not part of it.
 */
export async function inspect({ entries, id }: Log, step: LoggedStep): Promise<object> {
  const { index, thread, message } = step;
  const before = entries.slice(0, index);
  const runStart = before.findLastIndex((entry) => entry.type === 'run');
  const start = thread
    ? before.findIndex((entry) => entry.type === 'delegation' && entry.id === thread)
    : runStart;
  const profile = foldProfile(before.slice(start));
  const request = Context.of(before, thread).request(thread ?? id);
  const sent = { ...request, messages: pairResults(request.messages) };
  const runEnd = entries.findIndex((entry, at) => at > index && entry.type === 'run');
  return {
    profile,
    timeline: formatTimeline(entries.slice(runStart, runEnd < 0 ? undefined : runEnd), message),
    request: profile ? await wireRequest(profile, sent) : sent,
    reply: message,
  };
}

/** The profile that the first of `entries` started with, and what the rest learned of its model. */
function foldProfile([start, ...later]: Entry[]): Profile | undefined {
  let profile = start?.type === 'run' || start?.type === 'delegation' ? start.profile : undefined;
  for (const entry of later) {
    if (entry.type === 'learned' && profile?.name === entry.profile) {
      profile = { ...profile, ...entry.facts };
    }
  }
  return profile;
}

function formatTimeline(run: Entry[], inspected: Message): string[] {
  const names = new Map<string, string>();
  const seconds = (ms: number) => `${(ms / 1000).toFixed(2)} s`.padStart(9);
  return run.flatMap((entry) => {
    if (entry.type !== 'message' || entry.ms === undefined) return [];
    const { message, ms, at, thread } = entry;
    for (const call of getCalls(message)) names.set(call.id, call.name);
    const [first] = message.blocks;
    const what = first?.type === 'tool_result' ? `tool ${names.get(first.callId)}` : 'model';
    const note = (thread ? ' (subagent)' : '') + (message === inspected ? ' <- this step' : '');
    return `at ${seconds(at - ms - (run[0]?.at ?? at))} took ${seconds(ms)}  ${what}${note}`;
  });
}
