import * as l10n from '@vscode/l10n';
import type { Usage } from '../../protocol';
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

/** The built-in agents by a name for people, and the user's own as they were named. */
export function formatAgentName(name: string): string {
  return getBuiltInAgentName(name) ?? name;
}

export function getBuiltInAgentName(name: string): string | undefined {
  const names = new Map([
    ['file_reader', l10n.t('File reader')],
    ['code_analyzer', l10n.t('Code analyzer')],
    ['doc_writer', l10n.t('Doc writer')],
  ]);
  return names.get(name);
}

/** Nothing, if the price is unknown. */
export function formatCost({ cost, estimated }: Usage): string | undefined {
  // A log may hold what another extension's provider gave as the cost.
  if (typeof cost !== 'number') return undefined;
  const isSmall = cost > 0 && cost < 0.1;
  const dollars = isSmall && cost < 0.001 ? '<$0.001' : `$${cost.toFixed(isSmall ? 3 : 2)}`;
  return estimated ? l10n.t('~{0} (estimate)', dollars) : dollars;
}

function describeCost(usage: Usage): string {
  return formatCost(usage) ?? l10n.t('cost unknown');
}

/** In full, for a tooltip. */
export function describeUsage(usage: Usage): string {
  const { input, output, cacheRead } = usage;
  const parts = [
    l10n.t('{0} in', formatCount(input)),
    l10n.t('{0} out', formatCount(output)),
    cacheRead && input && l10n.t('{0}% cached', Math.round((100 * cacheRead) / input)),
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
