import { chmod, lstat, mkdir, open, rm, rmdir, symlink, unlink } from 'node:fs/promises';
import { dirname } from 'node:path';
import * as l10n from '@vscode/l10n';
import pLimit from 'p-limit';
import { groupBy } from '../../common/group';
import { draftBeside, renameWhenFree, replaceFile } from '../../common/replace-file';
import { realPath, type Place } from '../../files/paths';
import { getErrorMessage } from '../../kernel/events';
import { statExactly, type TrackedFolder } from './tracked-folder';
import {
  getMode,
  isFile,
  isFolder,
  isIdentical,
  listParents,
  type Change,
  type FileVersion,
} from './version';

const OWNER_MAY_WRITE = 0o700;
const FOLDERS_AT_ONCE = 4;

export function describeRace({ shown }: Place): Error {
  return new Error(
    l10n.t('{0} changed in the meantime, so it was not written. Read it again.', shown),
  );
}

export function checkRoot({ real, path }: Place): void {
  if (statExactly(real)?.isDirectory()) return;
  throw new Error(l10n.t('The workspace folder {0} no longer exists. Nothing was written.', path));
}

/**
 * Makes the changes, each only if its path still holds `before`. One failure does not stop the
 * others. Returns the reason for each path that failed.
 */
export async function writeChanges(
  folder: TrackedFolder,
  changes: readonly Change[],
  draftId: string,
): Promise<Map<string, string>> {
  const failures = new Map<string, string>();
  const downwards = changes
    .filter(({ before, after }) => !isIdentical(before, after))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  const upwards = downwards.toReversed();
  const waiting = new Set(downwards.filter(({ before, after }) => isFile(before) || isFile(after)));
  const total = waiting.size;
  const forEach = async (
    some: Change[],
    write: (change: Change, real: string) => Promise<void>,
  ) => {
    for (const change of some.filter(({ path }) => !failures.has(path))) {
      await write(change, folder.locate(change.path).real).catch((error) =>
        failures.set(change.path, getErrorMessage(error)),
      );
      if (waiting.delete(change)) folder.progress?.report(total - waiting.size, total);
      await folder.pace();
    }
  };
  // A folder's own mode must not keep its contents from being written, so it is set last.
  await forEach(
    downwards.filter(({ before }) => isFolder(before)),
    async ({ before }, real) => {
      if (!statExactly(real)?.isDirectory()) return;
      await chmod(real, (getMode(before) ?? 0o755) | OWNER_MAY_WRITE);
    },
  );
  const clear = async (change: Change, real: string) => {
    await checkUnchanged(folder, change);
    await (isFolder(change.before) ? rmdir(real) : unlink(real));
  };
  const isInTheWay = createWayTest(downwards);
  const going = upwards.filter(mustClear);
  await forEach(going.filter(isInTheWay), clear);
  const make = (change: Change) =>
    put(folder, mustClear(change) ? { ...change, before: null } : change, draftId);
  await forEach(
    downwards.filter((change) => change.after && !isOrdinary(change)),
    make,
  );
  // Each write waits for the disk. The files of a folder take turns, as they share a draft's name.
  const byFolder = groupBy(downwards.filter(isOrdinary), ({ path }) => dirname(path));
  await pLimit(FOLDERS_AT_ONCE).map(byFolder.values(), (files) => forEach(files, make));
  // The others go last, so that a moved file is at one of its places at every moment.
  const unmade = downwards.find(({ path, before }) => !before && failures.has(path));
  await forEach(
    going.filter((change) => !isInTheWay(change)),
    async (change, real) => {
      if (!unmade) return clear(change, real);
      throw new Error(l10n.t('{0} could not be written first.', folder.locate(unmade.path).shown));
    },
  );
  await forEach(upwards, async ({ after }, real) => {
    if (isFolder(after) && after.mode !== undefined) await chmod(real, after.mode);
  });
  return failures;
}

/** No other write depends on it. */
function isOrdinary({ after }: Change): boolean {
  return isFile(after) && !after.isShared && !after.isText;
}

/** A rename replaces a file or a link in one step, but never a folder. */
function mustClear({ before, after }: Change): boolean {
  return before !== null && (after === null || isFolder(before) !== isFolder(after));
}

/** Tells what must go before something else can have its name, in any letter case, or its folder's. */
function createWayTest(changes: readonly Change[]): (change: Change) => boolean {
  const fold = (path: string) => path.normalize().toLowerCase();
  const coming = changes.filter((change) => change.after && (!change.before || mustClear(change)));
  const names = new Set(coming.map(({ path }) => fold(path)));
  const parents = new Set([...names].flatMap(listParents));
  return ({ path, before }) =>
    [path, ...listParents(path)].some((each) => names.has(fold(each))) ||
    (!isFolder(before) && parents.has(fold(path)));
}

async function put(folder: TrackedFolder, change: Change, draftId: string) {
  const { path, before, after } = change;
  const place = folder.locate(path);
  const parent = dirname(place.real);
  if (!after) return;
  if (isFile(after) && after.isText) return editDocument(folder, change);
  // The parent may be yet to make, but not the workspace folder, and neither through a link.
  if (!statExactly(parent)?.isDirectory()) {
    checkRoot(folder.root);
    if ((await realPath(parent)) !== parent) throw describeRace(place);
  }
  // Another name of a hard-linked file may have brought it there.
  if (isFile(after) && after.isShared && isIdentical(await folder.readDisk(path), after)) return;
  const lastCheck = () => checkUnchanged(folder, change);
  if (isFile(after)) {
    const bytes = await folder.load(after);
    return folder.editor.guardTyping(place.real, async () => {
      if (!isFile(before) || !isWrittenInPlace(change))
        return replaceFile(place.real, bytes, { draftId, lastCheck, mode: after.mode });
      await lastCheck();
      try {
        await overwrite(place.real, bytes, after);
      } catch (error) {
        // The part that was written may hold the whole edit, which would then have no undo.
        await overwrite(place.real, await folder.load(before), before);
        throw error;
      }
    });
  }
  await lastCheck();
  await mkdir(isFolder(after) ? place.real : parent, { recursive: true });
  if (isFolder(after)) return;
  if (!before) return symlink(after.link, place.real);
  const draft = draftBeside(place.real, draftId);
  await symlink(after.link, draft);
  await renameWhenFree(draft, place.real).finally(() => rm(draft, { force: true }));
}

async function editDocument(folder: TrackedFolder, { path, before, after }: Change) {
  const place = folder.locate(path);
  const [from = '', to = ''] = await Promise.all([
    folder.loadText(path, before),
    folder.loadText(path, after),
  ]);
  if (!(await folder.editor.editUnsaved(place.real, from, to))) throw describeRace(place);
}

async function checkUnchanged(folder: TrackedFolder, { path, before }: Change) {
  const now = await folder.readDisk(path);
  const place = folder.locate(path);
  // Where letter case does not count, a write would replace a file that is spelled otherwise.
  const hasOtherCase = !now && (await lstat(place.real).catch(() => undefined));
  if (hasOtherCase || !(await folder.hasSameContent(path, now, before))) throw describeRace(place);
}

/** A rename would part a hard-linked file from its other names. */
export function isWrittenInPlace({ before, after }: Change): boolean {
  return isFile(before) && isFile(after) && !!before.isShared && !!after.isShared;
}

export async function overwrite(
  real: string,
  bytes: Uint8Array,
  { mode }: FileVersion,
): Promise<void> {
  const file = await open(real, 'r+');
  try {
    await file.writeFile(bytes);
    await file.truncate(bytes.length);
    // Some file systems have no modes.
    if (mode !== undefined) await file.chmod(mode).catch(() => undefined);
    await file.sync();
  } finally {
    await file.close();
  }
}
