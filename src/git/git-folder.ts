import { readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { attempt } from '../common/attempt';

/** What a repository's own files say, read without running git. */
export interface GitFolder {
  /** The top of the work tree. */
  top: string;
  /** What `.git` is or names, and the part of it that all work trees share. */
  own: string;
  common: string;
  /** The commit's first digits, if no branch is checked out. */
  branch: string;
  /** Changes whenever HEAD or the index may have. */
  stamp: string;
}

const read = (path: string) => attempt(() => readFileSync(path, 'utf8').trim());

/** The repository around `folder`, if there is one. */
export function readGitFolder(folder: string): GitFolder | undefined {
  // In a work tree or a submodule, `.git` is a file that names the real one.
  const own = resolve(
    folder,
    /^gitdir: (.+)/.exec(read(join(folder, '.git')) ?? '')?.[1] ?? '.git',
  );
  const head = read(join(own, 'HEAD'));
  if (!head) return dirname(folder) === folder ? undefined : readGitFolder(dirname(folder));
  const common = resolve(own, read(join(own, 'commondir')) ?? '.');
  const ref = /^ref: (.+)/.exec(head)?.[1];
  // Git replaces these files whole, so each change gives a new inode or time.
  const files = [
    ...['index', 'reftable/tables.list'].map((name) => join(own, name)),
    ...['packed-refs', 'reftable/tables.list'].map((name) => join(common, name)),
  ];
  const stats = files.map((path) => attempt(() => statSync(path)));
  return {
    top: folder,
    own,
    common,
    branch: ref?.replace(/^refs\/heads\//, '') ?? head.slice(0, 8),
    stamp: [
      head,
      ref && read(join(common, ref)),
      ...stats.map((it) => [it?.ino, it?.ctimeMs]),
    ].join(),
  };
}
