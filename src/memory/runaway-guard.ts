import * as l10n from '@vscode/l10n';
import { isRecord } from '../common/json';
import type { Memory } from '../kernel/memory';
import { Pause } from '../kernel/scheduler';
import { news } from './news';

const RECENT_CALLS = 12;
const REPEATS = { warn: 3, pause: 5 };
const FAILURES = { warn: 4, pause: 8 };

/** Warns the model about repeated or failing calls, and pauses the run if it goes on. */
export function withRunawayGuard(memory: Memory): Memory {
  const calls = new Map<string, string>();
  let recent: { call: string | undefined; result: string; edit: boolean }[] = [];
  let repeats = 0;
  let failures = 0;
  let warned = false;
  return {
    append(message) {
      if (message.role === 'assistant') {
        calls.clear();
        repeats = 0;
      }
      for (const block of message.blocks) {
        if (block.type === 'tool_call') calls.set(block.id, block.name + block.input);
        if (block.type !== 'tool_result') continue;
        const call = calls.get(block.callId);
        const edit = isRecord(block.details) && block.details.kind === 'edit';
        // After an edit, the same check with the same result is not a repeat.
        if (edit) recent = recent.filter((past) => past.edit);
        if (recent.push({ call, result: block.text, edit }) > RECENT_CALLS) recent.shift();
        const same = recent.filter((past) => past.call === call && past.result === block.text);
        repeats = Math.max(repeats, same.length);
        failures = block.status === 'ok' ? 0 : failures + 1;
      }
      return memory.append(message);
    },
    async load(step) {
      if (warned && repeats >= REPEATS.pause) {
        throw new Pause(l10n.t('Paused: the agent keeps repeating the same call.'));
      }
      if (warned && failures >= FAILURES.pause) {
        throw new Pause(l10n.t('Paused: {0} calls in a row failed or were denied.', failures));
      }
      if (!warned && (repeats >= REPEATS.warn || failures >= FAILURES.warn)) {
        warned = true;
        const fault = repeats >= REPEATS.warn ? 'repeat with the same result' : 'keep failing';
        const text = `Your calls ${fault}. Try another way, or answer with what you have.`;
        await memory.append(news(text, l10n.t('Loupe warned the agent that it is stuck.')));
      }
      if (recent.length === RECENT_CALLS && failures === 0 && isVaried(recent)) warned = false;
      return memory.load(step);
    },
  };
}

function isVaried(recent: { call: string | undefined }[]): boolean {
  return new Set(recent.map(({ call }) => call)).size === recent.length;
}
