import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { Effects, RunStatus } from '../../../protocol';
import { post } from '../../host';
import { Button, Icon, Line, Revealed } from '../../ui/controls';
import { DoubtMark } from '../../ui/doubt';
import { formatFileCount } from '../../ui/labels';
import { CurrentStatus } from '../contexts';

const MAX_LISTED = 5;

/** What a run changed, with Undo and Redo, as the journal has it. Nothing, if it changed no file. */
export function RunChanges({ run, effects }: { run?: string; effects?: Effects }): VNode | null {
  const status = useContext(CurrentStatus);
  const changes = run === undefined ? undefined : status?.runs[run];
  if (!run || !changes) return null;
  const { state, files, uncovered, canUndo, canRedo } = changes;
  const disabled = status?.running || status?.elsewhere;
  const left = files.filter(({ isUndone }) => !isUndone).map(({ path }) => path);
  return (
    <div class={state === 'undone' ? 'undone' : undefined}>
      <div class="heading">
        <Icon name={changes.undoneCount > 0 ? 'discard' : 'diff'} />
        <span class="subject" title={files.map(({ path }) => path).join('\n')}>
          {describeState(changes, effects)}
        </span>
        {state === 'expired' && <span class="aside">{l10n.t('Too old to undo')}</span>}
        {canUndo && (
          <Button
            label={l10n.t('Undo')}
            look="secondary"
            disabled={disabled}
            does={{ type: 'undo', run }}
          />
        )}
        {canRedo && (
          <Button
            label={l10n.t('Redo')}
            look="secondary"
            disabled={disabled}
            does={{ type: 'redo', run }}
          />
        )}
      </div>
      {state !== 'partly undone' &&
        files.slice(0, MAX_LISTED).map((file) => <ChangedFile {...file} />)}
      {state === 'partly undone' && left.length > 0 && (
        <Line icon="warning">
          <Revealed text={l10n.t('Not undone: {0}', left.join(', '))} />
        </Line>
      )}
      {uncovered.length > 0 && (
        <Line icon="warning">
          <Revealed text={l10n.t('Changed, but not covered by Undo: {0}', uncovered.join(', '))} />
        </Line>
      )}
      {changes.remains.map((text) => (
        <Line icon="warning">
          <Revealed text={text} />
        </Line>
      ))}
    </div>
  );
}

function ChangedFile({ path, kind, isUndone, doubt }: RunStatus['files'][number]): VNode {
  const labels = { added: l10n.t('new'), deleted: l10n.t('deleted'), moved: l10n.t('moved') };
  const exists = kind === 'changed' || (kind === 'deleted') === isUndone;
  return (
    <div class="item changed-file">
      <button
        type="button"
        class="path"
        disabled={!exists}
        onClick={() => post({ type: 'open', citation: path })}
      >
        <Revealed text={path} />
      </button>
      {kind !== 'changed' && <span class="aside">{labels[kind]}</span>}
      <DoubtMark doubt={doubt} />
    </div>
  );
}

function describeState({ state, count, undoneCount }: RunStatus, effects?: Effects): string {
  switch (state) {
    case 'applied':
      return count > 0 ? l10n.t('Changed {0}', formatFileCount(count)) : l10n.t('Ran commands');
    case 'partly undone':
      return l10n.t('Undid {0} of {1}', undoneCount, formatFileCount(count));
    case 'undone':
      return l10n.t('Undid the changes to {0}', formatFileCount(count));
    case 'expired': {
      // The journal has only its id left.
      const paths = new Set([...(effects?.edited ?? []), ...(effects?.changedByCommands ?? [])]);
      return l10n.t('Changed {0}', formatFileCount(paths.size));
    }
  }
}
