import { lstat, readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Confinement } from '../confinement';
import { describeDifference, foldLookAlikes } from '../look-alike';
import type { Place } from '../paths';
import { decodePercents, findSlip, readSpelling } from './spelling';

const isWindows = process.platform === 'win32';

/**
 * Finds the one file that a written path means. If there is none, the place it gives is safe to
 * create: its name is no typing mistake, and no look-alike of an existing one.
 */
export async function readPath(confinement: Confinement, written: string): Promise<Place> {
  // An existing name is taken as written. Not so in `~/../a`, where normalising would drop the `~`.
  const literal = /\/\.\.(\/|$)/.test(written)
    ? undefined
    : await findExisting(confinement, written);
  if (literal) return literal;

  const path = readSpelling(written, { roots: confinement.roots, home: homedir(), isWindows });
  const place = await matchNames(confinement, await confinement.resolve(path, written));
  if (/^@./.test(path) && !(await exists(place.path))) {
    const mentioned = await findExisting(confinement, path.slice(1));
    if (mentioned) throw new Error(`${path} does not exist. Leave out the @: ${mentioned.shown}.`);
  }
  return place;
}

async function findExisting(confinement: Confinement, path: string): Promise<Place | undefined> {
  const place = await confinement.resolve(path).catch(() => undefined);
  return place && (await exists(place.path)) ? place : undefined;
}

/** Goes down from the last folder that exists. Each step is confined, as it may be a link. */
async function matchNames(confinement: Confinement, place: Place): Promise<Place> {
  if (await exists(place.path)) return place;
  let folder = dirname(place.path);
  if (!(await exists(folder))) {
    folder = (await matchNames(confinement, await confinement.resolve(folder))).path;
  }
  const name = pickName(place, await readdir(folder).catch(() => []));
  return confinement.resolve(join(folder, name));
}

/** Which of a folder's names the last name of `place` means, or else that name itself. */
function pickName({ path, shown }: Place, names: string[]): string {
  const asked = basename(path);
  if (names.includes(asked)) return asked;
  const fold = (name: string) => foldLookAlikes(decodePercents(name)).trim();
  const wanted = fold(asked);
  const similar = names.filter((name) => fold(name).toLowerCase() === wanted.toLowerCase());
  const alike = similar.filter((name) => fold(name) === wanted);
  const showSibling = (name: string) => shown.slice(0, -asked.length) + name;

  if (alike.length > 1) {
    const choices = alike.map(
      (name) => `${showSibling(name)} (${describeDifference(asked, name)})`,
    );
    throw new Error(`${shown} does not exist, and looks like ${choices.join(' and ')}. Pick one.`);
  }
  if (alike[0]) return alike[0];
  if (similar[0]) {
    const choices = similar.map(showSibling).join(' or ');
    throw new Error(`${shown} does not exist. Did you mean ${choices}? Only letter case differs.`);
  }
  const slip = findSlip(asked, isWindows);
  if (slip) throw new Error(`${shown} does not exist and cannot be made: the name ${slip}.`);
  return asked;
}

async function exists(path: string): Promise<boolean> {
  return (await lstat(path).catch(() => undefined)) !== undefined;
}
