import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { Fix, Usage } from '../../protocol';
import { Button, Line } from '../ui/controls';
import { describeEnd, describeUsage, formatCost, formatCount } from '../ui/labels';
import { RunChanges } from './cards/run-changes';
import { RunChecks } from './cards/run-checks';
import { CurrentStatus } from './contexts';
import type { End, EndingRow } from './rows';
import './ending.css';

export function EndingView({ end, run, last }: EndingRow): VNode {
  const status = useContext(CurrentStatus);
  const idle = !status?.running && !status?.elsewhere;
  const { effects, usage } = end;
  return (
    <div class="ending">
      {end.outcome !== 'done' && <Outcome end={end} last={last} idle={idle} />}
      <RunChanges run={run} effects={effects} />
      <RunChecks end={end} />
      {usage && usage.input + usage.output > 0 && <Spent usage={usage} />}
    </div>
  );
}

function Spent({ usage }: { usage: Usage }): VNode {
  const tokens = l10n.t('{0} tokens', formatCount(usage.input + usage.output));
  return (
    <div class="usage" title={describeUsage(usage)}>
      {[tokens, formatCost(usage)].filter(Boolean).join(' · ')}
    </div>
  );
}

function Outcome({ end, last, idle }: { end: End; last: boolean; idle: boolean }): VNode {
  const { outcome, fix } = end;
  const failed = outcome === 'error' || outcome === 'interrupted';
  const line = <Line icon={failed ? 'error' : 'info'}>{describeEnd(end)}</Line>;
  // What is over and done with no longer asks for attention.
  if (!last) return <div class="outcome past">{line}</div>;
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
