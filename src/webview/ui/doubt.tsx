import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import type { Doubt } from '../../protocol';
import { Icon } from './controls';

export function DoubtMark({ doubt }: { doubt?: Doubt }): VNode | null {
  if (!doubt) return null;
  const label = `${l10n.t('May not be the agent’s change.')} ${explainDoubt(doubt)}`;
  return <Icon name="question" label={label} />;
}

export function explainDoubt(doubt: Doubt): string {
  switch (doubt) {
    case 'slow':
      return l10n.t('Changed during a long command, when you or a program may have written too.');
    case 'terminal':
      return l10n.t('Changed while a command was running in your terminal too.');
    case 'job':
      return l10n.t('Changed while a background job was running too.');
    case 'command':
      return l10n.t('Changed while another conversation was running a command too.');
    case 'crash':
      return l10n.t('Changed at some time after a command began whose end was not seen.');
    case 'untimely':
      return l10n.t('Changed just before or after a command.');
    case 'git':
      return l10n.t('Git wrote it, and it may hold work from a stash or another branch.');
    case 'movedIn':
      return l10n.t('Older than the command, so this may be its only copy.');
  }
}
