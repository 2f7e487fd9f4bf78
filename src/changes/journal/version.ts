import { hash } from 'node:crypto';
import { posix } from 'node:path';

/** The SHA-256 of some bytes, which names them in the archive. */
export type Hash = string;

export interface FileVersion {
  blob: Hash;
  /** Absent where it was left to the system. */
  mode?: number;
  /** The editor's id for its encoding, where that is known. */
  encoding?: string;
  /** The blob is not a file's bytes but text as UTF-8: an unsaved document's, or a merge's. */
  isText?: true;
  /** It has other names too, as hard links. */
  isShared?: true;
}

export interface FolderVersion {
  folder: true;
  mode?: number;
}

/** What is at a path. `null` is nothing. */
export type Version = FileVersion | FolderVersion | { link: string } | null;

/** Why it is not certain that a change which a command left is the agent's to take back. */
export type Doubt =
  'slow' | 'terminal' | 'job' | 'command' | 'crash' | 'untimely' | 'movedIn' | 'git';

/** A creation or a deletion has a `null`. A move is both, in one set. */
export interface Change {
  /** From the workspace folder, with `/`. */
  path: string;
  before: Version;
  after: Version;
  /** On the creation that is half of a move: the path of the deletion. */
  movedFrom?: string;
  /** The same for a move that does not show as one: it replaced a file, or its old name is in use. */
  cameFrom?: string;
  doubt?: Doubt;
}

export function hashBytes(bytes: Uint8Array): Hash {
  return hash('sha256', bytes, 'base64url');
}

export function isFile(version: Version | undefined): version is FileVersion {
  return !!version && 'blob' in version;
}

export function isFolder(version: Version | undefined): version is FolderVersion {
  return !!version && 'folder' in version;
}

export function getMode(version: Version): number | undefined {
  return version && !('link' in version) ? version.mode : undefined;
}

export function isSameMode(a: Version, b: Version): boolean {
  return (getMode(a) ?? getMode(b)) === (getMode(b) ?? getMode(a));
}

/** Decodes nothing, so a text differs from the bytes that hold it. */
export function isIdentical(a: Version, b: Version): boolean {
  return identify(a) === identify(b) && isSameMode(a, b);
}

export function identify(version: Version): string {
  if (!version) return '';
  if ('link' in version) return `link ${version.link}`;
  return 'folder' in version ? 'folder' : `${version.isText ? 'text' : 'file'} ${version.blob}`;
}

/** The folders above `path`, innermost first. */
export function listParents(path: string): string[] {
  const parent = posix.dirname(path);
  return parent === '.' ? [] : [parent, ...listParents(parent)];
}
