import * as l10n from '@vscode/l10n';
import type { Agent } from '../agents/agent';
import { messageOf } from '../kernel/events';
import { Overflow } from '../kernel/provider';
import type { Ending } from '../kernel/scheduler';
import { ContextTooSmall } from '../memory/compaction';
import { ProviderError } from '../providers/errors';
import type { EntryBody } from './entry';

type End = EntryBody & { type: 'end' };

export function endEntry({ outcome, cause }: Ending): End {
  if (cause === undefined) return { type: 'end', outcome };
  const end = { type: 'end', outcome, message: messageOf(cause) } as const;
  if (cause instanceof ProviderError) return { ...end, fix: cause.fix };
  if (cause instanceof ContextTooSmall) return { ...end, fix: 'selectModel' };
  if (!(cause instanceof Overflow)) return end;
  const cure = l10n.t('Compacting did not help. Check the context window of the profile.');
  return { ...end, message: `${end.message} ${cure}`, fix: 'checkConnection' };
}

/** Points the cure at the agent's own profile, which Select Model does not change. */
export function withFixFor(agent: Agent | undefined, end: End): End {
  if (!agent?.profile || !end.fix) return end;
  if (end.fix !== 'selectModel') return { ...end, fixFor: agent.profile };
  const cure = l10n.t(
    'The agent {0} names this profile: change that in its file, or choose another agent.',
    agent.name,
  );
  return { ...end, message: `${end.message} ${cure}`, fix: undefined };
}
