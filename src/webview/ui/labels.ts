import * as l10n from '@vscode/l10n';
import type { Effects, Usage } from '../../protocol';
import type { End } from '../transcript/rows';

export function formatCount(value: number): string {
  if (value < 1000) return String(value);
  return value < 999_950 ? `${+(value / 1e3).toFixed(1)}k` : `${+(value / 1e6).toFixed(1)}M`;
}

export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 60) return l10n.t('{0}s', seconds);
  return l10n.t('{0}m {1}s', Math.floor(seconds / 60), seconds % 60);
}

export function formatFileCount(files: number): string {
  return files === 1 ? l10n.t('1 file') : l10n.t('{0} files', files.toLocaleString());
}

export function describeCost({ cost }: Usage): string {
  // A log may hold what another extension's provider gave as the cost.
  if (typeof cost !== 'number') return l10n.t('cost unknown');
  if (cost > 0 && cost < 0.001) return '<$0.001';
  return `$${cost.toFixed(cost > 0 && cost < 0.1 ? 3 : 2)}`;
}

export function describeUsage(usage: Usage): string {
  const { input, output, cacheRead } = usage;
  const parts = [
    l10n.t('{0} in', formatCount(input)),
    l10n.t('{0} out', formatCount(output)),
    cacheRead !== undefined &&
      input &&
      l10n.t('{0}% cached', Math.round((100 * cacheRead) / input)),
    describeCost(usage),
  ];
  return parts.filter(Boolean).join(' · ');
}

export function describeEnd({ outcome, message }: End): string {
  if (message) return message;
  switch (outcome) {
    case 'done':
      return l10n.t('Done');
    case 'stopped':
      return l10n.t('Stopped.');
    case 'max_steps':
      return l10n.t('Paused at the step limit.');
    case 'paused':
      return l10n.t('Paused.');
    case 'truncated':
      return l10n.t('The reply was cut off at the token limit.');
    case 'refused':
      return l10n.t('The model declined to answer.');
    case 'interrupted':
      return l10n.t('The run was interrupted before it finished.');
    case 'error':
      return l10n.t('The run failed.');
  }
}

export function describeLastCommand({ lastCommand }: Effects): string {
  if (!lastCommand) return l10n.t('No command was run to check these edits.');
  const { command, exitCode, editedSince } = lastCommand;
  const result =
    exitCode === undefined
      ? l10n.t('Last command: {0} (no exit code).', command)
      : l10n.t('Last command: {0} (exit code {1}).', command, exitCode);
  const since = editedSince
    ? l10n.t('Files changed after it.')
    : l10n.t('No files changed after it.');
  return `${result} ${since}`;
}
