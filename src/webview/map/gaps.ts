import * as l10n from '@vscode/l10n';
import type { Diagram } from '../../protocol/diagram';

/** What a map leaves out. Empty if nothing. */
export function describeGaps({ skipped, complete }: Pick<Diagram, 'skipped' | 'complete'>): string {
  const reasons = [
    skipped.broken > 0 && l10n.t('{0} broken', skipped.broken),
    skipped.minified > 0 && l10n.t('{0} minified', skipped.minified),
    skipped.huge > 0 && l10n.t('{0} too large', skipped.huge),
  ].filter(Boolean);
  return [
    !complete &&
      l10n.t('The folder is too large, so this map is partial. Map a subfolder to see all of it.'),
    reasons.length > 0 && l10n.t('Files skipped: {0}.', reasons.join(', ')),
  ]
    .filter(Boolean)
    .join(' ');
}
