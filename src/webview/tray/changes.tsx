import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import type { Status } from '../../protocol';
import { post } from '../host';
import { LineCounts } from '../transcript/cards/diff';
import { Button, Fold } from '../ui/controls';
import { formatFileCount } from '../ui/labels';

export function Changes({ changes }: Pick<Status, 'changes'>): VNode {
  const summary = (
    <>
      <span class="subject">{l10n.t('{0} changed', formatFileCount(changes.length))}</span>
      <LineCounts files={changes} />
    </>
  );
  return (
    <div class="changes">
      <div class="actions">
        <Button
          label={l10n.t('Review All')}
          icon="diff"
          does={{ type: 'review', action: 'open' }}
        />
        <Button label={l10n.t('Keep All')} icon="check" does={{ type: 'review', action: 'keep' }} />
        <Button
          label={l10n.t('Reject All')}
          icon="discard"
          does={{ type: 'review', action: 'reject' }}
        />
      </div>
      <Fold summary={summary}>
        {changes.map(({ path, ...counts }) => (
          <div class="item" key={path}>
            <button
              type="button"
              class="path"
              onClick={() => post({ type: 'review', action: 'open', path })}
              title={path}
            >
              <bdi>{path}</bdi>
            </button>
            <LineCounts files={[counts]} />
            <Button
              label={l10n.t('Keep {0}', path)}
              icon="check"
              does={{ type: 'review', action: 'keep', path }}
            />
            <Button
              label={l10n.t('Reject {0}', path)}
              icon="discard"
              does={{ type: 'review', action: 'reject', path }}
            />
          </div>
        ))}
      </Fold>
    </div>
  );
}
