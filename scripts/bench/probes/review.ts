import assert from 'node:assert/strict';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { contributes } from '../../../package.json';
import { Changes, type Direction } from '../../../src/changes/changes';
import { getJournalFolder } from '../../../src/changes/journals';
import { createReader } from '../../../src/files/reader';
import { agentOver } from '../../../test/support/editing';
import { FakeEditor, noLanguageServers, toolContext } from '../../../test/support/fake-editor';
import { costOf } from './cost';

export interface Job {
  root: string;
  /** `rewrite` changes the files in one command. `runs` changes one more line of a file in each. */
  kind: 'rewrite' | 'runs';
  count: number;
}

type Agent = ReturnType<typeof agentOver>;

export async function measure({ root, kind, count }: Job): Promise<Record<string, number>> {
  const editor = new FakeEditor();
  const reader = createReader({
    roots: [{ name: 'project', path: root }],
    editor,
    language: noLanguageServers,
    secretFiles: contributes.configuration.properties['loupe.secretFiles'].default,
    ripgrep: async () => undefined,
  });
  const agent = agentOver({ reader, editor });
  try {
    return await (kind === 'rewrite' ? measureRewrite : measureRuns)(agent, root, count);
  } finally {
    agent.remove();
  }
}

/** Leaves the files as it found them. Each figure includes bringing the review up to date. */
async function measureRewrite(agent: Agent, root: string, count: number) {
  const changes = new Changes(agent.journals, () => agent.files);
  const stalls = monitorEventLoopDelay({ resolution: 20 });
  const cpuOf = async (work: () => Promise<unknown>, pending: number) => {
    const { cpu } = await costOf(async () => {
      await work();
      assert.equal((await changes.status()).pending.length, pending);
    });
    return cpu;
  };
  const reverse = async (direction: Direction, run = agent.run) => {
    // On a busy machine the command is slow, and its files must be agreed to.
    const plan = await changes.reverse(direction, [run]);
    if (plan.isBlocked) await changes.reverse(direction, [run], { plan });
  };

  const [hasWritten, mayEnd] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const command = agent.context.workspace(toolContext()).observe(() => {
    for (let file = 0; file < count; file++) {
      const path = join(root, `${Math.floor(file / 50)}/${file % 50}.txt`);
      const text = readFileSync(path, 'utf8');
      writeFileSync(path, text.replace('first', 'second').replaceAll('const ', 'let '));
    }
    hasWritten.resolve();
    return mayEnd.promise;
  });
  await Promise.race([hasWritten.promise, command]);
  stalls.enable();
  const ready = await cpuOf(() => (mayEnd.resolve(), command), count);
  const undo = await cpuOf(() => reverse('undo'), 0);
  const redo = await cpuOf(() => reverse('redo'), count);
  const reals = (await changes.status()).pending.map(({ place }) => place.real);
  const reject = await cpuOf(() => changes.reject({}, new Set(reals)), 0);
  await reverse('redo', (await changes.status()).rejected!.run);
  await changes.status();
  const keep = await cpuOf(() => changes.keep({}), 0);
  stalls.disable();
  await reverse('undo');
  return { ready, undo, redo, reject, keep, stall: stalls.max / 1e6 };
}

async function measureRuns(agent: Agent, root: string, count: number) {
  const lines = Array.from({ length: 300 }, (_, n) => `export const value${n} = 'first';\n`);
  writeFileSync(join(root, 'values.ts'), lines.join(''));
  for (let n = 0; n < count; n++) {
    agent.run = crypto.randomUUID();
    await agent.edit('values.ts', `value${n} = 'first'`, `value${n} = 'second'`);
  }
  assert.equal((await agent.pending())[0]!.origins.length, count);
  return { size: statSync(join(getJournalFolder(agent.storage, root), 'journal')).size / 1024 };
}
