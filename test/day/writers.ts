import { open } from 'node:fs/promises';
import { posix } from 'node:path';
import { editing, running, writing, type Call } from '../support/app';
import { toText, type Files } from './folder';
import { demand } from './oracle';
import { Dice, type Step } from './script';
import type { Model, World } from './world';

/** Few, so that the writers meet. Two runs at once take a half each. */
const HALVES = [
  ['a', 'c', 'd/a', 'o'],
  ['b', 'd/e', 'd/p', 'g/h'],
];
const PATHS = HALVES.flat();

const EDITS = { insert: 5, replace: 5, cut: 3, rewrite: 1, create: 3, delete: 1, move: 2 };

const RUNS_GIT = {
  add: 'git add -A',
  commit: 'git add -A && git commit -qm Run',
  switch: 'git switch -q other || git switch -q main',
  return: 'git switch -q main',
  branch: 'git switch -qc feature',
};

export const USERS_GIT = {
  stage: (path: string) => [`git add -A`, `git add ${path}`],
  commit: (path: string) => [
    'git add -A && git commit -qm Mine',
    'git commit -qm Staged || git commit -qam Tracked',
    `git add ${path} && git commit -qm One ${path}`,
  ],
  stash: () => ['git stash -q', 'git stash -qu'],
  pop: () => ['git stash pop -q || { git reset -q; false; }'],
  switch: () => ['git switch -q other', 'git switch -q main', 'git switch -qc topic'],
  pull: () =>
    [0, 1, 2].map((n) => `git pull -q --no-edit . up${n} || { git merge --abort; false; }`),
};

interface Edit {
  kind: keyof typeof EDITS;
  path: string;
  before?: string[];
  after?: string[];
  /** For a move. */
  to?: string;
  /** For a change of lines. */
  replaced?: [old: string[], lines: string[]];
}

/** Chooses an edit, makes it in `files` and tells the oracle. */
function plan(world: World, dice: Dice, writer: string, files: Files, paths = PATHS): Edit {
  const { oracle } = world;
  const lines = () => Array.from({ length: 1 + dice.below(2) }, () => oracle.createLine(writer));
  let kind = dice.weigh(writer === 'user' ? { ...EDITS, move: 0 } : EDITS);
  // The first are chosen most.
  const order = paths.map((path, at) => ({ path, rank: dice.below(100) + at * 12 }));
  const sorted = order.sort((a, b) => a.rank - b.rank).map(({ path }) => path);
  const taken = sorted.find((path) => files.get(path)?.length);
  const free = sorted.find((path) => !files.has(path));
  if (!taken) kind = 'create';
  else if (!free && (kind === 'create' || kind === 'move')) kind = 'insert';

  const path = (kind === 'create' ? (free ?? sorted[0]) : taken)!;
  const before = files.get(path);
  const edit: Edit = { kind, path, before };
  if (kind === 'move') edit.to = free;
  else if (kind === 'create' || kind === 'rewrite') edit.after = [...lines(), ...lines()];
  else if (kind !== 'delete') {
    const at = dice.below(before!.length);
    const old = before![at];
    const added = kind === 'cut' && before!.length > 1 ? [] : lines();
    if (kind === 'insert') added.splice(dice.oneIn(2) ? 0 : added.length, 0, old);
    edit.replaced = [[old], added];
    edit.after = before!.toSpliced(at, 1, ...added);
  }

  if (edit.after) files.set(path, edit.after);
  else files.delete(path);
  if (edit.to) files.set(edit.to, before!);
  if (edit.to) oracle.noteMove(writer, path, edit.to, before!);
  else oracle.noteWrite(writer, path, before, edit.after);
  return edit;
}

function describe({ path, to, after }: Edit): string {
  return to ? `${path} to ${to}` : `${path} ${after?.join(', ') ?? ''}`;
}

function toCalls({ kind, path, to, after, replaced }: Edit): Call[] {
  if (to) return [['move_file', { from: path, to }]];
  if (!after) return [['delete_file', { path }]];
  if (replaced) return [editing(path, toText(replaced[0]), toText(replaced[1]))];
  const reading: Call[] = kind === 'rewrite' ? [['read_file', { path }]] : [];
  return [...reading, writing(path, toText(after))];
}

function toCommand({ path, to, after }: Edit): string {
  const parent = posix.dirname(to ?? path);
  const making = `{ [ -d ${parent} ] || mkdir ${parent}; }`;
  if (to) return `${making} && mv ${path} ${to}`;
  return after ? `${making} && printf '${after.join('\\n')}\\n' >${path}` : `rm ${path}`;
}

export function writeAsUser(world: World, dice: Dice, what = 'user writes', beside?: string): void {
  const edit = plan(world, dice, 'user', world.folder.read());
  world.folder.write(edit.path, edit.after);
  world.tell(what, describe(edit));
  if (beside) world.oracle.noteBeside(beside, edit.before, edit.after);
}

export function useGit(world: World, dice: Dice, name: keyof typeof USERS_GIT): void {
  const command = dice.pick(USERS_GIT[name](dice.pick(PATHS.slice(0, 5))!))!;
  const before = world.folder.read();
  world.tell(world.folder.tryShell(command) ? `user’s ${name}` : 'git refuses', command);
  const after = world.folder.read();
  for (const [path, lines] of before)
    if (!lines.some((line) => after.get(path)?.includes(line))) world.oracle.noteFileGone(lines);
}

export async function runOne(world: World, dice: Dice, { calls }: Step): Promise<void> {
  await world.run(dice.pick(world.tabs)!, (name) => act(world, name, calls));
}

/** In files of their own, or the order of their calls would decide what the day is. */
export async function runTwo(world: World, { calls }: Step): Promise<void> {
  const files = world.folder.read();
  world.tell('two runs at once');
  const running = world.tabs.map((tab, side) => {
    const own = calls.filter((_, at) => at % 2 === side);
    return world.run(tab, (name) => act(world, name, own, { files, paths: HALVES[side] }));
  });
  await Promise.allSettled(running);
  await Promise.all(running);
}

async function* act(
  world: World,
  run: string,
  calls: Step['calls'],
  share?: { files: Files; paths: string[] },
): Model {
  for (const { name, seed } of calls) {
    const dice = new Dice(seed);
    const files = share?.files ?? world.folder.read();
    const planEdit = (by: string) => {
      const edit = plan(world, dice, run, files, share?.paths);
      world.tell(`${by}: ${edit.kind}`, `${describe(edit)} (${run})`);
      return edit;
    };
    if (name === 'tool') {
      for (const call of toCalls(planEdit('tool'))) demandSuccess(yield call);
      continue;
    }
    const count = name === 'git' && !share ? dice.below(2) : 1 + dice.below(2);
    const parts = Array.from({ length: count }, () => toCommand(planEdit('command')));
    if (name === 'command' || share) demandSuccess(yield running(parts.join(' && ')));
    else if (name === 'git') {
      const [what, command] = dice.pick(Object.entries(RUNS_GIT))!;
      world.tell(`command: git ${what}`, `${command} (${run})`);
      yield running([...parts, `{ ${command}; }`].join(' && '));
    } else yield* runBesideUser(world, dice, run, name, parts);
  }
}

async function* runBesideUser(
  world: World,
  dice: Dice,
  run: string,
  how: 'slow' | 'busy',
  parts: string[],
): Model {
  const { gate } = world.folder;
  const { now } = Date;
  // It seems to have started earlier, so that no time in the journal lies in the future.
  if (how === 'slow') Date.now = () => now() - 4_000;
  world.isTerminalBusy = how === 'busy';
  const written = open(gate, 'w').then((pipe) => {
    Date.now = now;
    writeAsUser(world, dice, `user writes in a ${how} command`, run);
    return pipe.close();
  });
  written.catch(() => undefined);
  const result = yield running(`${parts.join(' && ')}; read _ <${gate}; true`);
  world.isTerminalBusy = false;
  demandSuccess(result);
  await written;
  demand(!/Files changed/.test(result), 'the model is told that it wrote', result);
}

function demandSuccess(result: string): void {
  demand(result.startsWith('ok'), 'a call failed', result);
}
