import { isDeepStrictEqual } from 'node:util';
import type { Place } from '../../files/paths';
import { commit, createSetId } from '../commit';
import { describeChange } from '../describe';
import type { Origin, Unreviewed } from '../journal/entries';
import { statExactly, type TrackedFolder } from '../journal/tracked-folder';
import { isFolder, listParents, type Change } from '../journal/version';
import { checkRoot } from '../journal/write';
import { spliced, type Hunk } from '../line-diff';
import { hunksOfRows, splitRows, textOfRows } from '../merge';
import { Conflict, RevertPlan, planWrite } from '../revert';
import type { FileSummary } from '../summary';
import { reportChanges, type Reversal } from '../undo';
import { rebase, unlessSettled } from './baseline';
import { isTypedIn } from './typing';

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

export interface Rejection extends Pick<Reversal, 'reports' | 'obstacles'> {
  /** What was taken back, for the model. `after` is undefined if the file is gone. */
  texts: { place: Place; before: string; after: string | undefined }[];
  origins: Origin[];
}

/** So that typing in one file compares no other. */
const compared = new WeakMap<Unreviewed, { key: unknown[]; pending: Pending | undefined }>();

export async function listPending(folders: readonly TrackedFolder[]): Promise<Pending[]> {
  const all: Pending[] = [];
  for (const folder of folders) {
    for (const path of listShown(folder)) {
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
    }
    const settled = [...review].flatMap(([path, file]) => (file ? [] : path));
    for (const path of listEmptiedFolders(folder, settled)) review.set(path, null);
    if (review.size > 0) await folder.append({ type: 'keep', review: [...review] });
  }
}

/** A hunk in which the user has typed is left as it is, and reported. Redo brings the rest back. */
export async function reject(
  folders: readonly TrackedFolder[],
  selection: Selection,
): Promise<Rejection> {
  const run = createSetId();
  const parts: Rejection[] = [];
  for (const folder of folders) parts.push(await rejectInFolder(folder, selection, run));
  return {
    reports: parts.flatMap(({ reports }) => reports),
    obstacles: parts.flatMap(({ obstacles }) => obstacles),
    texts: parts.flatMap(({ texts }) => texts),
    origins: parts.flatMap(({ origins }) => origins),
  };
}

type Selected = Awaited<ReturnType<typeof select>>[number];

async function rejectInFolder(folder: TrackedFolder, selection: Selection, run: string) {
  const selected = await select(folder, selection);
  if (selected.length > 0) checkRoot(folder.root);
  const plan = new RevertPlan(folder);
  const whole: string[] = [];
  for (const each of selected) whole.push(...(await planRejection(plan, each, selection)));
  for (const path of listEmptiedFolders(folder, whole)) {
    const { base } = folder.state.review.get(path)!;
    await plan.add(path, async () => planWrite(folder, path, await folder.read(path), base));
  }
  const changes = await plan.finish();
  const origins = selected.flatMap(({ file }) => file.origins);
  const cause = { by: 'reject' as const, run, conversation: origins.at(-1)?.conversation ?? '' };
  const failures = await commit(folder, cause, changes);
  // A folder that has to stay for other files is no longer the agent's.
  const staying = changes.filter(({ before, after }) => isFolder(before) && after === before);
  if (staying.length > 0)
    await folder.append({ type: 'keep', review: staying.map(({ path }) => [path, null]) });
  const { reports, obstacles } = reportChanges(folder, changes, failures);
  const made = changes.filter(({ path, before }) => !failures.has(path) && !isFolder(before));
  const texts: Rejection['texts'] = [];
  // One by one, since each opens the archive.
  for (const change of made) texts.push(await loadTexts(folder, change));
  return { reports, obstacles: [...plan.obstacles.values(), ...obstacles], texts, origins };
}

/** Returns the paths that it takes back whole. */
async function planRejection(plan: RevertPlan, selected: Selected, { hunk }: Selection) {
  const { folder } = plan;
  const { path, file, pending, hunks } = selected;
  const { seen, base, movedFrom } = file;
  const left = folder.state.review.get(path)?.seen;
  const free = hunks.filter((each) => !isTypedIn(each, file.typing));
  if (free.length < hunks.length) plan.block(path, new Conflict(removeHunks(pending, hunks)));
  const isWhole = !hunk || (pending.hunks.length === 1 && !movedFrom);
  if (!isWhole || free.length < hunks.length) {
    const wanted = folder.stageText(removeHunks(pending, free), seen);
    if (free.length > 0) await plan.add(path, () => planWrite(folder, path, seen, wanted, left));
    return [];
  }
  await plan.add(path, () => planWrite(folder, path, seen, movedFrom ? null : base, left));
  if (!movedFrom) return [path];
  plan.tie(movedFrom, path);
  await plan.add(movedFrom, async () => {
    if (await folder.read(movedFrom)) throw new Conflict();
    // Worked out where the file is, whose bytes tell its encoding.
    const { after } = await planWrite(folder, path, seen, base, seen);
    return { path: movedFrom, before: null, after };
  });
  return [path, movedFrom];
}

async function loadTexts(folder: TrackedFolder, { path, before, after }: Change) {
  return {
    place: folder.locate(path),
    before: (await folder.loadText(path, before)) ?? '',
    after: after ? ((await folder.loadText(path, after)) ?? '') : undefined,
  };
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
function listEmptiedFolders({ state: { review } }: TrackedFolder, settled: string[]): string[] {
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

async function select(folder: TrackedFolder, { real, hunk }: Selection) {
  const selected = [];
  for (const path of listShown(folder)) {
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
  const change = { path, before: file.base, after: now };
  const { summary, before, after } = await describeChange(folder, change, file.movedFrom);
  const hunks = hunksOfRows(splitRows(before), splitRows(after));
  const place = folder.locate(path);
  const pending: Pending = {
    place,
    summary,
    baseline: before,
    text: after,
    hunks,
    origins: file.origins,
  };
  return { file, pending };
}

function removeHunks({ baseline, text }: Pending, hunks: Hunk[]): string {
  const olds = splitRows(baseline);
  const ranges = hunks.map((hunk) => ({ start: hunk.newStart, end: hunk.newEnd, hunk }));
  return textOfRows(
    spliced(splitRows(text), ranges, ({ hunk }) => olds.slice(hunk.start, hunk.end)),
  );
}
