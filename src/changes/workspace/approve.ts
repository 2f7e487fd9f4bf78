import * as l10n from '@vscode/l10n';
import type { Place } from '../../files/paths';
import type { EditRequest } from '../change';
import { isProtected } from '../protected-files';
import type { WorkspaceOptions } from './options';

interface Proposal extends Pick<EditRequest, 'describe'> {
  places: Place[];
  /** Each makes it ask, even where edits apply by themselves. */
  warnings: string[];
}

/** Throws before any work is done, if no edit at all could be allowed. */
export function refuseIfDenied({ policy }: WorkspaceOptions): void {
  policy.allows({ kind: 'edit', describe: () => ({ files: [] }) });
}

/** Asks once, if it must. Throws if all is denied, and else gives the denial of each shown path. */
export async function approve(
  { policy, reader, call }: WorkspaceOptions,
  { places, describe, ...proposal }: Proposal,
): Promise<Map<string, Error>> {
  const warnings = [...proposal.warnings];
  for (const place of places) {
    if (await isProtected(place, reader.roots))
      warnings.push(
        l10n.t('{0} is configuration that can run code or steer an agent.', place.shown),
      );
  }
  const warning = [...new Set(warnings)].slice(0, 10).join(' ');
  const approval = await policy.authorize({ kind: 'edit', warning, describe }, call);
  await approval.remember();
  return approval.except;
}
