import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { buildSync } from 'esbuild';
import fc from 'fast-check';
import { forNode } from '../../scripts/build';
import { bundleMap } from '../../scripts/grammars';
import { agentOver, copyOldJournal, readTree } from '../support/editing';
import { filesIn } from './files';

const FILES = {
  'src/a': '1\r\n',
  'src/b': '1\n',
  linked: '1\n',
  'old.bin': '\0\x01',
  'run.sh': '',
  'dir/c': '3',
  'trash/d': '4',
};
const RUN = ['migrate', 'edit', 'command', 'move', 'delete'];
/** For each stage, about how many calls it makes that change a disk. */
const CALLS = {
  migrate: 5,
  edit: 9,
  command: 8,
  move: 5,
  delete: 6,
  undo: 50,
  redo: 45,
  reject: 60,
};

const plan = fc
  .constantFrom(...Object.entries(CALLS))
  .chain(([stage, calls]) =>
    fc.record({ fatalStage: fc.constant(stage), fatalCall: fc.nat(calls) }),
  );

/** Kills a process during migration, edits, commands, moves, Undo, Redo and Reject. */
export async function soakChanges(rounds: number, seed: number) {
  const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'loupe-soak-')));
  const victim = join(scratch, 'victim.js');
  const entryPoints = ['test/soak/changes-victim.ts'];
  buildSync({
    ...forNode,
    external: ['@vscode/ripgrep'],
    entryPoints,
    outfile: victim,
    minify: true,
  });
  await bundleMap(scratch);
  const kills: Record<string, number> = {};
  const faults: string[] = [];

  async function play(home: string, { fatalStage, fatalCall }) {
    const [storage, folder] = ['storage', 'project'].map((name) => join(home, name));
    for (const [name, text] of Object.entries(FILES)) {
      fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
      fs.writeFileSync(join(folder, name), text);
    }
    fs.linkSync(join(folder, 'linked'), join(home, 'twin'));
    const old = copyOldJournal(join(folder, 'old'), storage);
    const original = readTree(folder);
    const stages = [...RUN, ...(fatalStage === 'reject' ? ['reject'] : ['undo', 'redo'])];
    const job = JSON.stringify({ storage, folder, stages, fatalStage, fatalCall });
    const env = { PATH: process.env.PATH, NODE_PATH: resolve('node_modules') };
    const { signal, status, stderr } = spawnSync(process.execPath, [victim, job], { env });
    if (signal) kills[fatalStage] = (kills[fatalStage] ?? 0) + 1;
    else assert.equal(status, 0, String(stderr));

    const agent = agentOver(filesIn(folder), { storage, listOldFolders: () => [old] });
    const card = await agent.status('soak');
    const found = readTree(folder);
    assert.doesNotMatch(Object.keys(found).join(), /\.loupe-/);
    for (const { path, isUndone } of card?.files ?? [])
      assert.equal(
        found[path] === original[path],
        isUndone || (fatalStage === 'reject' && found[path] === original[path]),
        `The card is wrong about ${path}.`,
      );

    const [rejection] = await agent.reopen(async ([{ state }]) => [...state.rejections.keys()]);
    if (rejection) assert.deepEqual((await agent.redo(rejection)).obstacles, []);
    // Anyone may have written after a crash in a command, so Undo then asks.
    const asked = await agent.undo('soak');
    if (fatalStage === 'command' && signal && !found['old.bin']) assert.ok(asked.isBlocked);
    const { obstacles } = asked.isBlocked ? await agent.undo('soak', true) : asked;
    assert.deepEqual([...asked.obstacles, ...obstacles], []);
    assert.deepEqual(readTree(folder), original);
    const pending = (await agent.pending()).map(({ place }) => place.shown).sort();
    assert.deepEqual(pending, ['old/a.txt', 'old/lib/new.txt', 'old/wide.txt']);
    if (RUN.includes(fatalStage)) return;
    await agent.redo('soak');
    const redone = readTree(folder);
    assert.deepEqual(
      [redone['deep/lib/b']?.slice(4), redone.link, redone.trash],
      ['1\n2\n', 'link run.sh', undefined],
    );
  }

  try {
    for (const [round, each] of fc
      .sample(plan, { seed, numRuns: rounds, unbiased: true })
      .entries()) {
      const home = join(scratch, `${round}`);
      await play(home, each).catch((error) =>
        faults.push(`${JSON.stringify(each)} ${error.message}`),
      );
      fs.rmSync(home, { recursive: true, force: true });
    }
    return { kills, faults };
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
