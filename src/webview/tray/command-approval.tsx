import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { revealInvisible } from '../../common/invisible';
import type { CommandQuestion, SaveQuestion } from '../../protocol';
import { describeAccess } from '../transcript/cards/command-result';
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
      <ApprovalFrame
        {...props}
        takesReason={false}
        allowLabel={l10n.t('Save and Run')}
        denyLabel={l10n.t('Run Without Saving')}
      >
        <Verbatim text={question.paths.join('\n')} />
        <p class="reasons">{l10n.t('The command cannot see unsaved changes.')}</p>
      </ApprovalFrame>
    );
  }
  const { command, folder, sandbox, background, reasons, warning } = question;
  return (
    <ApprovalFrame {...props} warning={warning} always={describeAlways(question)}>
      <Verbatim text={command} />
      <div class="reasons">
        {[
          describeAccess(sandbox),
          ...(background ? [l10n.t('It keeps running in the background until it is ended.')] : []),
          l10n.t('In {0}', folder),
          ...reasons,
        ].map((text) => (
          <p>
            <Revealed text={text} />
          </p>
        ))}
      </div>
    </ApprovalFrame>
  );
}

function describeAlways({ offersSandbox, rules }: CommandQuestion): string | false {
  if (offersSandbox) return l10n.t('Allow sandboxed commands in this conversation');
  return rules.length > 0 && l10n.t('Always allow {0}', revealInvisible(rules.join(', ')).join(''));
}
