import * as l10n from '@vscode/l10n';
import { messageOf } from '../kernel/events';
import { Overflow } from '../kernel/provider';
import type { Ending } from '../kernel/scheduler';
import { ContextTooSmall } from '../memory/compaction';
import { ProviderError } from '../providers/errors';
import type { EntryBody } from './entry';

export function endEntry({ outcome, cause }: Ending): EntryBody & { type: 'end' } {
  if (cause === undefined) return { type: 'end', outcome };
  const end = { type: 'end', outcome, message: messageOf(cause) } as const;
  if (cause instanceof ProviderError) return { ...end, fix: cause.fix };
  if (cause instanceof ContextTooSmall) return { ...end, fix: 'selectModel' };
  if (!(cause instanceof Overflow)) return end;
  const cure = l10n.t('Compacting did not help. Check the context window of the profile.');
  return { ...end, message: `${end.message} ${cure}`, fix: 'checkConnection' };
}
