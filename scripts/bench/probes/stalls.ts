import assert from 'node:assert/strict';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import { rgPath } from '@vscode/ripgrep';
import { contributes } from '../../../package.json';
import { ReadTracker } from '../../../src/files/read-tracker';
import { createReader } from '../../../src/files/reader';
import { findPaths } from '../../../src/files/file-list';
import { Registry } from '../../../src/kernel/registry';
import { readFileTool } from '../../../src/tools/read/read-file';
import { searchTool } from '../../../src/tools/read/search';
import { FakeEditor, noLanguageServers } from '../../../test/support/fake-editor';
import { costOf } from './cost';

export type Work = { root: string } & (
  | { tool: 'search' | 'read_file'; input: object; expect: string }
  | { mention: string; expect: string }
);

const CALLS = 200;

export async function measure(work: Work) {
  const reader = createReader({
    roots: [{ name: 'project', path: work.root }],
    editor: new FakeEditor(),
    language: noLanguageServers,
    secretFiles: contributes.configuration.properties['loupe.secretFiles'].default,
    ripgrep: async () => rgPath,
  });
  const context = { workspace: () => reader, readings: new ReadTracker(), maxResultChars: 20_000 };
  const registry = new Registry([
    { ...searchTool(context), name: 'search', readOnly: true },
    { ...readFileTool(context), name: 'read_file', readOnly: true },
  ]);

  const callAtOnce = (name: string, input: object) =>
    Array.from({ length: CALLS }, async (_, id) => {
      const call = { type: 'tool_call', id: `${id}`, name, input: JSON.stringify(input) } as const;
      const { signal } = new AbortController();
      const [{ text }] = await registry.run([registry.prepare(call)], signal, () => {});
      assert.ok(text.includes(work.expect), text);
    });
  /** One query for each letter, as they are typed. */
  const type = async (mention: string) => {
    const queries = [...mention].map((_, end) => mention.slice(0, end + 1));
    const found = await Promise.all(queries.map((it) => findPaths(reader, it, { limit: 12 })));
    assert.ok(found.at(-1)![0]!.place.shown.endsWith(work.expect));
  };

  const stalls = monitorEventLoopDelay();
  stalls.enable();
  // The monitor sees only what lies between two of its ticks.
  await setTimeout(30);
  const cost = await costOf(() =>
    'tool' in work ? Promise.all(callAtOnce(work.tool, work.input)) : type(work.mention),
  );
  await setTimeout(30);
  return { ...cost, stall: stalls.max / 1e6 };
}
