import { chmodSync, lstatSync, statSync } from 'node:fs';
import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { attempt } from '../../../common/attempt';
import { pickPaths, type SensitivePaths } from '../sensitive-paths';
import { keepOutermost, resolveExisting } from './policy';

/** Protected paths that a command made, and the folder to which they were moved. */
export interface SetAside {
  paths: string[];
  folder: string;
}

/**
 * A mount can guard only a path that exists, and a placeholder would show in the user's folder.
 * So protected configuration that a command makes is moved out of the workspace when it ends.
 */
export function watchProtected(
  before: SensitivePaths,
  scan: () => Promise<SensitivePaths>,
): () => Promise<SetAside | undefined> {
  const known = new Set(pickPaths(before, 'protected').map(identify));
  const closed = new Set(pickPaths(before, 'closed'));
  const scanAll = async (): Promise<SensitivePaths> => {
    const sensitive = await scan();
    const newlyClosed = pickPaths(sensitive, 'closed').filter((path) => !closed.has(path));
    for (const path of newlyClosed) {
      closed.add(path);
      openFolder(path);
    }
    return newlyClosed.length > 0 ? scanAll() : sensitive;
  };
  return async () => {
    const found = pickPaths(await scanAll(), 'protected');
    const paths = keepOutermost(found.filter((path) => !known.has(identify(path))));
    if (paths.length === 0) return undefined;
    const folder = await mkdtemp(join(tmpdir(), 'loupe-set-aside-'));
    for (const path of paths) {
      openFolder(dirname(path));
      await cp(path, join(folder, path), {
        recursive: true,
        verbatimSymlinks: true,
        filter: prepareCopy,
      });
      await rm(path, { recursive: true, force: true });
    }
    return { paths, folder };
  };
}

/** Leaves out what cannot be copied, and lets each folder be emptied afterwards. */
function prepareCopy(path: string): boolean {
  openFolder(path);
  const stats = lstatSync(path);
  return !stats.isFIFO() && !stats.isSocket();
}

/** Gives back the owner's rights, which a command may have taken away. */
function openFolder(path: string): void {
  const stats = attempt(() => lstatSync(path));
  if (stats?.isDirectory()) attempt(() => chmodSync(path, stats.mode | 0o700));
}

/** The same after the user saves the file or its folder is renamed, but not for a replaced link. */
function identify(path: string): string {
  const folder = attempt(() => statSync(dirname(path)).ino);
  const isLink = attempt(() => lstatSync(path).isSymbolicLink());
  return [folder, basename(path), ...(isLink ? ['link', ...resolveExisting([path])] : [])].join(
    '\0',
  );
}
