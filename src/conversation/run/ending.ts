import * as l10n from '@vscode/l10n';
import type { Agent } from '../../agents/agent';
import { getErrorMessage } from '../../kernel/events';
import { Overflow } from '../../kernel/provider';
import type { Ending } from '../../kernel/scheduler';
import { ContextTooSmall } from '../../memory/compaction/compaction';
import type { Connection } from '../../providers/connection';
import { ProviderError } from '../../providers/transport/errors';
import type { EntryBody } from '../log/entry';
import type { Log } from '../log/log';
import { getOpenEntries } from '../log/recovery';
import { sumTotals } from '../log/totals';

type End = EntryBody & { type: 'end' };

/** The reason for a stop that the user did not ask for. The end of the run shows it. */
export class ForcedStop extends Error {
  override readonly name = 'AbortError';
}

export function createEndEntry({ outcome, cause }: Ending): End {
  if (cause === undefined) return { type: 'end', outcome };
  const end = { type: 'end', outcome, message: getErrorMessage(cause) } as const;
  if (cause instanceof ProviderError) return { ...end, fix: cause.fix };
  if (cause instanceof ContextTooSmall) return { ...end, fix: 'selectModel' };
  if (!(cause instanceof Overflow)) return end;
  const cure = l10n.t('Compacting did not help. Check the context window of the profile.');
  return { ...end, message: `${end.message} ${cure}`, fix: 'checkConnection' };
}

/** A window that the server chose can be changed there, and the run can then go on. */
export function withAdvice(ending: Ending, { advice }: Connection): Ending {
  if (!(ending.cause instanceof ContextTooSmall) || !advice) return ending;
  const cause = new ProviderError(`${ending.cause.message} ${advice}`, { fix: 'checkConnection' });
  return { ...ending, outcome: 'paused', cause };
}

/** Points the cure at the agent's own profile, which Select Model does not change. */
function withFixFor(agent: Agent | undefined, end: End): End {
  if (!agent?.profile || !end.fix) return end;
  if (end.fix !== 'selectModel') return { ...end, fixFor: agent.profile };
  const cure = l10n.t(
    'The agent {0} names this profile: change that in its file, or choose another agent.',
    agent.name,
  );
  return { ...end, message: `${end.message} ${cure}`, fix: undefined };
}

/** Ends the run in the log, with its totals. */
export function logEnding(log: Log, id: string, ending: Ending, agent?: Agent): void {
  const entries = getOpenEntries(log);
  // It may have failed before it began.
  if (!entries.some((entry) => entry.type === 'run')) log.append({ type: 'run', id });
  if (ending.outcome === 'done' && !ending.text.trim()) {
    log.append({ type: 'notice', text: l10n.t('The model ended without an answer.') });
  }
  log.append({ ...withFixFor(agent, createEndEntry(ending)), ...sumTotals(entries) });
}
