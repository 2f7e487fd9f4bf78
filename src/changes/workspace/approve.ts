import * as l10n from '@vscode/l10n';
import { denial, type Preview } from '../../common/question';
import type { Place } from '../../files/paths';
import { Denied } from '../../kernel/tool';
import type { EditQuestion } from '../change';
import { isProtected } from '../protected-files';
import type { WorkspaceOptions } from './options';

interface Request {
  places: Place[];
  /** Each makes it ask, even where edits apply by themselves. */
  warnings: string[];
  describe(): Omit<EditQuestion, 'kind' | 'warning'> & { previews?: Preview[] };
}

export function refuseIfReadOnly({ permission }: WorkspaceOptions): void {
  if (permission() !== 'read-only') return;
  throw new Denied('Files are read-only here. Describe the change instead of making it.');
}

/** Asks once, if it must. Throws if all is denied, and else gives the denial of each shown path. */
export async function approve(
  options: WorkspaceOptions,
  request: Request,
): Promise<Map<string, Denied>> {
  const warnings = [...request.warnings];
  for (const place of request.places) {
    if (await isProtected(place, options.reader.roots))
      warnings.push(
        l10n.t('{0} is configuration that can run code or steer an agent.', place.shown),
      );
  }
  const warning = [...new Set(warnings)].slice(0, 10).join(' ');
  if (!warning && options.permission() === 'auto') return new Map();
  const { previews, ...question } = request.describe();
  const answer = await options.ask(
    { kind: 'edit', ...question, ...(warning && { warning }) },
    options.call,
    previews,
  );
  if (!answer.allow) throw denial('edit', answer.reason);
  // The user may have switched to Ask while the question waited.
  refuseIfReadOnly(options);
  if (answer.always && !warning) options.onAlways();
  return new Map(answer.except?.map((path) => [path, denial('edit', answer.reason)]));
}
