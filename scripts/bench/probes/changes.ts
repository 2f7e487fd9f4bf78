import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { contributes } from '../../../package.json';
import { createReader } from '../../../src/files/reader';
import { agentOver } from '../../../test/support/editing';
import { FakeEditor, noLanguageServers, toolContext } from '../../../test/support/fake-editor';
import { costOf } from './cost';

export interface Job {
  root: string;
  /** `edit` changes `count` files in one step, and undoes that. `command` runs `count` that change 10. */
  kind: 'edit' | 'command' | 'git';
  count: number;
}

export async function measure({ root, kind, count }: Job): Promise<Record<string, number>> {
  const reader = createReader({
    roots: [{ name: 'project', path: root }],
    editor: new FakeEditor(),
    language: noLanguageServers,
    secretFiles: contributes.configuration.properties['loupe.secretFiles'].default,
    ripgrep: async () => undefined,
  });
  const agent = agentOver({ reader, editor: new FakeEditor() });
  try {
    if (kind === 'edit') return await measureEdits(agent, count);
    if (kind === 'command') return await measureCommands(agent, root, count);
    const git = (...args: string[]) =>
      execFileSync('git', [`--git-dir=${agent.storage}`, `--work-tree=${root}`, ...args], {
        stdio: 'ignore',
      });
    git('init');
    return { first: (await costOf(() => git('add', '-A'))).cpu };
  } finally {
    agent.remove();
  }
}

type Agent = ReturnType<typeof agentOver>;

async function measureEdits(agent: Agent, count: number) {
  const editAll = async (files: number) => {
    const calls = Array.from({ length: files }, (_, n) => {
      return ['edit_file', { path: `0/${n}.txt`, old_text: 'first', new_text: 'second' }] as const;
    });
    assert.ok((await agent.step(...calls)).every(({ status }) => status === 'ok'));
  };
  // Loading and compiling the code is no part of a step.
  await editAll(1);
  await agent.undo();
  Object.assign(agent, { run: 'run-2', permission: 'ask' });
  const edit = await costOf(() => editAll(count));
  const undo = await costOf(async () =>
    assert.equal((await agent.undo('run-2')).reports.length, count),
  );
  return { edit: edit.cpu, undo: undo.cpu, approvals: agent.asked.length };
}

async function measureCommands(agent: Agent, root: string, count: number) {
  let observing: Promise<unknown> | undefined;
  // The copy is whole when the command starts.
  const first = await costOf(
    () =>
      new Promise<void>((start, fail) => {
        observing = agent.context
          .workspace(toolContext())
          .observe(async () => start())
          .catch(fail);
      }),
  );
  await observing;
  const stalls = monitorEventLoopDelay({ resolution: 1 });
  await agent.command('true');
  stalls.enable();
  const later = await costOf(() => agent.command('true'));
  stalls.disable();
  sumSizes(root);
  const scan = await costOf(() => sumSizes(root));
  for (let n = 0; n < count; n++) {
    agent.run = `run-${n}`;
    const { files } = await agent.command(
      `for f in 0 1 2 3 4 5 6 7 8 9; do echo ${n} >>${n}/$f.txt; done`,
    );
    assert.equal(files.length, 10);
  }
  const [store, workspace] = [agent.storage, root].map((folder) => sumSizes(folder) / 2 ** 20);
  return {
    first: first.cpu,
    later: later.cpu,
    stall: stalls.max / 1e6,
    scan: scan.cpu,
    store: store!,
    workspace: workspace!,
  };
}

/** A bare stat scan. */
function sumSizes(folder: string): number {
  return fs.readdirSync(folder).reduce((sum, name) => {
    const stats = fs.lstatSync(`${folder}/${name}`);
    return sum + (stats.isDirectory() ? sumSizes(join(folder, name)) : stats.size);
  }, 0);
}
