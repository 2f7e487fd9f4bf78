import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../common/attempt';
import type { GitState } from '../../git/git';
import { readGitFolder, type GitFolder } from '../../git/git-folder';
import { matchesGit, readFromGit } from '../git-content';
import type { GitEffects, GitPosition } from '../journal/entries';
import type { TrackedFolder } from '../journal/tracked-folder';
import { isFolder, listParents, type Change } from '../journal/version';

const MAX_STAGED = 1_000;
/** One of these is there while git waits for a conflict to be resolved. */
const UNFINISHED = [
  'MERGE_HEAD',
  'CHERRY_PICK_HEAD',
  'REVERT_HEAD',
  'rebase-merge',
  'rebase-apply',
];

/** Where git stands before a command. The index is not stored, so a crash loses it. */
export interface GitStart {
  position?: GitPosition;
  index?: GitState['index'];
}

export async function readGitStart(folder: TrackedFolder): Promise<GitStart> {
  const found = readGitFolder(folder.root.real);
  if (!found) return {};
  const state = await folder.readGit();
  const sizes = { logged: measure(getReflog(found.own)), stashed: measureStash(found) };
  const { branch, stamp } = found;
  return { position: { branch, stamp, head: state?.head, ...sizes }, index: state?.index };
}

/** What a command did to the repository, and its changes without those that a pull or a switch brought. */
export async function accountForGit(
  folder: TrackedFolder,
  { position, index }: GitStart,
  all: Change[],
): Promise<{ changes: Change[]; git?: GitEffects }> {
  const found = readGitFolder(folder.root.real);
  const changes =
    found && position && hasBroughtUncommitted(found, position) ? all.map(withDoubt) : all;
  if (!position || found?.stamp === position.stamp) return { changes };
  const git: GitEffects = {};
  if (found && found.branch !== position.branch) git.branch = [position.branch, found.branch];
  const now = await folder.readGit();
  const { head } = position;
  const unread = { changes, git: { ...git, unread: true as const } };
  if (!found || !now || !head) return unread;
  try {
    const moved =
      head === now.head ? new Map<string, never>() : await now.repository.compare(head, now.head);
    if (head !== now.head && !git.branch) git.head = head;
    const staged = listRestaged(index ?? now.index, now.index).filter(([path]) => !moved.has(path));
    if (staged.length > 0) git.staged = staged.slice(0, MAX_STAGED);

    for (const [from, to] of listCommits(found.own, position.logged)) {
      const committed = await now.repository.compare(/[^0]/.test(from) ? from : head, to);
      for (const path of committed.keys()) moved.delete(path);
    }
    const suspects = changes.filter(({ path }) => moved.has(path));
    const ids = suspects.flatMap(({ path }) => [moved.get(path)!.before, moved.get(path)!.after]);
    const read = await readFromGit(folder, now, ids);
    const brought = new Set<Change>();
    for (const change of suspects) {
      const { path, before, after } = change;
      const sides = moved.get(path)!;
      // Uncommitted work that `git reset --hard` overwrote was not in HEAD, and stays covered.
      const wasClean = !before || (await matchesGit(folder, path, before, read(sides.before)));
      if (wasClean && (await matchesGit(folder, path, after, read(sides.after))))
        brought.add(change);
    }
    // What was brought and what was there are mixed in these, as after `git pull --autostash`.
    const rest = leaveOut(changes, brought).map((it) => (moved.has(it.path) ? withDoubt(it) : it));
    return { changes: rest, ...(Object.keys(git).length > 0 && { git }) };
  } catch {
    return unread;
  }
}

function withDoubt(change: Change): Change {
  return { ...change, doubt: 'git' };
}

/** A stash was popped, or a merge stopped half-way. No commit holds what that wrote. */
function hasBroughtUncommitted(found: GitFolder, { stashed, stamp }: GitPosition): boolean {
  const isUnfinished = UNFINISHED.some((name) => existsSync(join(found.own, name)));
  return measureStash(found) < stashed || (isUnfinished && found.stamp !== stamp);
}

function measureStash({ common }: GitFolder): number {
  return measure(join(common, 'logs', 'refs', 'stash'));
}

function measure(file: string): number {
  return attempt(() => statSync(file).size) ?? 0;
}

function getReflog(gitFolder: string): string {
  return join(gitFolder, 'logs', 'HEAD');
}

/** The commits that were made here since, each with the one before it. What they hold was not brought. */
function listCommits(gitFolder: string, logged: number): [string, string][] {
  const added = attempt(() => readFileSync(getReflog(gitFolder)).subarray(logged).toString()) ?? '';
  const lines = added.matchAll(/^(\w+) (\w+) [^\t\n]*\tcommit(?! \(merge)/gm);
  return [...lines].map(([, from = '', to = '']) => [from, to]);
}

function listRestaged(before: GitState['index'], after: GitState['index']): [string, string][] {
  const changed = [...before].filter(([path, id]) => after.get(path) !== id);
  const added = [...after.keys()].filter((path) => !before.has(path));
  return [...changed, ...added.map((path): [string, string] => [path, ''])];
}

/** Also without the folders that came or went only for their sake. */
function leaveOut(changes: Change[], brought: ReadonlySet<Change>): Change[] {
  const above = new Set([...brought].flatMap(({ path }) => listParents(path)));
  const isAbove = ({ path, before, after }: Change) =>
    above.has(path) && (isFolder(before) || isFolder(after));
  const own = changes.filter((change) => !brought.has(change) && !isAbove(change));
  const needed = new Set(own.flatMap(({ path }) => listParents(path)));
  return changes.filter((it) => !brought.has(it) && (!isAbove(it) || needed.has(it.path)));
}
