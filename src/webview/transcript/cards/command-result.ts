import * as l10n from '@vscode/l10n';
import { clip } from '../../../common/clip';
import type { CommandResult, JobState, SandboxAccess } from '../../../protocol';

export function describeAccess(sandbox: SandboxAccess | undefined): string {
  switch (sandbox) {
    case 'read':
      return l10n.t('In the sandbox: it can only read, with no network or secret files.');
    case 'write':
      return l10n.t(
        'In the sandbox: it can write in the workspace, with no network or secret files.',
      );
    case undefined:
      return l10n.t('Outside the sandbox: it runs as you, with your files and your network.');
  }
}

/** A word or two, for the end of a row. */
export function describeExit(result: CommandResult & JobState): string {
  const exitCode = result.exitCode || (result.failedPart?.exitCode ?? result.exitCode);
  if (result.timedOut) return l10n.t('Timed out');
  if (result.foundNothing) return l10n.t('No matches');
  if (result.live && !exitCode) return l10n.t('Running');
  if (result.isOutOfSight && exitCode === undefined) return l10n.t('Outcome unknown');
  return exitCode === undefined ? l10n.t('Stopped') : l10n.t('exit {0}', exitCode);
}

export function describeFailedPart({ failedPart }: CommandResult): string | undefined {
  if (!failedPart) return undefined;
  return l10n.t(
    '“{0}” failed with exit code {1}.',
    clip(failedPart.text, 100),
    failedPart.exitCode,
  );
}

export function describeUnsaved(paths: string[] | undefined): string | undefined {
  return paths && l10n.t('It did not see the unsaved changes in {0}.', paths.join(', '));
}
