import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { BlockedReversal, Doubt } from '../../protocol';
import { Button, Icon, Revealed } from '../ui/controls';
import { explainDoubt } from '../ui/doubt';

/** Asks before files are taken back. Give it its `id` as its key, so that each starts afresh. */
export function Blocked(blocked: BlockedReversal): VNode {
  const { id, action, obstacles, warnings, doubtful, needed, hasRest } = blocked;
  // What may be a file's only copy goes only if the user ticks it.
  const [except, setExcept] = useState(
    () => new Set(doubtful.filter(({ doubt }) => doubt === 'movedIn').map(({ path }) => path)),
  );
  const toggle = (path: string) => {
    const next = new Set(except);
    if (!next.delete(path)) next.add(path);
    setExcept(next);
  };
  const doubts = [...new Set<Doubt>(doubtful.map(({ doubt }) => doubt))];
  return (
    <div class="approval blocked" role="alert">
      <div class="heading">
        <Icon name="warning" />
        <strong>{getTitle(blocked)}</strong>
      </div>
      <div class="scrolling" tabIndex={0}>
        {warnings.length + obstacles.length > 0 && (
          <ul>
            {warnings.map((warning) => (
              <li>
                <Revealed text={warning} />
              </li>
            ))}
            {obstacles.map(({ path, reason, canCompare }) => (
              <li key={path}>
                <Path path={path} /> {reason}{' '}
                {canCompare && (
                  <Button
                    label={l10n.t('Compare')}
                    does={{ type: 'review', action: 'compare', path }}
                  />
                )}
              </li>
            ))}
          </ul>
        )}
        {needed && (
          <p class="reasons">
            <Revealed text={describeNeeded(action, needed)} />
          </p>
        )}
        {doubts.map((doubt) => (
          <div class="doubtful" role="group" aria-label={explainDoubt(doubt)}>
            <p class="reasons">{explainDoubt(doubt)}</p>
            {doubtful
              .filter((file) => file.doubt === doubt)
              .map(({ path }) => (
                <label key={path}>
                  <input
                    type="checkbox"
                    checked={!except.has(path)}
                    onChange={() => toggle(path)}
                  />
                  <Path path={path} />
                </label>
              ))}
          </div>
        ))}
      </div>
      <div class="buttons">
        {needed && (
          <Button
            label={action === 'redo' ? l10n.t('Redo Them Together') : l10n.t('Undo Them Together')}
            look="primary"
            does={{ type: 'agree', id, withNeeded: true }}
          />
        )}
        {hasRest && (
          <Button
            label={getAgreement(blocked)}
            look={needed ? 'secondary' : 'primary'}
            does={{ type: 'agree', id, except: [...except] }}
          />
        )}
        <Button
          label={l10n.t('Cancel')}
          look="secondary"
          does={{ type: 'review', action: 'dismiss' }}
        />
      </div>
    </div>
  );
}

function Path({ path }: { path: string }): VNode {
  return (
    <code>
      <Revealed text={path} />
    </code>
  );
}

function describeNeeded(
  action: BlockedReversal['action'],
  needed: Required<BlockedReversal>['needed'],
) {
  const paths = needed.paths.join(', ');
  if (action === 'redo') return l10n.t('It builds on undone runs, which changed {0}.', paths);
  return needed.runs === 1
    ? l10n.t('A later run builds on it, and changed {0}.', paths)
    : l10n.t('{0} later runs build on it, and changed {1}.', needed.runs, paths);
}

function getTitle({ action, obstacles, warnings }: BlockedReversal): string {
  if (action === 'redo') return l10n.t('Not all of this can be redone. Nothing was changed.');
  if (obstacles.length + warnings.length > 0) {
    return l10n.t('Not all of this can be undone. Nothing was changed.');
  }
  return l10n.t('These may not be the agent’s changes. Clear the box of each that should stay.');
}

function getAgreement({ action, doubtful }: BlockedReversal): string {
  if (doubtful.length > 0) return l10n.t('Undo These');
  return action === 'redo' ? l10n.t('Redo the Rest') : l10n.t('Undo the Rest');
}
