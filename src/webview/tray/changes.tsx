import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import type { FileSummary, LeftOut, Progress, Status } from '../../protocol';
import { post } from '../host';
import { LineCounts } from '../transcript/cards/diff';
import { Button, Fold, Line } from '../ui/controls';
import { formatFileCount } from '../ui/labels';
import { DoubtMark } from '../ui/doubt';
import './changes.css';

const MAX_LISTED = 500;

/** What waits for the user in the workspace, whichever conversation is shown. */
export function Changes({ status }: { status: Status }): VNode {
  const { changes, leftOut, progress, rejected } = status;
  return (
    <>
      {progress && (
        <div class="item">
          <Line icon="loading">{describeProgress(progress)}</Line>
        </div>
      )}
      {leftOut && <LeftOutRuns {...leftOut} />}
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

function describeProgress({ task, done, total }: Progress): string {
  const counts = [done.toLocaleString(), formatFileCount(total)];
  return {
    review: l10n.t('Preparing the review: {0} of {1}', ...counts),
    undo: l10n.t('Undoing: {0} of {1}', ...counts),
    redo: l10n.t('Redoing: {0} of {1}', ...counts),
    reject: l10n.t('Rejecting: {0} of {1}', ...counts),
  }[task];
}

/** In a fork, what the runs that it left out have done to the files. */
function LeftOutRuns({ staying, undone, canReturn }: LeftOut): VNode {
  const text = canReturn
    ? l10n.t('You went back to this message.')
    : staying > 0
      ? l10n.t('The files still hold the changes of the later runs.')
      : l10n.t('The later runs are undone.');
  return (
    <div class="item">
      <Line icon={canReturn || staying === 0 ? 'discard' : 'info'}>{text}</Line>
      {staying > 0 && !canReturn && (
        <Button label={l10n.t('Undo Them')} look="secondary" does={{ type: 'undoLeftOut' }} />
      )}
      {(canReturn || (undone > 0 && staying === 0)) && (
        <Button label={l10n.t('Redo')} look="secondary" does={{ type: 'redoLeftOut' }} />
      )}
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
      <DoubtMark doubt={changes.find(({ doubt }) => doubt)?.doubt} />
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
            <DoubtMark doubt={counts.doubt} />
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
