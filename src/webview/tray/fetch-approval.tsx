import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import type { Question } from '../../protocol';
import { Line } from '../ui/controls';
import { ApprovalFrame, Verbatim, type ApprovalProps } from './approval-frame';

type FetchQuestion = Extract<Question, { kind: 'fetch' }>;

export function getFetchTitle({ host, from }: FetchQuestion): string {
  return from ? l10n.t('Follow a redirect to {0}?', host) : l10n.t('Read a page from {0}?', host);
}

export function FetchApproval({
  question: { url, host, privateAddress, from },
  ...props
}: ApprovalProps & { question: FetchQuestion }): VNode {
  return (
    <ApprovalFrame {...props} always={l10n.t('Always allow {0}', host)}>
      {privateAddress && (
        <div class="caution">
          <Line icon="warning">
            {l10n.t('It is on this machine or a private network ({0}).', privateAddress)}
          </Line>
        </div>
      )}
      <Verbatim text={url} />
      {from && <p class="reasons">{l10n.t('Redirected from {0}', from)}</p>}
    </ApprovalFrame>
  );
}
