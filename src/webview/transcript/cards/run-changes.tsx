import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { Effects } from '../../../protocol';
import { Button, Icon } from '../../ui/controls';
import { formatFileCount } from '../../ui/labels';
import { CurrentStatus } from '../contexts';

/** What a run changed, with Undo and Redo. Nothing, if it changed no file. */
export function RunChanges({ run, effects }: { run?: string; effects?: Effects }): VNode | null {
  const status = useContext(CurrentStatus);
  if (!run || !effects?.edited.length) return null;
  const undone = status?.undone.includes(run);
  const count = formatFileCount(effects.edited.length);
  return (
    <div class="heading">
      <Icon name={undone ? 'discard' : 'diff'} />
      <span class="subject">
        {undone ? l10n.t('Undid the edits to {0}', count) : l10n.t('Edited {0}', count)}
      </span>
      <Button
        label={undone ? l10n.t('Redo') : l10n.t('Undo')}
        look="secondary"
        disabled={status?.running || status?.elsewhere}
        does={{ type: undone ? 'redo' : 'undo', run }}
      />
    </div>
  );
}
