import { readlink, realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';

const MAX_LINK_HOPS = 40;

export interface Root {
  name: string;
  /** As the editor spells it, which may pass through links. */
  path: string;
}

/** A path that has passed confinement. Only `Reader.resolve` makes one. The file need not exist. */
export interface Place {
  /** Absolute, with links resolved: the file's identity, and what is read and written. */
  real: string;
  /** Absolute, as the editor spells it: what documents and language servers know it by. */
  path: string;
  /** As the model and the user see it: relative, with `/`, and the root's name if there are several. */
  shown: string;
}

/** The path from `folder` down to `path`, with `/`. Undefined if it is not inside. */
export function nameInside(folder: string, path: string): string | undefined {
  const name = relative(folder, path);
  const segments = name.split(sep);
  return segments[0] === '..' || isAbsolute(name) ? undefined : segments.join('/');
}

/** The place of `name` below `folder`. The caller vouches that no link or secret is on the way. */
export function placeBelow(folder: Place, name: string): Place {
  const real = join(folder.real, name);
  const path = join(folder.path, name);
  return { real, path, shown: joinShown(folder.shown, name) };
}

export function joinShown(folder: string, name: string): string {
  return folder === '.' || folder === '' ? name : name ? `${folder}/${name}` : folder;
}

export function holds(outer: Place, inner: Place): boolean {
  return nameInside(outer.real, inner.real) !== undefined;
}

/** Resolves links in a path that need not exist. A dangling link resolves to where it points. */
export async function realPath(path: string, hops = 0): Promise<string> {
  if (hops > MAX_LINK_HOPS) throw new Error(`${path} is a link that leads back to itself.`);
  const real = await realpath(path).catch(() => undefined);
  if (real !== undefined || dirname(path) === path) return real ?? path;
  const folder = await realPath(dirname(path), hops);
  const entry = join(folder, basename(path));
  const target = await readlink(entry).catch(() => undefined);
  return target === undefined ? entry : realPath(resolve(folder, target), hops + 1);
}
