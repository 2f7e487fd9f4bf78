import * as l10n from '@vscode/l10n';
import type { Place } from '../../files/paths';
import { commit, createSetId } from '../commit';
import type { Origin } from '../journal/entries';
import { listSources } from '../journal/runs';
import type { TrackedFolder } from '../journal/tracked-folder';
import { isFolder, type Change, type Version } from '../journal/version';
import { checkRoot } from '../journal/write';
import { spliced, type Hunk } from '../line-diff';
import { splitRows, textOfRows } from '../merge';
import { Conflict, RevertPlan, planWrite } from '../revert';
import { describeStaged } from '../undo/remains';
import { reportChanges, type Doubtful, type Reversal } from '../undo/reversal';
import { listEmptiedFolders, select, type Pending, type Selected, type Selection } from './pending';
import { isTypedIn } from './typing';

export interface Rejection extends Pick<
  Reversal,
  'reports' | 'obstacles' | 'warnings' | 'doubtful'
> {
  /** What was taken back, for the model. `after` is undefined if the file is gone. */
  texts: { place: Place; before: string; after: string | undefined }[];
  origins: Origin[];
}

/**
 * A hunk in which the user has typed is left as it is, and reported. Of all files, so is each whose
 * writer is not certain, until it is among the real paths `named`. Redo brings the rest back.
 */
export async function reject(
  folders: readonly TrackedFolder[],
  selection: Selection,
  named?: ReadonlySet<string>,
): Promise<Rejection> {
  const id = createSetId();
  const parts: Rejection[] = [];
  for (const folder of folders) {
    const chosen = await select(folder, selection);
    // A file that was moved over another shows as a change of that one. Alone it would be lost.
    const isHalfMove = ({ file, pending }: Selected) =>
      file.sources && !file.movedFrom && (!selection.hunk || pending.hunks.length === 1);
    const half = selection.real ? chosen.find(isHalfMove) : undefined;
    const byOrigin = indexByOrigin(half ? await select(folder, {}) : chosen);
    const found = half ? listWithSources(half, byOrigin) : chosen;
    const isLeft = ({ pending: { place, summary } }: Selected) =>
      named ? !named.has(place.real) : summary.doubt && place.real !== selection.real;
    const plan = new RevertPlan(folder);
    const going: Selected[] = [];
    const doubtful: Doubtful[] = [];
    for (const each of found) {
      // A moved file must not go while its old place waits for an answer, or is to stay.
      const left = listWithSources(each, byOrigin).find(isLeft);
      if (!left) going.push(each);
      else if (!named)
        doubtful.push({ place: each.pending.place, doubt: left.pending.summary.doubt! });
      else if (left !== each) {
        const { shown } = left.pending.place;
        plan.block(each.path, l10n.t('It was moved from {0}, which stays.', shown));
      }
    }
    parts.push({ ...(await rejectInFolder(plan, going, half ? {} : selection, id)), doubtful });
  }
  return {
    reports: parts.flatMap(({ reports }) => reports),
    obstacles: parts.flatMap(({ obstacles }) => obstacles),
    warnings: parts.flatMap(({ warnings }) => warnings),
    doubtful: parts.flatMap(({ doubtful }) => doubtful),
    texts: parts.flatMap(({ texts }) => texts),
    origins: parts.flatMap(({ origins }) => origins),
  };
}

/** By the path to which Reject gives something back. */
function indexByOrigin(files: Selected[]): Map<string, Selected> {
  const giving = files.filter(({ file }) => file.base);
  return new Map(giving.map((each) => [each.file.movedFrom ?? each.path, each]));
}

/** The file, those that restore the places that it came from, and so on. */
function listWithSources(first: Selected, byOrigin: ReadonlyMap<string, Selected>): Selected[] {
  const all = new Map([[first.path, first]]);
  for (const { file } of all.values()) {
    const sources = listSources(file).flatMap((path) => byOrigin.get(path) ?? []);
    for (const source of sources) if (!all.has(source.path)) all.set(source.path, source);
  }
  return [...all.values()];
}

async function rejectInFolder(
  plan: RevertPlan,
  selected: Selected[],
  selection: Selection,
  run: string,
) {
  const { folder } = plan;
  if (selected.length > 0) checkRoot(folder.root);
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
  for (const change of made) {
    await folder.pace();
    texts.push(await loadTexts(folder, change));
  }
  const taken = made.map((it): [string, Change[]] => [
    it.path,
    [{ ...it, before: it.after, after: it.before }],
  ]);
  const warnings = await describeStaged(folder, new Map(taken));
  return {
    reports,
    warnings,
    obstacles: [...plan.obstacles.values(), ...obstacles],
    texts,
    origins,
  };
}

/** Returns the paths that it takes back whole. */
async function planRejection(plan: RevertPlan, selected: Selected, { hunk }: Selection) {
  const { folder } = plan;
  const { path, file, pending, hunks } = selected;
  const { seen, base, movedFrom } = file;
  const left = folder.state.review.get(path)?.seen;
  for (const source of listSources(file)) plan.tie(source, path);
  const free = hunks.filter((each) => !isTypedIn(each, file.typing));
  if (free.length < hunks.length) plan.block(path, new Conflict(removeHunks(pending, hunks)));
  const isWhole = !hunk || (pending.hunks.length === 1 && !movedFrom);
  if (!isWhole || free.length < hunks.length) {
    const wanted = folder.stageText(removeHunks(pending, free), seen);
    if (free.length > 0) await plan.add(path, () => planWrite(folder, path, seen, wanted, left));
    return [];
  }
  await plan.add(path, () => planWrite(folder, path, seen, movedFrom ? null : base, left));
  if (!movedFrom || (await isBackAlready(folder, movedFrom, base))) return [path];
  plan.tie(movedFrom, path);
  await plan.add(movedFrom, async () => {
    if (await folder.read(movedFrom)) throw new Conflict();
    // Worked out where the file is, whose bytes tell its encoding.
    const { after } = await planWrite(folder, path, seen, base, seen);
    return { path: movedFrom, before: null, after, movedFrom: path };
  });
  return [path, movedFrom];
}

/** As after a change of branch, or the rejection of a file that had taken its old name. */
async function isBackAlready(folder: TrackedFolder, path: string, base: Version) {
  if (folder.state.review.has(path)) return false;
  return folder.hasSameContent(path, await folder.read(path).catch(() => null), base);
}

async function loadTexts(folder: TrackedFolder, { path, before, after }: Change) {
  return {
    place: folder.locate(path),
    before: (await folder.loadText(path, before)) ?? '',
    after: after ? ((await folder.loadText(path, after)) ?? '') : undefined,
  };
}

function removeHunks({ baseline, text }: Pending, hunks: Hunk[]): string {
  const olds = splitRows(baseline);
  const ranges = hunks.map((hunk) => ({ start: hunk.newStart, end: hunk.newEnd, hunk }));
  return textOfRows(
    spliced(splitRows(text), ranges, ({ hunk }) => olds.slice(hunk.start, hunk.end)),
  );
}
