import { lstatSync, statSync } from 'node:fs';
import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { pickPaths, type Findings } from '../survey';
import { attempt, resolveExisting } from './policy';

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
  before: Findings,
): (after: Findings) => Promise<SetAside | undefined> {
  const known = new Set(pickPaths(before, 'protected').map(identify));
  return async (after) => {
    const paths = pickPaths(after, 'protected').filter((path) => !known.has(identify(path)));
    if (paths.length === 0) return undefined;
    const folder = await mkdtemp(join(tmpdir(), 'loupe-set-aside-'));
    for (const path of paths.filter((each) => attempt(() => lstatSync(each)))) {
      await cp(path, join(folder, path), { recursive: true, verbatimSymlinks: true });
      await rm(path, { recursive: true, force: true });
    }
    return { paths, folder };
  };
}

/** The same after the user saves the file or its folder is renamed, but not for a replaced link. */
function identify(path: string): string {
  const folder = attempt(() => statSync(dirname(path)).ino);
  const isLink = attempt(() => lstatSync(path).isSymbolicLink());
  return [folder, basename(path), ...(isLink ? ['link', ...resolveExisting([path])] : [])].join(
    '\0',
  );
}
