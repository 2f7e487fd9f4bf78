import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, gate, startSession } from '../../test/support/session';
import { ROOT, scratchFolder } from '../programs';
import type * as Changes from './probes/changes';
import type * as Review from './probes/review';
import { inFreshProcess, sideBySide } from './sampling';
import { vsix } from './size';
import type { Row } from './table';

const FILE_CHARS = 2_000;
const STEP_LIMIT_MS = 60_000;

export async function changes(): Promise<Row[]> {
  const probe = await inFreshProcess<typeof Changes>('probes/changes');
  const [small, large] = [createProject(300, 300), createProject(20_000, 50)];
  const editing = (count: number) => () => probe({ root: small, kind: 'edit', count });
  const edits = await sideBySide({
    1: editing(1),
    10: editing(10),
    30: editing(30),
    300: editing(300),
  });
  const { loupe, git } = await sideBySide({
    loupe: () => probe({ root: large, kind: 'command', count: 0 }),
    git: () => probe({ root: large, kind: 'git', count: 0 }),
  });
  const { store, workspace } = await probe({ root: large, kind: 'command', count: 100 });
  const steps = await timeSteps();
  const row = (measure: string, value = NaN, against?: number, target?: number): Row => ({
    measure,
    value,
    against,
    target,
  });
  return [
    row('Ten edits in a step, against one, in the editor: ms', steps[10].ms, steps[1].ms, 2),
    row('The same without an editor or a check: CPU, ms', edits[10].edit, edits[1].edit),
    row('Ten edits in a step: approvals', edits[10].approvals, undefined, 1),
    row('300 files edited, against 30: CPU, ms', edits[300].edit, edits[30].edit, 11),
    row('300 files undone, against 30: CPU, ms', edits[300].undo, edits[30].undo, 11),
    row('`true` among 20,000 files, against one stat scan: CPU, ms', loupe.later, loupe.scan),
    row('`true` among 20,000 files: longest stall, ms', loupe.stall, undefined, 100),
    row('First copy of 20,000 files, against `git add -A`: CPU, ms', loupe.first, git.first),
    row('Store after 100 commands, against the workspace: MiB', store, workspace, 1),
    ...(await measureReview()),
  ];
}

async function measureReview(): Promise<Row[]> {
  const probe = await inFreshProcess<typeof Review>('probes/review');
  const root = createProject(5_000, 50);
  const { few, many } = await sideBySide({
    few: () => probe({ root, kind: 'rewrite', count: 500 }),
    many: () => probe({ root, kind: 'rewrite', count: 5_000 }),
  });
  const growth = (action: string, name: string): Row => ({
    measure: `${action} 5,000 files, against 500: CPU, ms`,
    value: many[name]!,
    against: few[name],
    target: 11,
  });
  const measureJournal = async (count: number) =>
    (await probe({ root: scratchFolder('project'), kind: 'runs', count })).size!;
  return [
    growth('Review ready for', 'ready'),
    growth('Undo of', 'undo'),
    growth('Redo of', 'redo'),
    growth('Reject All of', 'reject'),
    growth('Keep All of', 'keep'),
    { measure: 'Longest stall in those, ms', value: many.stall!, target: 200 },
    {
      measure: 'Journal after 300 runs, against 30: KiB',
      value: await measureJournal(300),
      against: await measureJournal(30),
      target: 12,
    },
  ];
}

/** From a reply with edits to TypeScript files until the next request, which has the check's result. */
async function timeSteps() {
  const names = Array.from({ length: 10 }, (_, n) => `${n}.ts`);
  const loupe = await startSession({
    vsix: await vsix(),
    settings: { 'loupe.edits': 'auto' },
    files: Object.fromEntries([
      ['tsconfig.json', '{}'],
      ...names.map((name) => [name, 'export const value = 1;\n']),
    ]),
  });
  const { requests } = loupe.server;
  const step = (count: number) => async () => {
    const calls = names.slice(0, count).map((path) => ({
      name: 'edit_file',
      input: { path, old_text: ';', new_text: ` + ${requests.length};` },
    }));
    const [reply, seen] = [gate(), requests.length];
    loupe.expect({ gate: reply.opened, calls });
    await loupe.say('Edit');
    await eventually(() => assert.equal(requests.length, seen + 1));
    const start = performance.now();
    reply.open();
    while (requests.length === seen + 1 && performance.now() - start < STEP_LIMIT_MS)
      await sleep(2);
    const ms = performance.now() - start;
    const { results } = (await loupe.answered()).messages.at(-1)!;
    return { ms, isChecked: results.at(-1)!.text.includes('No new errors') };
  };
  const checkedStep = (count: number) => async () => {
    const { ms, isChecked } = await step(count)();
    assert.ok(isChecked, 'The language server did not answer.');
    return { ms };
  };
  try {
    await loupe.newChat();
    // Starting the language server is no part of a step.
    for (const count of [1, 10]) await step(count)();
    return await sideBySide({ 1: checkedStep(1), 10: checkedStep(10) });
  } finally {
    await loupe.close();
  }
}

/** No two files are alike, and they hold real source, so they deflate as a project's do. */
function createProject(count: number, perFolder: number): string {
  const root = scratchFolder('project');
  const sources = readdirSync(join(ROOT, 'src'), { recursive: true, encoding: 'utf8' });
  const corpus = sources
    .filter((name) => name.endsWith('.ts'))
    .map((name) => readFileSync(join(ROOT, 'src', name), 'utf8').replaceAll('first', 'other'))
    .join('');
  writeFileSync(join(root, '.gitignore'), 'node_modules/\ndist/\ncoverage/\n*.log\n*.tmp\n');
  for (let file = 0; file < count; file++) {
    const folder = join(root, String(Math.floor(file / perFolder)));
    if (file % perFolder === 0) mkdirSync(folder);
    const start = (file * FILE_CHARS) % (corpus.length - FILE_CHARS);
    writeFileSync(
      join(folder, `${file % perFolder}.txt`),
      `first ${file}\n${corpus.slice(start, start + FILE_CHARS)}\n`,
    );
  }
  return root;
}
