import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { revealInvisible } from '../../common/invisible';
import type { CommandQuestion, SaveQuestion } from '../../protocol';
import { Revealed } from '../ui/controls';
import { ApprovalFrame, Verbatim, type ApprovalProps } from './approval-frame';

type Question = CommandQuestion | SaveQuestion;

export function getCommandTitle({ kind }: Question): string {
  return kind === 'save' ? l10n.t('Save before the command runs?') : l10n.t('Run this command?');
}

export function CommandApproval({
  question,
  ...props
}: ApprovalProps & { question: Question }): VNode {
  if (question.kind === 'save') {
    return (
      <ApprovalFrame {...props} takesReason={false}>
        <Verbatim text={question.paths.join('\n')} />
        <p class="reasons">
          {l10n.t('The command cannot see unsaved changes. If you deny, it runs without them.')}
        </p>
      </ApprovalFrame>
    );
  }
  const rules = revealInvisible(question.rules.join(', ')).join('');
  return (
    <ApprovalFrame
      {...props}
      warning={question.warning}
      always={rules !== '' && l10n.t('Always allow {0}', rules)}
    >
      <Verbatim text={question.command} />
      <div class="reasons">
        {[l10n.t('In {0}', question.folder), ...question.reasons].map((text) => (
          <p>
            <Revealed text={text} />
          </p>
        ))}
      </div>
    </ApprovalFrame>
  );
}
