import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import type { Question } from '../../protocol';
import { ApprovalFrame, Verbatim, type ApprovalProps } from './approval-frame';
import { CommandApproval, getCommandTitle } from './command-approval';
import { EditApproval, getEditTitle } from './edit-approval';
import { FetchApproval, getFetchTitle } from './fetch-approval';
import { UserQuestionCard } from './user-question';

export function Approval({
  question,
  ...rest
}: Omit<ApprovalProps, 'title'> & { question: Question }): VNode {
  const props = { ...rest, title: getTitle(question) };
  switch (question.kind) {
    case 'edit':
      return <EditApproval {...props} question={question} />;
    case 'command':
    case 'save':
      return <CommandApproval {...props} question={question} />;
    case 'fetch':
      return <FetchApproval {...props} question={question} />;
    case 'ask':
      return <UserQuestionCard {...props} question={question} />;
    case 'tool':
      return (
        <ApprovalFrame {...props} always={l10n.t('Always allow {0}', question.name)}>
          <Verbatim text={question.input} />
          {question.cautions?.map((caution) => (
            <p class="reasons">{caution}</p>
          ))}
        </ApprovalFrame>
      );
  }
}

export function describeQuestion(question: Question): string {
  if (question.kind === 'ask') return l10n.t('Loupe asks: {0}', question.question);
  return l10n.t('Loupe is waiting for your approval. {0}', getTitle(question));
}

function getTitle(question: Question): string {
  switch (question.kind) {
    case 'edit':
      return getEditTitle(question);
    case 'command':
    case 'save':
      return getCommandTitle(question);
    case 'fetch':
      return getFetchTitle(question);
    case 'ask':
      return question.question;
    case 'tool':
      return l10n.t('Use the tool {0}?', question.name);
  }
}
