import { commit, createSetId } from '../commit';
import { listImplied } from '../describe';
import type { Origin } from '../journal/entries';
import type { TrackedFolder } from '../journal/tracked-folder';
import { isIdentical } from '../journal/version';
import { canGoAlong, findReversible, listInTheWay } from './history';
import { planRuns, type RunPlan } from './plan';
import { reportChanges, type Direction, type Doubtful, type Reversal } from './reversal';

/** The user's answer to a blocked reversal. */
export interface Agreement {
  /** What they were shown. */
  plan: Pick<Reversal, 'obstacles' | 'warnings' | 'doubtful'>;
  /** The real paths of the doubtful files that they chose to leave. */
  except?: ReadonlySet<string>;
}

/**
 * Undoes or redoes runs, around whatever happened since. It writes nothing unless it can be whole
 * and certain, or the user has agreed to all that is not. An Undo is recorded like any change.
 */
export async function reverse(
  folders: readonly TrackedFolder[],
  direction: Direction,
  ids: readonly string[],
  agreement?: Agreement,
): Promise<Reversal> {
  const planAll = async (except: ReadonlySet<string> = new Set()) => {
    const plans: RunPlan[] = [];
    for (const folder of folders) {
      const runs = ids.flatMap((id) => findReversible(folder.state, direction, id) ?? []);
      plans.push(
        ...(await planRuns(
          folder,
          direction,
          runs.sort((a, b) => b.at - a.at),
          except,
        )),
      );
    }
    return plans;
  };
  let plans = await planAll();
  const whole = summarize(plans, direction);
  const agreed = new Set(agreement && listConcerns(agreement.plan));
  if (listConcerns(whole).some((concern) => !agreed.has(concern))) {
    const hasRest = plans.some(({ changes }) => changes.length > 0);
    const needed =
      whole.obstacles.length > 0 ? await findNeeded(folders, direction, ids) : undefined;
    return { ...whole, needed, isBlocked: true, hasRest };
  }
  if (agreement?.except?.size) plans = await planAll(agreement.except);

  const result = summarize(plans, direction);
  const group = direction === 'undo' && ids.length > 1 ? createSetId() : undefined;
  // Of a file that several runs changed, the last outcome counts.
  const reports = new Map<string, Reversal['reports'][number]>();
  for (const { folder, run, changes, warnings } of plans) {
    const { conversation, head } = run;
    const cause = { by: direction, run: run.run, conversation, head, group, remains: warnings };
    const made = reportChanges(folder, changes, await commit(folder, cause, changes));
    for (const report of made.reports) {
      const { real } = report.place;
      if (report.outcome !== 'unchanged' || !reports.has(real)) reports.set(real, report);
    }
    result.obstacles = result.obstacles.concat(made.obstacles);
  }
  return { ...result, reports: [...reports.values()] };
}

function summarize(plans: RunPlan[], direction: Direction): Reversal {
  const byPlace = <T extends Pick<Doubtful, 'place'>>(all: T[]) => [
    ...new Map(all.map((each) => [each.place.real, each])).values(),
  ];
  const origins = plans
    .toSorted((a, b) => Number(a.changes.length === 0) - Number(b.changes.length === 0))
    .map(({ run: { run, conversation } }) => [run, { run, conversation }] as const);
  return {
    origins: [...new Map(origins).values()],
    reports: [],
    obstacles: byPlace(plans.flatMap(({ obstacles }) => obstacles)),
    warnings: [...new Set(plans.flatMap(({ warnings }) => warnings))],
    // A Redo only returns to what was there before the user's own Undo.
    doubtful: direction === 'undo' ? byPlace(plans.flatMap(listDoubtful)) : [],
    isBlocked: false,
    hasRest: false,
  };
}

function listDoubtful({ folder, changes }: RunPlan): Doubtful[] {
  const written = changes.filter(({ before, after }) => !isIdentical(before, after));
  const doubted = written.filter(({ doubt }) => doubt);
  // A moved file is listed where it is now, which is the path that the Undo moves it from.
  const sources = new Set(doubted.map(({ movedFrom }) => movedFrom));
  const implied = listImplied(doubted.map(({ path }) => ({ path })));
  const paths = new Set(doubted.map(({ path }) => path));
  return doubted
    .filter(
      ({ path, movedFrom = '' }) =>
        sources.has(path) || !(implied.has(path) || paths.has(movedFrom)),
    )
    .map(({ path, doubt }) => ({ place: folder.locate(path), doubt: doubt! }));
}

function listConcerns({ obstacles, warnings, doubtful }: Agreement['plan']): string[] {
  return [
    ...obstacles.map(({ place }) => `leave ${place.real}`),
    ...doubtful.map(({ place }) => `take ${place.real}`),
    ...warnings,
  ];
}

/** The runs that these need, and those that they need in turn. */
async function findNeeded(
  folders: readonly TrackedFolder[],
  direction: Direction,
  ids: readonly string[],
): Promise<Reversal['needed']> {
  const all = new Set(ids);
  const origins: Origin[] = [];
  const places = new Map<string, Doubtful['place']>();
  for (const id of all) {
    for (const folder of folders) {
      const run = findReversible(folder.state, direction, id);
      if (!run) continue;
      const implied = listImplied([...run.files.keys()].map((path) => ({ path })));
      for (const path of run.files.keys()) {
        const place = folder.locate(path);
        if (!ids.includes(id) && !implied.has(path)) places.set(place.real, place);
        const others = await listInTheWay(folder, direction, run, path, (it) => all.has(it));
        for (const other of others.filter((it) => canGoAlong(direction, it, path))) {
          all.add(other.run);
          origins.push({ run: other.run, conversation: other.conversation });
        }
      }
    }
  }
  return origins.length > 0 ? { origins, places: [...places.values()] } : undefined;
}
