import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../programs';

const SOURCE = 'export const total = items.reduce((sum, item) => sum + item.price, 0);\n';

/** A project with `count` files of 1 KB under `src`. One in 1,000 holds the word "needle". */
export function projectOf(count: number, perFolder = 50): string {
  const root = scratchFolder('project');
  writeFileSync(join(root, '.gitignore'), 'node_modules/\ndist/\ncoverage/\n*.log\n*.tmp\n');
  for (let file = 0; file < count; file++) {
    const index = Math.floor(file / perFolder);
    const folder = join(root, 'src', String(Math.floor(index / 50)), String(index % 50));
    if (file % perFolder === 0) mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${file}.ts`), SOURCE.repeat(14) + (file % 1000 ? '' : 'needle\n'));
  }
  return root;
}

/** A project with one file, `big.ts`, whose last line is "needle". */
export function projectWithFileOf(bytes: number): { root: string; lines: number } {
  const root = scratchFolder('project');
  const lines = Math.floor(bytes / SOURCE.length);
  writeFileSync(join(root, 'big.ts'), `${SOURCE.repeat(lines - 1)}needle\n`);
  return { root, lines };
}
