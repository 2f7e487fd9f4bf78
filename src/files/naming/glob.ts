import { posix } from 'node:path';
import picomatch from 'picomatch';
import { foldLookAlikes } from '../look-alike';
import { nameInside, type Place } from '../paths';
import type { Reader } from '../types';
import { toSlashes, unquote } from './spelling';

/** Glob syntax that is also common in real names, such as the routes `(shop)` and `[id]`. */
const GROUPS = /(?<!\\)(?:\[+[^\]/]*\]+|\([^()/]*\))/g;
const ABSOLUTE = /^(?:[/~]|\$\{?[A-Z]|\$\{|%\w+%|\w+:\/)/;

/** What a glob leaves of a place to search. */
export interface Selection {
  place: Place;
  /** Takes the path of a file as it is shown. */
  includes: (shown: string) => boolean;
  /** How all included names end, such as `.{ts,tsx}`, where the glob says so. */
  ending?: string;
}

type Files = Pick<Reader, 'resolve' | 'stat' | 'files'>;

/**
 * A glob without `/` is a file's name. With one, it starts from the workspace or from `place`, and
 * its folders are read like any other path. A `!` before it excludes.
 */
export async function readGlob(
  reader: Files,
  place: Place,
  written: string,
  signal: AbortSignal,
): Promise<Selection[]> {
  const isNegated = unquote(written).startsWith('!');
  const glob = tidy(unquote(written).replace(/^!/, ''));
  if (!glob) return [{ place, includes: () => true }];
  const base = await findBase(reader, place, glob);
  const isNarrower = base && !isNegated && nameInside(place.path, base.place.path) !== undefined;
  const searched = isNarrower ? base.place : place;

  const pattern = await escapeRealNames(base?.rest ?? glob, reader.files(searched, signal));
  const matches = picomatch(foldLookAlikes(pattern), { dot: true, posix: true, flags: 's' });
  const listNames = (shown: string): string[] => {
    if (base) return nameBelow(base.place, shown);
    if (glob.includes('/')) return [shown, ...nameBelow(place, shown)];
    return isNegated ? shown.split('/') : [posix.basename(shown)];
  };
  const whole: Selection = {
    place: searched,
    includes: (shown) => listNames(shown).some((it) => matches(foldLookAlikes(it))) !== isNegated,
    ending: isNegated ? undefined : /\.(\w+|\{\w+(,\w+)+\})$/.exec(pattern)?.[0],
  };
  const named = isNegated ? [] : await findListedFolders(reader, place, glob);
  return [...named.map((folder) => ({ ...whole, place: folder })), whole];
}

/** Each folder of `{a,b}/**` is named, and so is searched even if it is ignored. */
async function findListedFolders(reader: Files, place: Place, glob: string): Promise<Place[]> {
  const [, start, list, rest] = /^([^*?{]*)\{((?:[^{}]|\{[^{}]*\})*)\}(.*)/s.exec(glob) ?? [];
  const globs = list?.split(/,(?![^{]*\})/).map((item) => start! + item + rest!) ?? [];
  const bases = globs.map((each) => findBase(reader, place, each).catch(() => undefined));
  return (await Promise.all(bases)).flatMap((base) =>
    base && nameInside(place.path, base.place.path) ? base.place : [],
  );
}

/** Takes the forms that the editor's search box, ignore files and Windows have taught people. */
function tidy(glob: string): string {
  const parts = toSlashes(glob)
    .replace(/, +(?=[^{]*\})/g, ',')
    .split(/(?<=\*.*),(?![^{]*\})\s*/);
  const tidied = parts.map((part) => part.replace(/\/$/, '/**').replace(/\.\{(\w+)\}$/, '.$1'));
  if (tidied.length === 1) return tidied.join('');
  return `{${tidied.map((part) => (part.includes('/') ? part : `**/${part}`)).join(',')}}`;
}

/** The file or folder that the glob starts with, if it lies above or below `place`. */
async function findBase(reader: Files, place: Place, glob: string) {
  const segments = glob.split('/');
  const wild = segments.findIndex((segment) => /[*?]|(?<![\\$])\{/.test(segment));
  if (wild === 0) return undefined;
  const start = segments.slice(0, wild < 0 ? undefined : wild).join('/') || '/';
  const rest = wild < 0 ? '**' : segments.slice(wild).join('/');
  if (ABSOLUTE.test(start)) return { place: await reader.resolve(start), rest };

  for (const path of [start, posix.join(place.shown, start)]) {
    const found = await reader.resolve(path).catch(() => undefined);
    const stats = found && (await reader.stat(found));
    // A name alone means every file of that name.
    if (!stats || (!stats.isFolder && segments.length === 1)) continue;
    const isBelow = nameInside(place.path, found.path) !== undefined;
    const isAbove = nameInside(found.path, place.path) !== undefined && start !== '.';
    if (isBelow || isAbove) return { place: found, rest };
  }
  return undefined;
}

/** Brackets and parentheses stand for themselves wherever a real path holds them. */
async function escapeRealNames(glob: string, files: AsyncIterable<Place>): Promise<string> {
  const isPlainText = (group: string) => /^\([^|]*$/.test(group);
  const unseen = new Set(glob.match(GROUPS)?.filter((group) => !isPlainText(group)));
  if (unseen.size > 0) {
    for await (const { shown } of files) {
      for (const group of unseen) if (shown.includes(group)) unseen.delete(group);
      if (unseen.size === 0) break;
    }
  }
  return glob.replace(GROUPS, (group) =>
    unseen.has(group) ? group : group.replace(/[()[\]|]/g, '\\$&'),
  );
}

/** The way from `folder` down to `shown`, in a list that is empty if there is none. */
function nameBelow(folder: Place, shown: string): string[] {
  if (folder.shown === '.') return [shown];
  if (folder.shown === shown) return [posix.basename(shown)];
  return shown.startsWith(`${folder.shown}/`) ? [shown.slice(folder.shown.length + 1)] : [];
}
