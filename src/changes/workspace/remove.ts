import { rm } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import * as l10n from '@vscode/l10n';
import { joinShown, placeBelow, type Place } from '../../files/paths';
import { toError } from '../../kernel/events';
import { commit } from '../commit';
import { diffChange } from '../describe';
import type { FileDiff } from '../file-diff';
import type { TrackedFolder } from '../journal/tracked-folder';
import { isFolder } from '../journal/version';
import { describeRace, writeChanges } from '../journal/write';
import { findFolder } from '../journals';
import { approve, refuseIfDenied } from './approve';
import {
  readContents,
  refuseIfUnsaved,
  resolveEntry,
  warnOfUncovered,
  type Contents,
} from './entries';
import type { WorkspaceOptions } from './options';

interface Removal {
  place: Place;
  contents: Contents;
  shown: FileDiff;
}

/** Deletes files and folders after one question. Gives what went for each path, or why it did not. */
export async function removePaths(
  options: WorkspaceOptions,
  paths: readonly string[],
): Promise<(FileDiff | Error)[]> {
  refuseIfDenied(options);
  const { journals, reader } = options;
  const planned = await journals.openToWrite(options, async (folders) => {
    const all: (Removal | Error)[] = [];
    for (const path of paths) {
      const planning = resolveEntry(reader, path).then((place) => plan(options, folders, place));
      all.push(await planning.catch(toError));
    }
    return all;
  });
  const removals = planned.flatMap((each) => (each instanceof Error ? [] : each));
  if (removals.length === 0) return planned as Error[];
  const denials = await approve(options, {
    places: removals.flatMap(({ place, contents }) =>
      ['', ...contents.kept.keys()].map((name) => placeBelow(place, name)),
    ),
    warnings: removals.flatMap(({ place, contents }) => warnOfUncovered(place, contents)),
    describe: () => ({ files: removals.map(({ shown }) => shown) }),
  });
  // A folder must not take with it a file whose own deletion was denied.
  const findDenial = ({ shown }: Place) =>
    [...denials].find(([path]) => `${path}/`.startsWith(`${shown}/`))?.[1];
  return journals.openToWrite(options, async (folders) => {
    const results: (FileDiff | Error)[] = [];
    for (const each of planned) {
      if (each instanceof Error) results.push(each);
      else
        results.push(
          findDenial(each.place) ?? (await remove(options, folders, each).catch(toError)),
        );
    }
    return results;
  });
}

async function plan(
  options: WorkspaceOptions,
  folders: TrackedFolder[],
  place: Place,
): Promise<Removal> {
  const { folder, path } = findFolder(folders, place);
  refuseIfUnsaved(options, place);
  const contents = await readContents(options, folder, path);
  const before = contents.kept.get('') ?? null;
  const diff = await diffChange(folder, { path, before, after: null });
  const count = [...contents.kept.values()].filter((version) => !isFolder(version)).length;
  const note = isFolder(before) && l10n.t('folder, files: {0}', count + contents.uncovered.length);
  return {
    place,
    contents,
    shown: { ...diff, created: undefined, ...(note && { note }) },
  };
}

async function remove(options: WorkspaceOptions, folders: TrackedFolder[], approved: Removal) {
  options.call.signal.throwIfAborted();
  const { place } = approved;
  const { folder, path } = findFolder(folders, place);
  const { contents, shown } = await plan(options, folders, place);
  // It may have lost entries to an earlier call of the step, but must have gained none.
  const isAsApproved =
    [...contents.kept].every(([name, now]) =>
      isDeepStrictEqual(approved.contents.kept.get(name), now),
    ) && contents.uncovered.every((name) => approved.contents.uncovered.includes(name));
  if (!isAsApproved) throw describeRace(place);
  const changes = [...contents.kept].map(([name, before]) => ({
    path: joinShown(path, name),
    before,
    after: null,
  }));
  const uncovered = contents.uncovered.map((name) => joinShown(path, name));
  const cause = { by: 'edit' as const, ...options.origin, uncovered };
  const failures = await commit(folder, cause, changes, async (...request) => {
    for (const each of uncovered) await rm(folder.locate(each).real, { force: true });
    return writeChanges(...request);
  });
  const [reason] = failures.values();
  if (reason) throw new Error(`${place.shown} was not deleted whole: ${reason}`);
  return shown;
}
