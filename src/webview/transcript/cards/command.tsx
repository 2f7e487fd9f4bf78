import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { hasFailed, withJobState, type CommandDetails, type JobEnd } from '../../../protocol';
import { Fold, Icon, Line, Output } from '../../ui/controls';
import { formatDuration } from '../../ui/labels';
import { CurrentStatus } from '../contexts';
import type { Card, CardProps } from './card';
import {
  describeAccess,
  describeExit,
  describeFailedPart,
  describeUnsaved,
} from './command-result';
import { Diff } from './diff';
import './command.css';

export function drawCommandCard(details: CommandDetails, { result }: CardProps): Card {
  const printed = result?.text.slice(0, details.outputChars) ?? '';
  return {
    figures: <Figures details={details} />,
    body: <Body details={details} printed={printed} />,
  };
}

function Figures({ details }: { details: CommandDetails }): VNode {
  const now = withJobState(details, useContext(CurrentStatus));
  const { sandbox, live, durationMs } = now;
  return (
    <>
      {sandbox && <span title={describeAccess(sandbox)}>{l10n.t('sandbox')} · </span>}
      <span class={hasFailed(now) ? 'exit-failed' : undefined}>{describeExit(now)}</span>
      {!live && durationMs >= 1_000 && ` · ${formatDuration(durationMs)}`}
    </>
  );
}

function Body({ details, printed }: { details: CommandDetails; printed: string }): VNode {
  const now = withJobState(details, useContext(CurrentStatus));
  const { live, changes, notes = [] } = now;
  const warnings = [
    describeFailedPart(now),
    describeUnsaved(now.unsaved),
    ...notes,
    changes?.uncovered[0] && l10n.t('Undo does not cover {0}.', changes.uncovered.join(', ')),
    (changes?.unknown ?? now.changedUnknown) &&
      l10n.t('Loupe could not tell which files this changed.'),
  ];
  return (
    <>
      <div class={live && 'tail'}>
        <Output>{(live?.output ?? printed) || l10n.t('No output.')}</Output>
      </div>
      {live?.address && <a href={live.address}>{live.address}</a>}
      {warnings.map((text) => text && <Line icon="warning">{text}</Line>)}
      {changes?.files.map((file) => (
        <Diff key={file.path} file={file} open={{ type: 'open', citation: file.path }} />
      ))}
      {changes?.more && <Line icon="info">{l10n.t('{0} more files changed.', changes.more)}</Line>}
      <p class="command-access">{describeAccess(now.sandbox)}</p>
    </>
  );
}

/** The row that says that a background job has ended. A failure unfolds to its last lines. */
export function JobEndView({ end, output }: { end: JobEnd; output: string }): VNode {
  const { wasLeftOver, wasAbandoned } = end;
  const failed = !wasLeftOver && hasFailed(end);
  const warning = wasAbandoned
    ? l10n.t('It could not be stopped, and may still run. End it in the Task Manager.')
    : describeFailedPart(end);
  const summary = (
    <>
      <Icon name={failed ? 'error' : 'terminal'} label={failed ? l10n.t('Failed') : undefined} />
      <span class="verb">{wasAbandoned ? l10n.t('Job not stopped') : l10n.t('Job ended')}</span>
      <span class="subject" title={end.command}>
        {end.command}
      </span>
      <span class="aside">
        {!wasLeftOver && !wasAbandoned && `${describeExit(end)} · `}
        {formatDuration(end.durationMs)}
      </span>
    </>
  );
  return (
    <Fold summary={summary} open={failed || wasAbandoned}>
      <div class="tail">
        <Output>{output || l10n.t('No output.')}</Output>
      </div>
      {warning && <Line icon="warning">{warning}</Line>}
    </Fold>
  );
}
