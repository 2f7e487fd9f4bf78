import { isDeepStrictEqual } from 'node:util';
import { toText } from './folder';
import { demand, Fault } from './oracle';
import { goBack, keep, redo, reject, undo } from './reviewer';
import { Dice, formatScript, shrink, type Step } from './script';
import { World } from './world';
import { runOne, runTwo, useGit, USERS_GIT, writeAsUser } from './writers';

export interface Failure {
  rule: string;
  /** Up to the step that failed. */
  steps: Step[];
  story: string[];
}

/** Lives through the steps in a new repository. Adds what happened to `counts`. */
export async function playDay(steps: Step[], counts = {}): Promise<Failure | undefined> {
  const world = new World(counts);
  const { now } = Date;
  let stamp = world.folder.stampGit();
  let done = 0;
  try {
    for (const step of steps) {
      const usesGit = step.name in USERS_GIT || step.calls.some(({ name }) => name === 'git');
      await take(world, step);
      if (usesGit) stamp = world.folder.stampGit();
      // As the editor's watcher would have it.
      await world.review.refresh();
      demand(world.folder.stampGit() === stamp, 'Loupe wrote in .git');
      checkReview(world);
      done++;
    }
    return undefined;
  } catch (error) {
    const isFault = error instanceof Fault;
    const story = [...world.story, `=> ${isFault ? error.message : (error as Error).stack}`];
    return { rule: isFault ? error.rule : 'an error', steps: steps.slice(0, done + 1), story };
  } finally {
    Date.now = now;
    await world.close();
  }
}

export async function shrinkFailure(failure: Failure): Promise<Failure> {
  let least = failure;
  await shrink(failure.steps, async (steps) => {
    const found = await playDay(steps);
    if (found?.rule === failure.rule) least = found;
    return least === found;
  });
  return least;
}

export function describeFailure(title: string, { steps, story }: Failure): string {
  return [`${title}: npm run soak:day -- ${formatScript(steps)}`, ...story].join('\n  ');
}

async function take(world: World, step: Step): Promise<void> {
  const dice = new Dice(step.seed);
  const { name } = step;
  switch (name) {
    case 'run':
      return runOne(world, dice, step);
    case 'twoRuns':
      return runTwo(world, step);
    case 'write':
      return void writeAsUser(world, dice);
    case 'keep':
    case 'reject':
    case 'undo':
    case 'redo':
    case 'goBack':
      return { keep, reject, undo, redo, goBack }[name](world, dice);
    case 'restart':
      return restart(world);
    default:
      return useGit(world, dice, name);
  }
}

async function restart(world: World): Promise<void> {
  const show = () => [world.listCards(), world.review.summarize().changes];
  const before = show();
  world.tell('restart');
  await world.restart();
  await world.review.refresh();
  const detail = JSON.stringify([before, show()]);
  demand(isDeepStrictEqual(before, show()), 'a restart changed the cards', detail);
}

function checkReview({ review, folder }: World): void {
  const files = folder.read();
  for (const { place, text } of review.status.pending) {
    const isTrue = text === toText(files.get(place.shown) ?? []);
    demand(isTrue, 'the review shows another text than the disk has', place.shown);
  }
}
