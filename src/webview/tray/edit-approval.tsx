import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { revealInvisible } from '../../common/invisible';
import type { EditQuestion } from '../../protocol';
import { Diff } from '../transcript/cards/diff';
import { formatFileCount } from '../ui/labels';
import { ApprovalFrame, type ApprovalProps } from './approval-frame';

export function getEditTitle({ files, rename }: EditQuestion): string {
  const count = formatFileCount(files.length);
  if (!rename) return l10n.t('Edit {0}?', count);
  return revealInvisible(l10n.t('Rename {0} to {1} in {2}?', rename.from, rename.to, count)).join(
    '',
  );
}

export function EditApproval({
  question,
  ...props
}: ApprovalProps & { question: EditQuestion }): VNode {
  const always = !props.foreign && l10n.t('Allow edits in this conversation');
  return (
    <ApprovalFrame {...props} warning={question.warning} always={always}>
      {question.files.map((file) => (
        <Diff file={file} open={{ type: 'previewEdit', id: props.id, path: file.path }} />
      ))}
    </ApprovalFrame>
  );
}
