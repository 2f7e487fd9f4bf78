import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { Effects, Fix } from '../../protocol';
import { Paths } from '../map/map-card';
import { Button, Icon, Line } from '../ui/controls';
import { describeEnd, describeLastCommand, describeUsage, formatFileCount } from '../ui/labels';
import { CurrentStatus } from './contexts';
import type { End, EndingRow } from './rows';

export function EndingView({ end, run, last }: EndingRow): VNode {
  const status = useContext(CurrentStatus);
  const idle = !status?.running && !status?.elsewhere;
  const undone = run !== undefined && status?.undone.includes(run);
  const expired = run !== undefined && status?.expired.includes(run);
  const { effects, usage } = end;
  return (
    <>
      {end.outcome !== 'done' && <Outcome end={end} last={last} idle={idle} />}
      {effects && (
        <div class="effects">
          {effects.edited.length > 0 && (
            <div class="heading">
              <Icon name={undone ? 'discard' : 'diff'} />
              <span class="subject" title={effects.edited.join('\n')}>
                {undone
                  ? l10n.t('Undid the edits to {0}', formatFileCount(effects.edited.length))
                  : l10n.t('Edited {0}', formatFileCount(effects.edited.length))}
              </span>
              {expired && <span class="aside">{l10n.t('Too old to undo')}</span>}
              {run && !expired && (
                <Button
                  label={undone ? l10n.t('Redo') : l10n.t('Undo')}
                  look="secondary"
                  disabled={!idle}
                  does={{ type: undone ? 'redo' : 'undo', run }}
                />
              )}
            </div>
          )}
          {!undone && effects.edited.length > 0 && <Checked effects={effects} />}
          <Paths
            title={l10n.t('Changed by commands, not covered by undo:')}
            paths={effects.changedByCommands}
          />
          {effects.unlisted && (
            <Line icon="info">
              {l10n.t('Commands may have changed files that are not listed.')}
            </Line>
          )}
        </div>
      )}
      {usage && usage.input + usage.output > 0 && <div class="usage">{describeUsage(usage)}</div>}
    </>
  );
}

function Checked({ effects }: { effects: Effects }): VNode {
  const passed = effects.lastCommand?.exitCode === 0 && !effects.lastCommand.editedSince;
  return <Line icon={passed ? 'check' : 'warning'}>{describeLastCommand(effects)}</Line>;
}

function Outcome({ end, last, idle }: { end: End; last: boolean; idle: boolean }): VNode {
  const { outcome, fix } = end;
  const failed = outcome === 'error' || outcome === 'interrupted';
  const line = <Line icon={failed ? 'error' : 'info'}>{describeEnd(end)}</Line>;
  // What is over and done with no longer asks for attention.
  if (!last) return line;
  const fixes: Record<Fix, string> = {
    selectModel: l10n.t('Select Model'),
    setKey: l10n.t('Set API Key'),
    checkConnection: l10n.t('Check Connection'),
    openSettings: l10n.t('Open Settings'),
  };
  return (
    <div class={failed ? 'outcome failed' : 'outcome'}>
      {line}
      {idle && outcome !== 'refused' && (
        <div class="buttons">
          {fix && (
            <Button label={fixes[fix]} look="primary" does={{ type: 'command', name: fix }} />
          )}
          <Button
            label={failed ? l10n.t('Retry') : l10n.t('Continue')}
            look={fix || outcome === 'stopped' ? 'secondary' : 'primary'}
            does={{ type: 'resume' }}
          />
        </div>
      )}
    </div>
  );
}
