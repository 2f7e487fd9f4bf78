import * as l10n from '@vscode/l10n';
import { diffFile } from '../../changes/file-diff';
import type { Direction, FileReport, Rejection, Reversal } from '../../changes/changes';
import { clip } from '../../common/clip';
import type { Place } from '../../files/paths';

const MAX_NEWS_CHARS = 4_000;
const MAX_LABEL_CHARS = 200;
const MAX_LINES = 30;

type Outcome = Partial<Pick<Reversal, 'reports' | 'warnings' | 'origins'>> &
  Pick<Reversal, 'obstacles'>;

/** `text` is for the model. `label` stands for it in the panel, where no notice does. */
export interface News {
  text: string;
  label?: string;
}

/** For the user: a heading that claims no more than is true, then a line for each file. */
export function describeOutcome(
  action: Direction | 'reject',
  { reports = [], obstacles, warnings = [], origins = [] }: Outcome,
): string {
  const runs = origins.length;
  const headings = {
    undo:
      runs > 1
        ? [l10n.t('Undid {0} runs.', runs), l10n.t('Some of the {0} runs was not undone.', runs)]
        : [l10n.t('Undid the run.'), l10n.t('Some of the run was not undone.')],
    redo:
      runs > 1
        ? [l10n.t('Redid {0} runs.', runs), l10n.t('Some of the {0} runs was not redone.', runs)]
        : [l10n.t('Redid the run.'), l10n.t('Some of the run was not redone.')],
    reject: [l10n.t('Rejected the changes.'), l10n.t('Some changes were not rejected.')],
  };
  const [written, blocked] = [collectReals(reports.filter(isWritten)), collectReals(obstacles)];
  const lines = [
    ...warnings,
    // One of several runs may be in the way at a file in which the others were taken back.
    ...obstacles.map(({ place: { real, shown }, reason }) =>
      written.has(real)
        ? l10n.t('{0}: done only in part. {1}', shown, reason)
        : l10n.t('{0}: left as it is. {1}', shown, reason),
    ),
    ...reports.filter(({ place }) => !blocked.has(place.real)).map(describe),
  ];
  const more = lines.length > MAX_LINES ? [l10n.t('and {0} more', lines.length - MAX_LINES)] : [];
  return [
    headings[action][obstacles.length + warnings.length === 0 ? 0 : 1],
    ...lines.slice(0, MAX_LINES),
    ...more,
  ].join('\n');
}

/** Undefined if no file changed. */
export function tellOfReversal(
  direction: Direction,
  { reports, obstacles, warnings, origins }: Reversal,
): News | undefined {
  const changed = reports.filter(isWritten);
  if (changed.length === 0) return undefined;
  const written = collectReals(changed);
  const gone = changed.filter(({ outcome }) => outcome === 'deleted');
  const verb = direction === 'undo' ? 'undid' : 'restored';
  const sentences = [
    `The user ${verb} ${obstacles.length > 0 ? 'some of ' : ''}the changes of ${origins.length > 1 ? 'several' : 'one'} of your runs.`,
    ...warnings,
    list(
      'Left as they were',
      obstacles.filter(({ place }) => !written.has(place.real)),
    ),
    list('No longer there', gone),
    list(
      'Read these files again before you rely on them',
      changed.filter(({ outcome }) => outcome !== 'deleted'),
    ),
  ];
  return { text: clip(sentences.filter(Boolean).join('\n'), MAX_NEWS_CHARS) };
}

export function tellOfRejection({ texts }: Rejection): News | undefined {
  if (texts.length === 0) return undefined;
  const details = texts
    .slice(0, MAX_LINES)
    .map(({ place: { shown }, before, after }) =>
      after === undefined
        ? `${shown} is deleted.`
        : `${shown}\n${diffFile(shown, before, after).diff}`,
    );
  const paths = texts.map(({ place }) => place.shown).join(', ');
  const news = `The user rejected the changes in ${paths}. Do not repeat them unless asked. They were taken back like this:`;
  const text = clip([news, ...details].join('\n'), MAX_NEWS_CHARS);
  return { text, label: l10n.t('You rejected changes in {0}.', clip(paths, MAX_LABEL_CHARS)) };
}

export interface Surprises {
  /** Changed by runs that the fork left out, and not undone. */
  staying: string[];
  /** Changed by runs that it holds, and undone since. */
  undone: string[];
}

/** For a fork's model, whose history ends before the files came to be as they are. */
export function tellOfFork({ staying, undone }: Surprises): News | undefined {
  if (staying.length + undone.length === 0) return undefined;
  const stay = staying.join(', ');
  const sentences = [
    'The user went back to this point. Read the files below before you rely on them.',
    undone.length > 0 &&
      `The changes that you made above have been undone in: ${undone.join(', ')}`,
    stay && `Later runs, which you cannot see, changed files, and that was not undone in: ${stay}`,
  ];
  const label = l10n.t('The changes of the later runs stay in {0}.', clip(stay, MAX_LABEL_CHARS));
  return {
    text: clip(sentences.filter(Boolean).join('\n'), MAX_NEWS_CHARS),
    ...(stay && { label }),
  };
}

function isWritten({ outcome }: FileReport): boolean {
  return outcome !== 'unchanged';
}

function collectReals(files: { place: Place }[]): Set<string> {
  return new Set(files.map(({ place }) => place.real));
}

function list(title: string, files: { place: Place }[]): string {
  return files.length > 0 ? `${title}: ${files.map(({ place }) => place.shown).join(', ')}` : '';
}

function describe({ place: { shown }, outcome }: FileReport): string {
  switch (outcome) {
    case 'restored':
      return l10n.t('{0}: restored.', shown);
    case 'unsaved':
      return l10n.t('{0}: restored in the editor, and left unsaved.', shown);
    case 'deleted':
      return l10n.t('{0}: deleted.', shown);
    case 'unchanged':
      return l10n.t('{0}: was already that way.', shown);
  }
}
