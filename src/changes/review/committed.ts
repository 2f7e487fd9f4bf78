import { toLf } from '../../files/lines';
import type { GitState } from '../../git/git';
import { matchesGit, readFromGit } from '../git-content';
import type { Unreviewed } from '../journal/entries';
import type { TrackedFolder } from '../journal/tracked-folder';
import type { FileVersion } from '../journal/version';
import { matchLineEndings, spliced, type Hunk } from '../line-diff';
import { hunksOfRows, splitRows, textOfRows } from '../merge';
import { rebase, unlessSettled } from './baseline';
import { updateReview } from './pending';

/** The commit against which each was last checked, so that git is asked once. */
const checked = new WeakMap<Unreviewed, string>();

/** Ends the review of what has been committed since it was changed. */
export async function releaseCommitted(folder: TrackedFolder): Promise<void> {
  const { review } = folder.state;
  const git = review.size > 0 ? await folder.readGit() : undefined;
  if (!git) return;
  const due = [...review].filter(([, file]) => (checked.get(file) ?? file.head) !== git.head);
  const updates = new Map<string, Unreviewed | null>();
  for (const since of new Set(due.map(([, { head }]) => head))) {
    const differences = await git.repository.compareSince(since, git.head);
    const files = due.filter(([path, { head }]) => head === since && differences.has(path));
    const getId = (path: string) => differences.get(path)?.after;
    const read = await readFromGit(
      folder,
      git,
      files.map(([path]) => getId(path)),
    );
    const filtered = await git.repository.listFiltered(files.map(([path]) => path));
    for (const [path, stored] of files) {
      const committed = filtered.has(path) ? 'unreadable' : read(getId(path));
      const rest = await withoutCommitted(folder, git, path, stored, committed);
      if (rest !== stored) updates.set(path, rest);
    }
  }
  for (const [, file] of due) checked.set(file, git.head);
  await updateReview(folder, updates);
}

async function withoutCommitted(
  folder: TrackedFolder,
  { head }: GitState,
  path: string,
  stored: Unreviewed,
  committed: FileVersion | null | 'unreadable',
): Promise<Unreviewed | null> {
  const isReadable = committed !== 'unreadable';
  if (isReadable && (await matchesGit(folder, path, stored.seen, committed))) return null;
  const now = await folder.read(path).catch(() => stored.seen);
  const file = await unlessSettled(folder, path, await rebase(folder, path, stored, now));
  // The changes are away, as in a stash, and are looked at when they return.
  if (!file) return stored;
  // Where the commit's part of the changes cannot be told, Reject must take none of them.
  if (!isReadable || (await matchesGit(folder, path, now, committed))) return null;
  if (!committed) return stored;

  const steps = file.origins.flatMap(
    ({ run }) => folder.state.runs.get(run)?.files.get(path)?.steps ?? [],
  );
  const [base, seen, text] = await Promise.all(
    [file.base, now, committed].map(async (side) => (side ? folder.loadText(path, side) : '')),
  );
  const written = new Set<string>();
  for (const { after } of steps)
    for (const row of splitRows((await folder.loadText(path, after)) ?? '')) written.add(toLf(row));
  const rest = { ...file, head, whole: [], movedFrom: undefined };
  if (base === undefined || seen === undefined || text === undefined) return null;
  const advanced = matchLineEndings(seen || base, takeCommitted(base, seen, text, written));
  return unlessSettled(folder, path, {
    ...rest,
    base: folder.stageText(advanced, file.base ?? now),
  });
}

/**
 * The base, with as much of each pending hunk as the commit holds. `written` has the rows of the
 * agent's earlier versions too: it wrote `b` over `a`, that was staged, and it then wrote `c`.
 */
function takeCommitted(base: string, seen: string, committed: string, written: Set<string>) {
  const [olds, news, rows] = [splitRows(base), splitRows(seen), splitRows(committed)];
  const differences = hunksOfRows(news, rows);
  const inBase = new Set(olds.map(toLf));
  const taken = spliced(olds, hunksOfRows(olds, news), (hunk) => {
    const old = olds.slice(hunk.start, hunk.end);
    const removed = new Set(old.map(toLf));
    const added = new Set(news.slice(hunk.newStart, hunk.newEnd).map(toLf));
    const isAgents = (row: string) => added.has(row) || (written.has(row) && !inBase.has(row));
    const there = rows
      .slice(...findRange(hunk, differences))
      .filter((row) => removed.has(toLf(row)) || isAgents(toLf(row)));
    return added.size === 0 || there.some((row) => !removed.has(toLf(row))) ? there : old;
  });
  return textOfRows(taken);
}

/** The commit's rows at the place of a pending hunk, with those of the differences that touch it. */
function findRange({ newStart, newEnd }: Hunk, differences: Hunk[]): [number, number] {
  const map = (row: number, side: 'newStart' | 'newEnd') => {
    const last = differences.findLast(({ start }) => start <= row);
    if (!last) return row;
    return row <= last.end ? last[side] : row - last.end + last.newEnd;
  };
  return [map(newStart, 'newStart'), map(newEnd, 'newEnd')];
}
