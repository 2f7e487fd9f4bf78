import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { buildSync } from 'esbuild';
import fc from 'fast-check';
import { forNode } from '../../scripts/build';
import { listRuns } from '../../src/changes/review/run-status';
import { openWindow, said } from '../support/conversations';
import { reverseRun } from '../support/editing';
import { FORMATS, startModelServer } from '../support/model-server';
import { filesIn } from './files';

const FILES = { 'small.txt': 3, 'large.txt': 4000, 'linked.txt': 4000 };
const contentOf = (name, version) =>
  `\ufeffversion ${version}\r\n${'größe\r\n'.repeat(FILES[name])}`;

const step = fc.record({
  file: fc.constantFrom(...Object.keys(FILES)),
  command: fc.boolean(),
  fault: fc.constantFrom('', '', '', 'drop', 'early-end', 'overloaded', 'stall'),
});
const plan = fc.record({
  format: fc.constantFrom(...FORMATS),
  nextFormat: fc.constantFrom(...FORMATS),
  steps: fc.array(step, { minLength: 2, maxLength: 4 }),
  /** After which update the process is killed, and how many milliseconds later. */
  kill: fc.tuple(fc.nat(40), fc.nat(12)),
  /** The kernel then cuts writes short and fails them, as on a full disk. In 512-byte blocks. */
  fileLimit: fc.option(fc.integer({ min: 1, max: 80 }), { freq: 2 }),
});

/** Runs with edits and commands, under kills, broken streams and failing writes. */
export async function soak(rounds: number, seed: number) {
  const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'loupe-soak-')));
  const victim = join(scratch, 'victim.js');
  const external = ['@vscode/ripgrep', '@pydantic/genai-prices'];
  buildSync({ ...forNode, external, entryPoints: ['test/soak/victim.ts'], outfile: victim });
  const server = await startModelServer();
  const counts = { killed: 0, writesFailed: 0, temporaryFilesRemoved: 0 };
  const faults = {
    conversationsLost: [],
    requestsRefused: server.refused,
    filesDamaged: [],
    filesLeftBehind: [],
  };

  async function play(round, { format, nextFormat, steps, kill, fileLimit }) {
    const [storage, folder] = ['storage', 'project'].map((name) => join(scratch, `${round}`, name));
    fs.mkdirSync(folder, { recursive: true });
    for (const name in FILES) fs.writeFileSync(join(folder, name), contentOf(name, 0));
    fs.linkSync(join(folder, 'linked.txt'), join(folder, '..', 'link'));
    const script = repliesFor(steps);
    server.respond(() => script.shift() ?? { text: 'Done.' });

    const job = { storage, folder, profile: server.profile(format, { stallSeconds: 0.15 }) };
    const limited = `ulimit -f ${fileLimit ?? 'unlimited'}; exec "$@"`;
    const child = spawn(
      'sh',
      ['-c', limited, 'sh', process.execPath, victim, JSON.stringify(job)],
      {
        env: { PATH: process.env.PATH, NODE_PATH: resolve('node_modules') },
        stdio: ['ignore', 'pipe', 'ignore'],
      },
    );
    let [updates, stored] = [0, 0];
    createInterface(child.stdout).on('line', (index) => {
      if (index) stored = Number(index) + 1;
      if (updates++ === kill[0]) setTimeout(() => child.kill('SIGKILL'), kill[1]);
    });
    const [code, signal] = await once(child, 'close');
    if (signal) counts.killed++;

    const files = filesIn(folder);
    const window = openWindow(storage, files, server.profile(nextFormat));
    const log = join(storage, 'conversations', 'soak', 'log.jsonl');
    const whole = fs.readFileSync(log, 'utf8').split('\n').slice(0, -1);
    const conversation = window.conversations.open('soak');
    const { entries } = conversation.log;
    if (code === constants.errno.EFBIG || whole.some((line) => line.includes('EFBIG')))
      counts.writesFailed++;
    else assert.ok(signal || entries.at(-1).outcome === 'done', `Round ${round} failed by itself.`);
    server.respond(() => ({ text: 'Going on.' }));
    const { text } = await conversation.send(said('Go on.'));
    const kept = whole.every((line, n) => line === JSON.stringify(entries[n]));
    if (stored === 0 || whole.length < stored || !kept || text !== 'Going on.') {
      faults.conversationsLost.push(round);
    }

    const strays = () => fs.readdirSync(folder).length - Object.keys(FILES).length;
    counts.temporaryFilesRemoved += strays();
    const { journals } = window.services;
    const runs = await journals.open(files, async (folders) => listRuns(folders, 'undo'));
    const holds = (name, versions) =>
      versions.some((n) => fs.readFileSync(join(folder, name), 'utf8') === contentOf(name, n));
    const intact = Object.keys(FILES).every((name) => holds(name, [0, 1, 2, 3, 4]));
    // After a crash, Undo asks about what a command may have written.
    for (const { run } of runs)
      await journals.open(files, (all) => reverseRun(all, 'undo', run, true));
    if (!intact || !Object.keys(FILES).every((name) => holds(name, [0])))
      faults.filesDamaged.push(round);
    if (strays() > 0) faults.filesLeftBehind.push(round);
    server.requests.length = server.hits.length = 0;
    fs.rmSync(join(folder, '..'), { recursive: true, force: true });
  }

  try {
    const plans = fc.sample(plan, { seed, numRuns: rounds, unbiased: true });
    for (const [round, each] of plans.entries()) await play(round, each);
    return { counts, faults };
  } finally {
    await server.close();
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

function repliesFor(steps) {
  const versions = new Map();
  return steps.flatMap(({ file, command, fault }) => {
    const version = versions.get(file) ?? 0;
    versions.set(file, version + 1);
    const input = {
      path: file,
      old_text: `version ${version}`,
      new_text: `version ${version + 1}`,
    };
    const calls: object[] = [{ name: 'edit_file', input }];
    if (command) calls.push({ name: 'run_command', input: { command: `head -n 1 ${file}` } });
    const reply = { thinking: 'Next.', text: 'Editing.', calls };
    return fault
      ? [{ ...reply, ...(fault === 'stall' ? { hang: true } : { fault }) }, reply]
      : reply;
  });
}
