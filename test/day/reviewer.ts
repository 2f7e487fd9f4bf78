import { isDeepStrictEqual } from 'node:util';
import type { Outcome } from '../../src/app/review/review';
import { isFromUser } from '../../src/memory/news';
import { readTree } from '../support/editing';
import { listNotices } from '../support/transcript';
import { toLines, type Files } from './folder';
import { demand, type Request } from './oracle';
import type { Dice } from './script';
import type { Tab, World } from './world';

type Attempt = () => Promise<Outcome | undefined>;

export async function keep(world: World, dice: Dice): Promise<void> {
  const chosen = choosePending(world, dice);
  if (!chosen) return;
  const before = readTree(world.folder.root);
  world.tell(`keep ${chosen.scope}`, chosen.label);
  await world.review.keep(chosen.selection);
  world.oracle.noteKept(chosen.added);
  demand(isDeepStrictEqual(readTree(world.folder.root), before), 'keep wrote');
}

export async function reject(world: World, dice: Dice): Promise<void> {
  const chosen = choosePending(world, dice);
  if (!chosen) return;
  const { review } = world;
  const { scope, file, selection } = chosen;
  const start = capture(world);
  const earlier = review.status.rejected?.run;
  world.tell(`reject ${scope}`, chosen.label);
  // Whoever rejects one file has its name and its mark before them.
  const confirmed = scope !== 'all' && file.summary.doubt ? [file.place.shown] : [];
  const { added, removed } = chosen;
  const shown = [...added, ...removed].filter((it) => added.includes(it) !== removed.includes(it));
  const request: Request = { action: 'reject', runs: [], confirmed, shown };
  const { outcome, questions } = await converse(world, dice, request, () =>
    review.reject(selection),
  );
  if (outcome?.obstacles.length === 0 && questions === 0 && scope !== 'hunk') {
    const left = review.status.pending.filter(
      (it) => scope === 'all' || it.place.real === file.place.real,
    );
    demand(left.length === 0, 'rejected, but still pending', left[0]?.place.shown);
  }
  const run = review.status.rejected?.run;
  if (run && run !== earlier && questions === 0 && dice.oneIn(4))
    await returnTo(world, start, ['reject'], () => review.reverse('redo', { run }));
}

export async function undo(world: World, dice: Dice): Promise<void> {
  const cards = world.listCards().filter(({ canUndo }) => canUndo);
  const card = dice.oneIn(3) ? cards.at(-1) : dice.pick(cards);
  if (!card) return;
  const run = world.ids.get(card.name);
  world.tell('undo', card.name);
  await takeBack(world, dice, [card.name], () => world.review.reverse('undo', { run }));
}

export async function goBack(world: World, dice: Dice): Promise<void> {
  const tab = dice.pick(world.tabs.filter(({ runs }) => runs.length > 0));
  if (!tab) return;
  const { conversation } = tab;
  const at = dice.below(tab.runs.length);
  const messages = conversation.log.entries.flatMap((entry, index) =>
    entry.type === 'message' && isFromUser(entry.message) ? index : [],
  );
  world.tell('go back', `to ${tab.runs[at]}`);
  const attempt = () => world.review.goBack(conversation, messages[at]);
  await takeBack(world, dice, tab.runs.slice(at), attempt, { tab, at });
}

export async function redo(world: World, dice: Dice): Promise<void> {
  const { review } = world;
  const { runs: all } = await review.changes.listRuns('redo');
  const run = (dice.oneIn(2) ? all.at(-1) : dice.pick(all))?.run;
  if (!run) return;
  const [name] = toNames(world, [{ run }]);
  world.tell(name ? 'redo' : 'redo a rejection', name);
  const runs = name ? (world.groups.get(name) ?? [name]) : ['reject'];
  const request: Request = { action: 'redo', runs: [...runs], confirmed: [] };
  await converse(world, dice, request, () => review.reverse('redo', { run }));
}

function choosePending({ review }: World, dice: Dice) {
  const { pending } = review.status;
  const file = dice.pick(pending.toSorted((a, b) => (a.place.shown < b.place.shown ? -1 : 1)));
  if (!file) return undefined;
  const scope = dice.pick(file.hunks.length > 0 ? ['hunk', 'file', 'all'] : ['file', 'all']);
  const hunk = scope === 'hunk' ? dice.pick(file.hunks) : undefined;
  const hunks = (scope === 'all' ? pending : [file]).flatMap(({ baseline, text, hunks }) =>
    (hunk ? [hunk] : hunks).map((each) => ({ ...each, baseline, text })),
  );
  const added = hunks.flatMap((it) => toLines(it.text).slice(it.newStart, it.newEnd));
  const removed = hunks.flatMap((it) => toLines(it.baseline).slice(it.start, it.end));
  const selection = scope === 'all' ? {} : { real: file.place.real, hunk };
  const label = scope === 'all' ? '' : `${file.place.shown} ${added.join(', ')}`;
  return { scope, file, selection, added, removed, label };
}

/** Undo or Go Back, and now and then a Redo straight after it. */
async function takeBack(
  world: World,
  dice: Dice,
  runs: string[],
  attempt: Attempt,
  forking?: { tab: Tab; at: number },
) {
  const start = capture(world);
  const request: Request = { action: 'undo', runs, confirmed: [] };
  const { outcome } = await converse(world, dice, request, attempt);
  if (!outcome || outcome.isBlocked) return;
  const asked = (cards: typeof start.cards) => cards.filter(({ name }) => runs.includes(name));
  const earlier = new Map(start.cards.map(({ name, undoneCount }) => [name, undoneCount]));
  const undone = asked(world.listCards()).filter((it) => it.undoneCount > earlier.get(it.name)!);
  for (const { name } of asked(start.cards).filter(({ canUndo }) => canUndo))
    world.groups.set(name, runs);

  // A Redo would also bring back what an earlier Undo took of the same runs.
  const wereWhole = asked(start.cards).every(({ canRedo, canUndo }) => !(canRedo && canUndo));
  if (undone.length > 0 && wereWhole && dice.oneIn(4)) {
    const run = world.ids.get(undone[0].name);
    await returnTo(world, start, runs, () => world.review.reverse('redo', { run }));
  } else if (forking) {
    demand(outcome.next, 'go back made no fork');
    forking.tab.conversation = world.start(outcome.next.log.id);
    forking.tab.runs.length = forking.at;
  }
}

async function returnTo(world: World, start: Captured, runs: string[], attempt: Attempt) {
  const { review } = world;
  const request: Request = { action: 'redo', runs, confirmed: [] };
  world.tell('redo at once');
  await check(world, request, attempt);
  const { id, obstacles } = review.summarize().blocked ?? {};
  demand(!obstacles?.length, 'redo at once is blocked', JSON.stringify(obstacles));
  if (id) await check(world, request, () => review.agree(id));
  const end = capture(world);
  for (const part of ['tree', 'pending'] as const) {
    const detail = `${JSON.stringify(start[part])} became ${JSON.stringify(end[part])}`;
    demand(isDeepStrictEqual(start[part], end[part]), `redo at once gave another ${part}`, detail);
  }
}

/** Makes the attempt, and answers each question at random. Adds the needed runs to the request. */
async function converse(world: World, dice: Dice, request: Request, attempt: Attempt) {
  const { review } = world;
  let outcome = await check(world, request, attempt);
  let questions = 0;
  for (; review.blocked; questions++) {
    const { id, needed, doubtful, obstacles, warnings, hasRest } = review.summarize().blocked!;
    demand(questions < 4, 'the questions do not end');
    if (doubtful.length > 0) world.tell('asked: doubt', doubtful.map(({ path }) => path).join());
    if (warnings.length > 0) world.tell('asked: warning', warnings.join(' '));
    if (obstacles.length > 0)
      world.tell('asked: obstacle', obstacles.map((it) => `${it.path}: ${it.reason}`).join(' '));

    if (needed && !dice.oneIn(3)) {
      const more = toNames(world, review.blocked.plan.needed!.origins);
      world.tell('answer: with the needed runs', more.join());
      request.runs.push(...more);
      outcome = await check(world, request, () => review.agree(id, { withNeeded: true }));
    } else if (hasRest && !dice.oneIn(5)) {
      const paths = doubtful.map(({ path }) => path).sort();
      const except = paths.filter(() => dice.oneIn(3));
      const confirmed = paths.filter((path) => !except.includes(path));
      world.tell(except.length > 0 ? 'answer: all but' : 'answer: agree', except.join());
      const kept = world.folder.read();
      outcome = await check(world, { ...request, confirmed }, () => review.agree(id, { except }));
      demandUntouched(except, kept, world.folder.read(), 'a file whose box was cleared changed');
    } else {
      world.tell('answer: cancel');
      review.dismiss();
    }
  }
  return { outcome, questions };
}

/** Holds one press of a button to all that is promised of it. */
async function check(world: World, request: Request, attempt: Attempt) {
  const { oracle, tabs, review } = world;
  const before = capture(world);
  const heard = tabs.map(({ conversation }) => listNotices(conversation).length);
  const outcome = await attempt();
  await review.refresh();
  const after = capture(world);
  if (outcome?.isBlocked && request.action !== 'reject')
    demand(isDeepStrictEqual(before.tree, after.tree), 'a blocked action wrote');
  if (!isDeepStrictEqual(before.files, after.files))
    world.tell(`${request.action} wrote`, JSON.stringify(Object.fromEntries(after.files)));
  oracle.checkWrites(request, before.files, after.files);

  const notices = [
    ...tabs.flatMap(({ conversation }, at) => listNotices(conversation).slice(heard[at])),
    ...(outcome?.next
      ? listNotices(outcome.next)
          .slice(-1)
          .filter(() => outcome.reports.length)
      : []),
  ];
  for (const notice of notices) checkNotice(notice, before.files, after.files);
  const [were, are] = [before, after].map(({ cards }) =>
    cards.filter(({ state }) => state === 'undone').map(({ name }) => name),
  );
  const isClaimed = notices.some((notice) => notice.startsWith('Undid'));
  const actedOn = before.cards.filter(
    ({ name, canUndo }) => canUndo && request.runs.includes(name),
  );
  const claimed = [
    ...are.filter((name) => !were.includes(name)),
    ...(isClaimed ? actedOn.map(({ name }) => name) : []),
  ];
  if (claimed.length > 0) world.tell('said: undone', [...new Set(claimed)].join());
  if (notices.some((notice) => notice.startsWith('Some'))) world.tell('said: not all');
  const partly = after.cards.filter(({ canRedo }) => canRedo).map(({ name }) => name);
  oracle.checkUndone(claimed, partly, after.files);
  oracle.checkStillUndone(
    are.filter((name) => were.includes(name)),
    before.files,
    after.files,
  );
  return outcome;
}

function checkNotice(notice: string, before: Files, after: Files): void {
  const rule = 'a notice is wrong about a file';
  const list = (said: string) =>
    [...notice.matchAll(RegExp(`^(\\S+): ${said}`, 'gm'))].map(([, path]) => path);
  for (const path of list('deleted')) demand(!after.has(path), rule, notice);
  for (const path of list('restored')) demand(after.has(path) || /^[dg]$/.test(path), rule, notice);
  demandUntouched(list('(left as it is|was already)'), before, after, rule, notice);
}

function demandUntouched(paths: string[], before: Files, after: Files, rule: string, detail = '') {
  for (const path of paths)
    demand(isDeepStrictEqual(before.get(path), after.get(path)), rule, `${path} ${detail}`);
}

type Captured = ReturnType<typeof capture>;

function capture(world: World) {
  const { pending } = world.review.status;
  return {
    files: world.folder.read(),
    tree: readTree(world.folder.root),
    cards: world.listCards(),
    pending: Object.fromEntries(pending.map(({ place, baseline }) => [place.shown, baseline])),
  };
}

function toNames({ ids }: World, origins: { run: string }[]): string[] {
  return [...ids].flatMap(([name, id]) => (origins.some(({ run }) => run === id) ? name : []));
}
