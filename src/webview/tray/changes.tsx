import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import type { FileSummary, BlockedReversal, Status } from '../../protocol';
import { post } from '../host';
import { LineCounts } from '../transcript/cards/diff';
import { Button, Fold, Line, Revealed } from '../ui/controls';
import { formatFileCount } from '../ui/labels';
import './changes.css';

const MAX_LISTED = 500;

/** What waits for the user in the workspace, whichever conversation is shown. */
export function Changes({ status }: { status: Status }): VNode {
  const { changes, blocked, rejected } = status;
  return (
    <>
      {blocked && <Blocked {...blocked} />}
      {rejected && (
        <div class="item">
          <Line icon="discard">
            {l10n.t('Rejected the changes to {0}', formatFileCount(rejected.count))}
          </Line>
          <Button
            label={l10n.t('Redo')}
            look="secondary"
            does={{ type: 'redo', run: rejected.run }}
          />
        </div>
      )}
      {changes.length > 0 && <Unreviewed changes={changes} />}
    </>
  );
}

function Blocked({ direction, run, obstacles, warnings, hasRest }: BlockedReversal): VNode {
  const [title, rest] =
    direction === 'undo'
      ? [l10n.t('Not all of this can be undone. Nothing was changed.'), l10n.t('Undo the Rest')]
      : [l10n.t('Not all of this can be redone. Nothing was changed.'), l10n.t('Redo the Rest')];
  return (
    <div class="blocked" role="alert">
      <Line icon="warning">
        <strong>{title}</strong>
      </Line>
      <ul>
        {warnings.map((warning) => (
          <li>{warning}</li>
        ))}
        {obstacles.map(({ path, reason, canCompare }) => (
          <li key={path}>
            <code>
              <Revealed text={path} />
            </code>{' '}
            {reason}{' '}
            {canCompare && (
              <Button
                label={l10n.t('Compare')}
                does={{ type: 'review', action: 'compare', path }}
              />
            )}
          </li>
        ))}
      </ul>
      <div class="buttons">
        {hasRest && (
          <Button label={rest} look="primary" does={{ type: direction, run, rest: true }} />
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

function describeKind({ created, deleted, movedFrom, note }: FileSummary): string | undefined {
  if (movedFrom) return l10n.t('moved');
  return deleted ? l10n.t('deleted') : created ? l10n.t('new') : note;
}

function Unreviewed({ changes }: Pick<Status, 'changes'>): VNode {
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
        {changes.slice(0, MAX_LISTED).map(({ path, ...counts }) => (
          <div class="item" key={path}>
            <button
              type="button"
              class="path"
              onClick={() => post({ type: 'review', action: 'open', path })}
              title={path}
            >
              <bdi>{path}</bdi>
            </button>
            <span class="aside" title={counts.movedFrom}>
              {describeKind({ path, ...counts })}
            </span>
            {counts.added + counts.removed > 0 && <LineCounts files={[counts]} />}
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
        {changes.length > MAX_LISTED && (
          <div class="item aside">{l10n.t('and {0} more', changes.length - MAX_LISTED)}</div>
        )}
      </Fold>
    </div>
  );
}
