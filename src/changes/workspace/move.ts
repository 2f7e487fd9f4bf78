import { lstat, mkdir } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import * as l10n from '@vscode/l10n';
import { unlessMissing } from '../../common/missing';
import type { FollowUp } from '../../files/editor';
import { isScript } from '../../files/file-kinds';
import { foldLookAlikes } from '../../files/look-alike';
import { holds, joinShown, nameInside, placeBelow, type Place } from '../../files/paths';
import type { Reader } from '../../files/types';
import { toError } from '../../kernel/events';
import { relocate, type Edit, type Move, type MoveRequest, type MoveResult } from '../change';
import { commit, record } from '../commit';
import { describeChanges } from '../describe';
import type { FileDiff } from '../file-diff';
import { statExactly, type TrackedFolder } from '../journal/tracked-folder';
import { isFile, isFolder, type Change } from '../journal/version';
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
import { checkWritable, describeEdits, listNewFolders, writeApproved } from './write-edits';

const MAX_LISTED_FILES = 50;

interface Planned extends Move {
  /** Of all that moves, from the top. */
  names: string[];
  warnings: string[];
  shown: FileDiff;
  /** The editor is not told of it. TypeScript would ask about imports, and might edit at any time. */
  isQuiet: boolean;
}

export async function planMoves(
  options: WorkspaceOptions,
  requests: readonly MoveRequest[],
): Promise<(Move | Error)[]> {
  refuseIfDenied(options);
  const earlier: Planned[] = [];
  const results: (Move | Error)[] = [];
  await options.journals.openToWrite(options, async (folders) => {
    for (const { from, to } of requests) {
      const result = await resolveMove(options.reader, from, to)
        .then((request) => plan(options, folders, request, earlier))
        .catch(toError);
      if (!(result instanceof Error)) earlier.push(result);
      results.push(result);
    }
  });
  return results;
}

async function resolveMove(reader: Reader, fromPath: string, toPath: string): Promise<Move> {
  const from = await resolveEntry(reader, fromPath);
  const fold = (path: string) => foldLookAlikes(basename(path)).toLowerCase();
  // A change of letter case alone would otherwise be read as the file itself.
  const exact = fold(toPath) === fold(fromPath);
  const found = await reader.resolve(toPath, { exact });
  const parent = await reader.resolve(dirname(found.path), { exact: true });
  return { from, to: placeBelow(parent, basename(found.path)) };
}

/** Checks a move against the files as the earlier moves will leave them. */
async function plan(
  options: WorkspaceOptions,
  folders: TrackedFolder[],
  { from, to }: Move,
  earlier: Planned[],
) {
  const brought = earlier.flatMap((each, at) =>
    each.names.map((name) => relocate(placeBelow(each.to, name), earlier.slice(at + 1))),
  );
  const listBrought = (top: Place) =>
    brought.flatMap(({ real }) => nameInside(top.real, real) ?? []);
  const stays = (place: Place) => !earlier.some((each) => holds(each.from, place));
  const source = findFolder(folders, from);
  const contents: Contents =
    stays(from) && (statExactly(from.real) || listBrought(from).length === 0)
      ? await readContents(options, source.folder, source.path)
      : { kept: new Map(), uncovered: [] };
  const names = [...contents.kept.keys(), ...contents.uncovered, ...listBrought(from)];
  if (names.length === 0) throw new Error(`${from.shown} does not exist after the earlier moves.`);
  const isQuiet = [from.path, to.path, ...names].some(isScript);
  const shown: FileDiff = { path: to.shown, movedFrom: from.shown, diff: '', added: 0, removed: 0 };
  if (names.some(Boolean) || isFolder(contents.kept.get(''))) shown.note = l10n.t('folder');
  const planned = { from, to, names, warnings: warnOfUncovered(from, contents), shown, isQuiet };
  const isTaken = listBrought(to).length > 0 || (stays(to) && (await isInTheWay(planned)));
  await check(options, folders, planned, names, isTaken);
  return planned;
}

/** One question for the moves and the edits of imports, since a part would break the code. */
export async function movePaths(
  options: WorkspaceOptions,
  requests: readonly Move[],
  imports: readonly Edit[],
): Promise<MoveResult> {
  refuseIfDenied(options);
  const moves: Planned[] = [];
  await options.journals.openToWrite(options, async (folders) => {
    for (const request of requests) moves.push(await plan(options, folders, request, moves));
  });
  const edits = imports.map((edit) => ({ ...edit, place: relocate(edit.place, moves) }));
  const moved = moves.map(({ shown }) => shown);
  const places = moves.flatMap(({ from, to, names }) =>
    [from, to].flatMap((place) => ['', ...names].map((name) => placeBelow(place, name))),
  );
  const denials = await approve(options, {
    places: [...places, ...edits.map(({ place }) => place)],
    warnings: moves.flatMap(({ warnings }) => warnings),
    describe() {
      const { files, previews } = describeEdits(edits);
      return { files: [...moved, ...files], previews };
    },
  });
  for (const denial of denials.values()) throw denial;
  options.call.signal.throwIfAborted();
  // From here on, Stop would leave the imports broken.
  const whole = { ...options, call: { ...options.call, signal: new AbortController().signal } };
  const followUps: FileDiff[] = [];
  for (const [at, each] of moves.entries()) {
    try {
      followUps.push(...(await moveAndFollow(whole, each)));
    } catch (error) {
      throw await takeBack(whole, moves.slice(0, at), toError(error));
    }
  }
  const written = await writeApproved(whole, edits).catch((error) =>
    edits.map(() => toError(error)),
  );
  return { moved, followUps, written };
}

/** The imports were worked out for all the moves together. */
async function takeBack(options: WorkspaceOptions, made: Planned[], cause: Error): Promise<Error> {
  for (const each of made.toReversed()) {
    try {
      await moveAndFollow(options, { ...each, from: each.to, to: each.from });
    } catch {
      const stuck = `The moves up to ${each.to.shown} were made, without updating imports.`;
      return new Error(`${cause.message} ${stuck}`, { cause });
    }
  }
  return new Error(`${cause.message} Nothing was moved.`, { cause });
}

/** Gives the edits with which language servers answered. */
async function moveAndFollow(options: WorkspaceOptions, planned: Planned): Promise<FileDiff[]> {
  const watch = planned.isQuiet ? undefined : options.editor.watchFollowUps();
  try {
    await options.journals.openToWrite(options, (folders) => move(options, folders, planned));
    return await recordFollowUps(options, (await watch?.finish()) ?? []);
  } finally {
    watch?.dispose();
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

async function isInTheWay({ from, to }: Move): Promise<boolean> {
  // Where letter case does not count, the new name finds the file itself.
  const [there, own] = [await lstat(to.real).catch(unlessMissing), statExactly(from.real)];
  return Boolean(statExactly(to.real) || (there && there.ino !== own?.ino));
}

async function check(
  options: WorkspaceOptions,
  folders: TrackedFolder[],
  move: Planned,
  names: string[],
  isTaken: boolean,
) {
  const { from, to, isQuiet } = move;
  if (isTaken)
    throw new Error(`${to.shown} already exists. Give the whole new path, or delete it first.`);
  if (holds(from, to)) throw new Error(`${from.shown} cannot be moved into itself.`);
  checkWritable(options, to);
  const target = findFolder(folders, to);
  const isSecret = await options.reader.createSecretTest(target.folder.root);
  if (names.some((name) => isSecret(joinShown(target.path, name)))) {
    throw new Error(`Files in ${to.shown} would be withheld as secrets. Ask the user to do this.`);
  }
  // The editor carries unsaved text only through a move that it is told of.
  if (isQuiet) refuseIfUnsaved(options, from);
}

async function move(options: WorkspaceOptions, folders: TrackedFolder[], planned: Planned) {
  const { from, to } = planned;
  const [source, target] = [findFolder(folders, from), findFolder(folders, to)];
  const { kept, uncovered } = await readContents(options, source.folder, source.path);
  await check(options, folders, planned, [...kept.keys()], await isInTheWay(planned));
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
    await options.editor.move(from.path, to.path, planned.isQuiet);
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
