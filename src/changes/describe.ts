import * as l10n from '@vscode/l10n';
import { linesThatFit } from '../common/clip';
import { linesWithEnds } from '../files/lines';
import { countLines, diffFile, type FileDiff } from './file-diff';
import type { TrackedFolder } from './journal/tracked-folder';
import { getMode, isFile, isFolder, isSameMode, listParents, type Change } from './journal/version';
import { findHunks } from './line-diff';
import type { FileSummary } from './summary';

/** Shared by the files of one result. */
const MAX_STORED_DIFF_CHARS = 20_000;

/** A change for people, and its two texts. They are empty unless both sides are text or absent. */
export async function describeChange(
  folder: TrackedFolder,
  change: Change,
  movedFrom?: string,
): Promise<{ summary: FileSummary; before: string; after: string }> {
  const { path } = change;
  const texts = await Promise.all(
    [change.before, change.after].map(async (side) => (side ? folder.loadText(path, side) : '')),
  );
  const hasText = !texts.includes(undefined);
  const [before = '', after = ''] = hasText ? texts : [];
  const note = describeKind(change, hasText);
  const summary: FileSummary = {
    path: folder.locate(path).shown,
    ...countLines(findHunks(linesWithEnds(before), linesWithEnds(after))),
    ...(!change.before && { created: true }),
    ...(!change.after && { deleted: true }),
    ...(movedFrom && { movedFrom: folder.locate(movedFrom).shown }),
    ...(note && { note }),
    ...(change.doubt && { doubt: change.doubt }),
  };
  return { summary, before, after };
}

export async function diffChange(
  folder: TrackedFolder,
  change: Change,
  movedFrom?: string,
): Promise<FileDiff> {
  const { summary, before, after } = await describeChange(folder, change, movedFrom);
  return { ...summary, diff: diffFile(summary.path, before, after).diff };
}

/** The first `max` changes as people count them: a move is one, and a folder only if it is bare. */
export async function describeChanges(
  folder: TrackedFolder,
  changes: readonly Change[],
  max: number,
): Promise<{ files: FileDiff[]; count: number }> {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const hidden = listImplied(changes);
  const shown = [...byPath.values()].filter(({ path }) => !hidden.has(path));
  const files: FileDiff[] = [];
  for (const change of shown.slice(0, max)) {
    const source = byPath.get(change.movedFrom ?? '');
    const whole = { ...change, before: (source ?? change).before };
    files.push(await diffChange(folder, whole, source?.path));
  }
  return { files, count: shown.length };
}

/** The paths that people do not count: the old name of a move, and a folder with a change in it. */
export function listImplied(changes: readonly Pick<Change, 'path' | 'movedFrom'>[]): Set<string> {
  return new Set(
    changes.flatMap(({ path, movedFrom }) => listParents(path).concat(movedFrom ?? [])),
  );
}

/** Small enough to be stored in a conversation. */
export function shortenDiffs(files: readonly FileDiff[]): FileDiff[] {
  const max = MAX_STORED_DIFF_CHARS / files.length;
  return files.map((file) =>
    file.diff.length <= max
      ? file
      : { ...file, diff: [...linesThatFit(file.diff.split('\n'), max), '@@ … @@'].join('\n') },
  );
}

function describeKind({ before, after }: Change, hasText: boolean): string | undefined {
  const version = after ?? before;
  if (version && 'link' in version) return l10n.t('link to {0}', version.link);
  if (isFolder(before) === isFolder(after) && !isSameMode(before, after)) {
    return l10n.t('mode {0} → {1}', getMode(before)!.toString(8), getMode(after)!.toString(8));
  }
  if (isFolder(version)) return l10n.t('folder');
  if (hasText) return undefined;
  return !before || isFile(before) ? l10n.t('binary') : l10n.t('now a file');
}
