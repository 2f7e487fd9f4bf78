import { readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { attempt } from '../../../common/attempt';
import type { Launch } from '../process-tree';

/** The most that a command may keep in its temporary folder. */
export const TEMPORARY_BYTES = 2 * 1024 ** 3;

/** For bash. What the editor inherited open would lead past every rule. 9 is a copy of the output. */
export const CLOSE_INHERITED =
  'for fd in /dev/fd/*; do fd=${fd##*/}; case $fd in [0129]) ;; *) eval "exec $fd>&-" ;; esac; done';

/** What one command can reach besides the system's programs. Paths are real unless noted. */
export interface Policy {
  /** As programs spell them, which may pass through links. */
  readable: string[];
  writable: string[];
  /** Exceptions inside what is writable. */
  readOnly: string[];
  /** Folders that cannot be renamed, though what is in them can change. */
  pinned: string[];
  /** Exceptions inside what is readable. */
  hidden: string[];
  /** Files that read as another, where the platform can do that. */
  replaced: { path: string; by: string }[];
  /** Caches that a tool insists on writing. Each gets a private stand-in, where that can be done. */
  caches: string[];
  /** Made for this command, and removed after it. */
  scratch: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** A platform's way to enforce a policy. */
export interface Backend {
  /** The private temporary folder, as the command sees it. */
  createTemporary(scratch: string): string;
  wrap(argv: Launch['argv'], policy: Policy): Launch['argv'];
}

/** Both are absolute and normal. A folder is inside itself. */
export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder === '/' ? folder : `${folder}/`);
}

/** Without repeats, and without those that lie in another. */
export function keepOutermost(paths: string[]): string[] {
  const unique = [...new Set(paths)];
  return unique.filter((path) => !unique.some((other) => other !== path && isInside(other, path)));
}

export function listFoldersAbove(path: string): string[] {
  const folder = dirname(path);
  return folder === path ? [] : [folder, ...listFoldersAbove(folder)];
}

/** The real paths of those that exist. */
export function resolveExisting(paths: string[]): string[] {
  return paths.flatMap((path) => attempt(() => realpathSync.native(path)) ?? []);
}

export function isFolder(path: string): boolean {
  return attempt(() => statSync(path).isDirectory()) ?? false;
}

/** Empty for anything but a readable file. */
export function readText(path: string): string {
  return attempt(() => statSync(path).isFile() && readFileSync(path, 'utf8')) || '';
}
