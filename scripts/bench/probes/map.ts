import { appendFileSync, cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { rgPath } from '@vscode/ripgrep';
import { createReader } from '../../../src/files/reader';
import { mapCode } from '../../../src/map/code-map';
import type { CodeMap } from '../../../src/map/types';
import { FakeEditor, noLanguageServers } from '../../../test/support/fake-editor';
import { costOf } from './cost';

export interface Mapping {
  /** The folder that holds the bundled worker. */
  worker: string;
  root: string;
  /** A file to change before a second map. */
  change?: string;
  /** Where to write each file's imports. */
  save?: string;
}

export async function measure({ worker, root, change, save }: Mapping) {
  cpSync(worker, __dirname, { recursive: true });
  const reader = createReader({
    roots: [{ name: 'project', path: root }],
    editor: new FakeEditor(),
    language: noLanguageServers,
    secretFiles: [],
    ripgrep: async () => rgPath,
  });
  const folder = await reader.resolve('.');
  const { signal } = new AbortController();
  let map: CodeMap | undefined;
  const run = () => costOf(async () => (map = await mapCode(reader, folder, { signal })));
  const delays = monitorEventLoopDelay({ resolution: 10 });
  delays.enable();
  const first = await run();
  if (change) appendFileSync(join(root, change), '\n');
  const again = change ? await run() : first;
  const [stall, { files }] = [delays.max / 1e6, map!];
  if (save)
    writeFileSync(
      save,
      JSON.stringify(Object.fromEntries(files.map(({ path, imports }) => [path, imports]))),
    );
  return { first: first.cpu, again: again.cpu, stall, files: files.length };
}
