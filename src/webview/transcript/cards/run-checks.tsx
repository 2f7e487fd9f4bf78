import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { Check, Checks } from '../../../protocol';
import { Icon, Line } from '../../ui/controls';
import { CurrentStatus } from '../contexts';
import type { End } from '../rows';
import {
  describeExit,
  describeFailedPart,
  describeUnsaved,
  hasFailed,
  withJobState,
  type JobState,
} from './command-result';
import './command.css';

type Current = Check & JobState;

/** The commands since a run's last change. Nothing, if it changed no file and none failed. */
export function RunChecks({ end }: { end: End }): VNode | null {
  const status = useContext(CurrentStatus);
  const { afterChange, commands: started } = end.checks ?? readLastCommand(end);
  const commands = started.map((check) => withJobState(check, status));
  // A failure no longer counts once the same command has been run again.
  const latest = [...new Map(commands.map((check) => [check.command, check])).values()];
  const isSound = !latest.some((check) => hasFailed(check) || isCutShort(check));
  if (!afterChange && isSound) return null;
  return (
    <div>
      {commands.length === 0 && (
        <Line icon="warning">{l10n.t('No command was run after the last change.')}</Line>
      )}
      {commands.length > 0 && isSound && !commands.some(({ verifies }) => verifies) && (
        <Line icon="warning">
          {l10n.t('No test, build or lint is known to have checked this.')}
        </Line>
      )}
      {commands.map((check) => (
        <CheckRow check={check} mayPass={isSound} />
      ))}
    </div>
  );
}

function isCutShort({ exitCode, job }: Current): boolean {
  return exitCode === undefined && job === undefined;
}

function CheckRow({ check, mayPass }: { check: Current; mayPass: boolean }): VNode {
  const { command, exitCode, verifies, unsaved, changedFiles, live } = check;
  const failed = hasFailed(check);
  const passed = mayPass && verifies && exitCode === 0 && !unsaved && !changedFiles && !live;
  const notes = [
    describeFailedPart(check),
    describeUnsaved(unsaved),
    changedFiles && l10n.t('It changed files itself.'),
  ];
  return (
    <>
      <div class="item">
        {failed ? (
          <Icon name="error" label={l10n.t('Failed')} />
        ) : passed ? (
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

/** Older logs hold only the last command, and not whether it checked anything. */
function readLastCommand({ effects }: End): Checks {
  const last = effects?.lastCommand;
  return {
    afterChange: Boolean(effects?.edited.length),
    commands: last && !last.editedSince ? [last] : [],
  };
}
