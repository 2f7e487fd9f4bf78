import { hash } from 'node:crypto';
import { lstatSync, readdirSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { attempt } from '../../common/attempt';
import { DEPENDENCY_NAMES } from '../../files/search/dependencies';
import type { Git } from '../../git/git';
import { readGitFolder } from '../../git/git-folder';
import type { Outline } from './tree';

/** Once so many names of an ignored folder are listed, no further folder in it is entered. */
const MAX_NAMES = 2_000;

const CACHE =
  /^(__pycache__|\.\w*cache|\.parcel-cache|\.vite.*|\.turbo|\.tox|\.?coverage|htmlcov|\.nyc_output|\.DS_Store|.*\.(pyc|tsbuildinfo))$/;
const OUTPUT = /^(dist|build|out|obj|target|test-results|\.(next|nuxt|output|svelte-kit))$/;

/** Goes by the names on the way to an ignored path. */
export function classify(path: string): 'repository' | 'cache' | 'output' | 'dependency' | 'data' {
  const names = path.split('/');
  if (names.at(-1) === '.git') return 'repository';
  if (names.some((name) => CACHE.test(name))) return 'cache';
  if (names.some((name) => OUTPUT.test(name))) return 'output';
  return names.some((name) => DEPENDENCY_NAMES.includes(name)) ? 'dependency' : 'data';
}

/** Enough of an ignored folder or a nested `.git` to tell later that a command has changed it. */
export async function readOutline(
  root: string,
  path: string,
  git?: Git,
): Promise<Outline | undefined> {
  const [real, kind] = [join(root, path), classify(path)];
  if (kind === 'repository') return path === '.git' ? undefined : outlineRepository(real, git);
  if (kind === 'cache') return undefined;
  return kind === 'dependency' ? outlinePackages(real) : outlineNames(real);
}

/** Whether a command did more to such a folder than builds and tests do every day. */
export function isAltered(path: string, before: Outline = [], after: Outline = []): boolean {
  const kind = classify(path);
  if (kind === 'repository' || kind === 'dependency') return !isDeepStrictEqual(before, after);
  // A build replaces names that hold a hash.
  return lacksNames(before, after) && !(kind === 'output' && lacksNames(after, before));
}

function lacksNames(from: Outline, to: Outline): boolean {
  const others = new Map(to.map(([folder, names]) => [folder, new Set(names)]));
  // A folder that is gone is missed in its parent. Any other that is absent was not reached.
  return from.some(([folder, names]) =>
    names.some((name) => others.get(folder)?.has(name) === false),
  );
}

function outlineNames(real: string): Outline {
  const outline: Outline = [];
  const waiting = ['.'];
  for (let count = 0; waiting.length > 0 && count < MAX_NAMES;) {
    const folder = waiting.shift()!;
    const entries = listEntries(join(real, folder));
    outline.push([folder, entries.map(({ name }) => name)]);
    for (const entry of entries)
      if (entry.isDirectory()) waiting.push(posix.join(folder, entry.name));
    count += entries.length;
  }
  return outline;
}

/** An installer adds a name there, or rewrites a file of its own, such as `.package-lock.json`. */
function outlinePackages(real: string): Outline {
  const pythons = listEntries(join(real, 'lib')).filter(({ name }) => name.startsWith('python'));
  const sites = ['Lib', ...pythons.map(({ name }) => `lib/${name}`)];
  return ['.', 'composer', ...sites.map((site) => `${site}/site-packages`)].map((folder) => [
    folder,
    listEntries(join(real, folder)).map((entry) => {
      const stats = entry.isFile() && attempt(() => lstatSync(join(real, folder, entry.name)));
      return stats ? `${entry.name} ${stats.size} ${stats.mtimeMs}` : entry.name;
    }),
  ]);
}

async function outlineRepository(real: string, git?: Git): Promise<Outline> {
  const top = dirname(real);
  const found = readGitFolder(top);
  if (found?.top !== top) return [];
  const state = await git?.read(top);
  // Without git, an index that `git status` has refreshed cannot be told from a new one.
  if (!state) return [['.', [found.stamp]]];
  return [['.', [state.head, state.branch, hash('sha1', [...state.index].join())]]];
}

function listEntries(folder: string) {
  const entries = attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.filter(({ name }) => !CACHE.test(name));
}
