import { isDeepStrictEqual } from 'node:util';
import type { Place } from '../../files/paths';
import { describeChange } from '../describe';
import type { Origin, Unreviewed } from '../journal/entries';
import { statExactly, type TrackedFolder } from '../journal/tracked-folder';
import { isFolder, listParents } from '../journal/version';
import { spliced, type Hunk } from '../line-diff';
import { hunksOfRows, splitRows, textOfRows } from '../merge';
import type { FileSummary } from '../summary';
import { findDoubt, rebase, unlessSettled } from './baseline';

/** The agent's changes at a path, which the user has neither kept nor rejected. */
export interface Pending {
  place: Place;
  summary: FileSummary;
  /** Without the changes, and with them. Empty where there is no text. */
  baseline: string;
  text: string;
  /** From the baseline's rows to the file's. */
  hunks: Hunk[];
  origins: Origin[];
}

/** Without a file, all files. Without a hunk, the whole file. A stale hunk selects nothing. */
export interface Selection {
  real?: string;
  hunk?: Hunk;
}

export interface Selected {
  path: string;
  file: Unreviewed;
  pending: Pending;
  /** Those of its hunks that the selection names. */
  hunks: Hunk[];
}

/** So that typing in one file compares no other. */
const compared = new WeakMap<Unreviewed, { key: unknown[]; pending: Pending | undefined }>();

export async function listPending(folders: readonly TrackedFolder[]): Promise<Pending[]> {
  const all: Pending[] = [];
  for (const folder of folders) {
    const paths = listShown(folder);
    for (const [done, path] of paths.entries()) {
      await folder.pace();
      folder.progress?.report(done, paths.length);
      const stored = folder.state.review.get(path)!;
      const { real, shown } = folder.locate(path);
      const { ino, size, ctimeMs } = statExactly(real) ?? {};
      const source = stored.movedFrom && folder.state.review.get(stored.movedFrom)?.seen;
      const key = [shown, source, ino, size, ctimeMs, folder.editor.unsavedText(real)];
      let known = compared.get(stored);
      if (!known?.key.every((part, at) => part === key[at])) {
        known = { key, pending: (await compare(folder, path))?.pending };
        compared.set(stored, known);
      }
      if (known.pending) all.push(known.pending);
    }
  }
  return all;
}

/** Writes to no file. */
export async function keep(folders: readonly TrackedFolder[], selection: Selection): Promise<void> {
  for (const folder of folders) {
    const review = new Map<string, Unreviewed | null>();
    // Files that are gone, or whose changes the user took back by hand, are settled too.
    if (!selection.real) for (const path of folder.state.review.keys()) review.set(path, null);
    for (const { path, file, pending, hunks } of selection.real
      ? await select(folder, selection)
      : []) {
      const rows = splitRows(pending.text);
      const kept = spliced(splitRows(pending.baseline), hunks, ({ newStart, newEnd }) =>
        rows.slice(newStart, newEnd),
      );
      const base = folder.stageText(textOfRows(kept), file.base ?? file.seen);
      const rest =
        selection.hunk && (await unlessSettled(folder, path, { ...file, base, whole: [] }));
      review.set(path, rest ?? null);
      if (file.movedFrom && !rest) review.set(file.movedFrom, null);
      if (file.base && !file.movedFrom) await protectMovedAway(folder, path, review);
    }
    await updateReview(folder, review);
  }
}

/** Once the loss of a file is kept, the file that it was moved over holds its only copy. */
async function protectMovedAway(
  folder: TrackedFolder,
  source: string,
  review: Map<string, Unreviewed | null>,
) {
  for (const [path, file] of folder.state.review) {
    if (path === source || file.movedFrom || !file.sources?.includes(source)) continue;
    const end = splitRows((await folder.loadText(path, file.seen)) ?? '').length;
    review.set(path, { ...file, typing: [{ start: 0, end, was: '' }] });
  }
}

/** Sets the review of these paths. Folders that were under review for their sake go with them. */
export async function updateReview(
  folder: TrackedFolder,
  review: Map<string, Unreviewed | null>,
): Promise<void> {
  if (review.size === 0) return;
  const settled = [...review].flatMap(([path, file]) => (file ? [] : path));
  for (const path of listEmptiedFolders(folder, settled)) review.set(path, null);
  await folder.append({ type: 'keep', review: [...review] });
}

/** Leaves out the old name of a moved file, and a folder that has changes inside. */
function listShown({ state: { review } }: TrackedFolder): string[] {
  const parents = new Set([...review.keys()].flatMap(listParents));
  const sources = new Set([...review.values()].map(({ movedFrom }) => movedFrom));
  const isHidden = ([path, file]: [string, Unreviewed]) =>
    (sources.has(path) && !file.seen) || (parents.has(path) && isOnlyFolder(file));
  return [...review].filter((each) => !isHidden(each)).map(([path]) => path);
}

function isOnlyFolder({ base, seen }: Unreviewed): boolean {
  return [base, seen].every((version) => !version || isFolder(version));
}

/** The folders above `settled` that are under review only for the sake of those paths. */
export function listEmptiedFolders(
  { state: { review } }: TrackedFolder,
  settled: string[],
): string[] {
  const above = new Set(settled.flatMap(listParents));
  const going = new Set([...settled, ...above]);
  const needed = new Set(
    [...review.keys()].filter((path) => !going.has(path)).flatMap(listParents),
  );
  return [...above].filter((path) => {
    const file = review.get(path);
    return file && isOnlyFolder(file) && !needed.has(path);
  });
}

export async function select(
  folder: TrackedFolder,
  { real, hunk }: Selection,
): Promise<Selected[]> {
  const selected: Selected[] = [];
  for (const path of listShown(folder)) {
    await folder.pace();
    const found = (!real || folder.locate(path).real === real) && (await compare(folder, path));
    if (!found) continue;
    const hunks = found.pending.hunks.filter((one) => !hunk || isDeepStrictEqual(one, hunk));
    if (!hunk || hunks.length > 0) selected.push({ ...found, path, hunks });
  }
  return selected;
}

async function compare(folder: TrackedFolder, path: string) {
  // What has grown too large to keep cannot be reviewed either.
  const now = await folder.read(path).catch(() => undefined);
  if (now === undefined) return undefined;
  const rebased = await rebase(folder, path, folder.state.review.get(path), now);
  const file = await unlessSettled(folder, path, rebased);
  if (!file) return undefined;
  const change = { path, before: file.base, after: now, doubt: findDoubt(file) };
  const { summary, before, after } = await describeChange(folder, change, file.movedFrom);
  let hunks: Hunk[] | undefined;
  const place = folder.locate(path);
  const pending: Pending = {
    place,
    summary,
    baseline: before,
    text: after,
    // Most files of a large review are never opened.
    get hunks() {
      return (hunks ??= hunksOfRows(splitRows(before), splitRows(after)));
    },
    origins: file.origins,
  };
  return { file, pending };
}
