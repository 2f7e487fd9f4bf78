import { statSync } from 'node:fs';
import { join } from 'node:path';
import { findCodeServer } from '../editor/code-server';
import { ROOT, run, runScript } from '../programs';
import {
  eslint,
  isUnitTest,
  listFiles,
  MOCHA,
  prettier,
  runJobs,
  TYPES,
  unitTests,
  type Job,
} from './jobs';

const TSX = ['--import', 'tsx'];

function browserTests(needs: Promise<unknown>): Job[] {
  const sizeOf = (file: string) => statSync(join(ROOT, file)).size;
  // The longest first, so that none is left to run alone at the end.
  return listFiles('test/browser')
    .filter((file) => file.endsWith('.test.ts'))
    .sort((a, b) => sizeOf(b) - sizeOf(a))
    .map((name) => ({ name, args: [MOCHA, '--timeout=180000', name], needs }));
}

runScript(async () => {
  const all = ['lint', 'types', 'unit', 'editor', 'browser'];
  const layers = process.argv.length > 2 ? process.argv.slice(2) : all;
  const unknown = layers.find((layer) => !all.includes(layer));
  if (unknown) throw new Error(`"${unknown}" is not one of ${all.join(', ')}.`);

  const jobs: Job[] = [];
  if (layers.includes('lint')) jobs.push(eslint(['.']), prettier(['.']));
  if (layers.includes('types')) jobs.push(...TYPES);
  // Once, or each job would install the editor into the same folder.
  const prepared = layers.includes('browser')
    ? Promise.all([
        findCodeServer(),
        run(process.execPath, [...TSX, 'scripts/package.ts'], { cwd: ROOT }),
      ])
    : undefined;
  // The jobs that need it report its failure.
  const settled = prepared?.catch(() => undefined);
  if (layers.includes('editor')) {
    jobs.push({ name: 'test/editor', args: [...TSX, 'scripts/test-editor.ts'], needs: settled });
  }
  if (prepared) jobs.push(...browserTests(prepared));
  if (layers.includes('unit')) jobs.push(...unitTests(listFiles('test').filter(isUnitTest)));
  await runJobs(jobs);
});
