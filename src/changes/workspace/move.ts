import { lstat, mkdir } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import * as l10n from '@vscode/l10n';
import { unlessMissing } from '../../common/missing';
import type { FollowUp } from '../../files/editor';
import { foldLookAlikes } from '../../files/look-alike';
import { holds, joinShown, placeBelow, type Place } from '../../files/paths';
import type { Reader } from '../../files/types';
import type { Move, MoveRequest } from '../change';
import { commit, record } from '../commit';
import { describeChanges } from '../describe';
import type { FileDiff } from '../file-diff';
import { statExactly, type TrackedFolder } from '../journal/tracked-folder';
import { isFile, isFolder, type Change } from '../journal/version';
import { findFolder } from '../journals';
import { approve, refuseIfDenied } from './approve';
import { readContents, resolveEntry, warnOfUncovered } from './entries';
import type { WorkspaceOptions } from './options';
import { checkWritable, listNewFolders } from './write-edits';

const MAX_LISTED_FILES = 50;

export async function planMove(reader: Reader, fromPath: string, toPath: string): Promise<Move> {
  const from = await resolveEntry(reader, fromPath);
  const fold = (path: string) => foldLookAlikes(basename(path)).toLowerCase();
  // A change of letter case alone would otherwise be read as the file itself.
  const exact = fold(toPath) === fold(fromPath);
  const found = await reader.resolve(toPath, { exact });
  const parent = await reader.resolve(dirname(found.path), { exact: true });
  return { from, to: placeBelow(parent, basename(found.path)) };
}

/** Moves through the editor, and records the edits with which its language servers answer. */
export async function movePath(
  options: WorkspaceOptions,
  request: MoveRequest,
): Promise<FileDiff[]> {
  refuseIfDenied(options);
  const { journals, editor, call } = options;
  const { from, to } = request;
  const contents = await journals.openToWrite(options, (folders) =>
    inspect(options, folders, request),
  );
  const moved: FileDiff = { path: to.shown, movedFrom: from.shown, diff: '', added: 0, removed: 0 };
  if (isFolder(contents.kept.get(''))) moved.note = l10n.t('folder');
  const names = ['', ...contents.kept.keys()];
  await approve(options, {
    places: [from, to].flatMap((place) => names.map((name) => placeBelow(place, name))),
    warnings: warnOfUncovered(from, contents),
    describe: () => ({ files: [moved] }),
  });
  const watch = editor.watchFollowUps();
  const recordEdits = async (found: Promise<FollowUp[]>) => recordFollowUps(options, await found);
  let late: Promise<unknown> = Promise.resolve();
  try {
    await journals.openToWrite(options, (folders) => move(options, folders, request));
    const edits = await recordEdits(watch.finish(request.expectsEdits, call.signal));
    // The user may answer the editor's question about imports later, and Undo must know of that too.
    if (edits.length === 0) late = recordEdits(watch.waitForLate()).catch(() => undefined);
    return [moved, ...edits];
  } finally {
    void late.then(() => watch.dispose());
  }
}

async function recordFollowUps(options: WorkspaceOptions, followUps: FollowUp[]) {
  if (followUps.length === 0) return [];
  return options.journals.openToWrite(options, async (folders) => {
    const files: FileDiff[] = [];
    for (const folder of folders) {
      const changes = await readFollowUps(folders, folder, followUps);
      if (changes.length > 0) await record(folder, { by: 'edit', ...options.origin }, changes);
      files.push(...(await describeChanges(folder, changes, MAX_LISTED_FILES)).files);
    }
    return files;
  });
}

async function inspect(options: WorkspaceOptions, folders: TrackedFolder[], { from, to }: Move) {
  const source = findFolder(folders, from);
  const target = findFolder(folders, to);
  const contents = await readContents(options, source.folder, source.path);
  // Where letter case does not count, the new name finds the file itself.
  const [there, own] = [await lstat(to.real).catch(unlessMissing), statExactly(from.real)];
  if (statExactly(to.real) || (there && there.ino !== own?.ino)) {
    throw new Error(`${to.shown} already exists. Give the whole new path, or delete it first.`);
  }
  if (holds(from, to)) throw new Error(`${from.shown} cannot be moved into itself.`);
  await checkWritable(options, to);
  const isSecret = await options.reader.createSecretTest(target.folder.root);
  if ([...contents.kept.keys()].some((name) => isSecret(joinShown(target.path, name)))) {
    throw new Error(`Files in ${to.shown} would be withheld as secrets. Ask the user to do this.`);
  }
  return contents;
}

async function move(options: WorkspaceOptions, folders: TrackedFolder[], request: Move) {
  const { from, to } = request;
  const { kept, uncovered } = await inspect(options, folders, request);
  options.call.signal.throwIfAborted();
  const [source, target] = [findFolder(folders, from), findFolder(folders, to)];
  const gone: Change[] = [];
  const come: Change[] = [];
  for (const [name, version] of kept) {
    gone.push({ path: joinShown(source.path, name), before: version, after: null });
    // Each workspace folder has its own journal, so between two it is a deletion and a creation.
    const isMove = source.folder === target.folder && !isFolder(version);
    const movedFrom = isMove ? joinShown(source.path, name) : undefined;
    come.push({ path: joinShown(target.path, name), before: null, after: version, movedFrom });
    if (isFile(version) && source.folder !== target.folder)
      target.folder.stage(await source.folder.load(version));
  }
  come.push(...listNewFolders(target.folder, come));
  const cause = { by: 'edit' as const, ...options.origin };
  const lost = { ...cause, uncovered: uncovered.map((name) => joinShown(source.path, name)) };
  const rename = async () => {
    await mkdir(dirname(to.real), { recursive: true });
    await options.editor.move(from.path, to.path);
    return new Map<string, string>();
  };
  // Between two workspace folders, both journals know of it before it is made.
  if (source.folder === target.folder)
    await commit(source.folder, lost, [...gone, ...come], rename);
  else await commit(source.folder, lost, gone, () => commit(target.folder, cause, come, rename));
}

async function readFollowUps(folders: TrackedFolder[], folder: TrackedFolder, all: FollowUp[]) {
  const changes: Change[] = [];
  for (const { real, before } of all) {
    const found = tryFindFolder(folders, { real, shown: real });
    if (found?.folder !== folder) continue;
    const after = await folder.read(found.path);
    const old = typeof before === 'string' ? folder.stageText(before) : folder.stage(before);
    const change = {
      path: found.path,
      before: { ...old, mode: isFile(after) ? after.mode : undefined },
      after,
    };
    if (!(await folder.isSame(found.path, change.before, after))) changes.push(change);
  }
  return changes;
}

/** A server may edit a file outside the workspace. */
function tryFindFolder(folders: TrackedFolder[], place: Pick<Place, 'real' | 'shown'>) {
  try {
    return findFolder(folders, place);
  } catch {
    return undefined;
  }
}
