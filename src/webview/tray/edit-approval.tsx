import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { revealInvisible } from '../../common/invisible';
import type { EditQuestion } from '../../protocol';
import { Diff } from '../transcript/cards/diff';
import { formatFileCount } from '../ui/labels';
import { ApprovalFrame, type ApprovalProps } from './approval-frame';

export function getEditTitle({ files, rename }: EditQuestion): string {
  const count = formatFileCount(files.length);
  const [{ path = '', movedFrom } = {}] = files;
  const reveal = (title: string) => revealInvisible(title).join('');
  if (rename) return reveal(l10n.t('Rename {0} to {1} in {2}?', rename.from, rename.to, count));
  const moves = files.filter((file) => file.movedFrom).length;
  if (moves > 1) return l10n.t('Move {0} items?', moves);
  if (movedFrom) return reveal(l10n.t('Move {0} to {1}?', movedFrom, path));
  if (!files.every(({ deleted }) => deleted)) return l10n.t('Edit {0}?', count);
  return reveal(l10n.t('Delete {0}?', files.length === 1 ? path : count));
}

export function EditApproval({
  question,
  ...props
}: ApprovalProps & { question: EditQuestion }): VNode {
  const [chosen, choose] = useState({ id: props.id, denied: [] as string[] });
  const denied = chosen.id === props.id ? chosen.denied : [];
  const toggle = (path: string) => {
    const others = denied.filter((each) => each !== path);
    choose({ id: props.id, denied: denied.includes(path) ? others : [...others, path] });
  };
  // Part of a rename, or of moves and their imports, would break the code.
  const isWhole = question.rename || question.files.some(({ movedFrom }) => movedFrom);
  const canDenySome = question.files.length > 1 && !isWhole;
  const always = !props.foreign && l10n.t('Allow edits in this conversation');
  const except = denied.length > 0 ? denied : undefined;
  return (
    <ApprovalFrame {...props} warning={question.warning} always={always} except={except}>
      {question.files.map((file) => (
        <Diff
          file={file}
          open={{ type: 'previewEdit', id: props.id, path: file.path }}
          lead={
            canDenySome && (
              <input
                type="checkbox"
                aria-label={l10n.t('Include {0}', file.path)}
                checked={!denied.includes(file.path)}
                onChange={() => toggle(file.path)}
              />
            )
          }
        />
      ))}
    </ApprovalFrame>
  );
}
