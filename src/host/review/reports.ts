import * as l10n from '@vscode/l10n';
import { diffFile } from '../../changes/file-diff';
import type { Rejection } from '../../changes/pending';
import type { Direction, FileReport } from '../../changes/undo';
import { clip } from '../../common/clip';

const MAX_NEWS_CHARS = 4_000;

export function succeeded({ outcome }: FileReport): boolean {
  return outcome !== 'conflict' && outcome !== 'failed' && outcome !== 'moved';
}

/** For the user: a heading that claims no more than is true, then a line for each file. */
export function describeReports(action: Direction | 'reject', reports: FileReport[]): string {
  const headings = {
    undo: [l10n.t('Undid the run.'), l10n.t('Some of the run was not undone.')],
    redo: [l10n.t('Redid the run.'), l10n.t('Some of the run was not redone.')],
    reject: [l10n.t('Rejected the changes.'), l10n.t('Some changes were not rejected.')],
  };
  return [headings[action][reports.every(succeeded) ? 0 : 1], ...reports.map(describe)].join('\n');
}

/** For the model. Undefined if no file changed. */
export function newsOfReversal(direction: Direction, reports: FileReport[]): string | undefined {
  const paths = reports.filter(succeeded).map(({ place }) => place.shown);
  if (paths.length === 0) return undefined;
  const verb = direction === 'undo' ? 'undid' : 'restored';
  const news = `The user ${verb} the edits of one of your runs. Read these files again before you rely on them: ${paths.join(', ')}`;
  return clip(news, MAX_NEWS_CHARS);
}

export function newsOfRejection(rejections: Rejection[]): string | undefined {
  const changed = rejections.filter(({ before, after }) => before !== after);
  if (changed.length === 0) return undefined;
  const paths = changed.map(({ place }) => place.shown).join(', ');
  const details = changed.map(({ place: { shown }, before, after }) =>
    after === undefined
      ? `${shown} is deleted.`
      : `${shown}\n${diffFile(shown, before, after).diff}`,
  );
  const news = `The user rejected changes of yours in ${paths}. Do not repeat them unless asked. They were taken back like this:`;
  return clip([news, ...details].join('\n'), MAX_NEWS_CHARS);
}

function describe(report: FileReport): string {
  const path = report.place.shown;
  switch (report.outcome) {
    case 'restored':
      return l10n.t('{0}: restored.', path);
    case 'unsaved':
      return l10n.t('{0}: restored in the editor, and left unsaved.', path);
    case 'deleted':
      return l10n.t('{0}: deleted.', path);
    case 'unchanged':
      return l10n.t('{0}: was already that way.', path);
    case 'moved':
      return l10n.t('{0}: not deleted, because you moved it.', path);
    case 'conflict':
      return l10n.t('{0}: conflicts with later changes, which were left as they are.', path);
    case 'failed':
      return l10n.t('{0}: failed. {1}', path, report.reason);
  }
}
