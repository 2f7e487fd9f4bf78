import { readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';

/** The branch that git has checked out around `folder`, or the commit if there is no branch. */
export async function readBranch(folder: string): Promise<string | undefined> {
  const read = (path: string) => readFile(path, 'utf8').catch(() => undefined);
  // In a worktree or a submodule, `.git` is a file that names the real one.
  const elsewhere = /^gitdir: (.+)/.exec((await read(join(folder, '.git'))) ?? '')?.[1];
  const head = await read(resolve(folder, elsewhere ?? '.git', 'HEAD'));
  if (head === undefined)
    return dirname(folder) === folder ? undefined : readBranch(dirname(folder));
  return /^ref: (?:refs\/heads\/)?(.+)/.exec(head)?.[1] ?? head.slice(0, 8);
}
