import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { judgeRun, type JudgedCheck } from '../../../protocol';
import { Icon, Line } from '../../ui/controls';
import { CurrentStatus } from '../contexts';
import type { End } from '../rows';
import { describeExit, describeFailedPart, describeUnsaved } from './command-result';
import './command.css';

/** The commands since a run's last change. Nothing, if it changed no file and none failed. */
export function RunChecks({ end }: { end: End }): VNode | null {
  const { outcome, checks } = judgeRun(end, useContext(CurrentStatus));
  if (outcome === 'unchanged') return null;
  return (
    <div>
      {outcome === 'no_command' && (
        <Line icon="warning">{l10n.t('No command was run after the last change.')}</Line>
      )}
      {outcome === 'no_check' && (
        <Line icon="warning">
          {l10n.t('No test, build or lint is known to have checked this.')}
        </Line>
      )}
      {checks.map((check) => (
        <CheckRow check={check} />
      ))}
    </div>
  );
}

function CheckRow({ check }: { check: JudgedCheck }): VNode {
  const { command, outcome, unsaved, changedFiles } = check;
  const notes = [
    describeFailedPart(check),
    describeUnsaved(unsaved),
    changedFiles && l10n.t('Files changed while it ran.'),
  ];
  return (
    <>
      <div class="item">
        {outcome === 'failed' ? (
          <Icon name="error" label={l10n.t('Failed')} />
        ) : outcome === 'passed' ? (
          <Icon name="check" label={l10n.t('Passed')} />
        ) : (
          <Icon name={unsaved ? 'warning' : 'terminal'} />
        )}
        <span class="subject" title={command}>
          {command}
        </span>
        <span class="aside">{describeExit(check)}</span>
      </div>
      {notes.map((note) => note && <p class="check-note">{note}</p>)}
    </>
  );
}
