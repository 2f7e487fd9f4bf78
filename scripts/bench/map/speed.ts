import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { scratchFolder } from '../../programs';
import { sideBySide } from '../sampling';
import type { Row } from '../table';
import { askPython, copyProject, installPeers } from './peers';
import { prepareCruiser, prepareLoupe } from './probes';

const A_THIRD = 0.333;
/** The map does not trust the time of a file that is newer than this. */
const SETTLE_MS = 2000;

/** Loupe's figure includes starting its worker. The others' leave out loading their code. */
export async function mapSpeed(): Promise<Row[]> {
  await installPeers();
  const [rxjs, scrapy] = [
    copyProject('npm/node_modules/rxjs/src', 'rxjs'),
    copyProject('pypi/scrapy', 'scrapy'),
  ];
  const [loupe, cruiser] = [await prepareLoupe(), await prepareCruiser()];
  const cost = async (work: Promise<{ cpu: number }>) => ({ first: (await work).cpu, again: 0 });
  const cpu = await sideBySide<string, { first: number; again: number }>({
    rxjs: () => loupe(rxjs, 'index.ts'),
    'rxjs, dependency-cruiser': () => cost(cruiser({ root: rxjs })),
    'rxjs, aider': () => cost(askPython('aider', rxjs)),
    scrapy: () => loupe(scrapy, 'crawler.py'),
    'scrapy, aider': () => cost(askPython('aider', scrapy)),
    'scrapy, grimp': () => cost(askPython('grimp', scrapy)),
  });
  return Object.entries(cpu).map(([name, { first, again }]): Row => {
    const [project, tool] = name.split(', ');
    if (!tool)
      return {
        measure: `${name}: CPU after one change, ms`,
        value: again,
        against: first,
        target: 0.1,
      };
    const row = {
      measure: `${name}: CPU for a first map, ms`,
      value: cpu[project!]!.first,
      against: first,
    };
    return tool === 'grimp' ? row : { ...row, target: A_THIRD };
  });
}

export async function mapGrowth(): Promise<Row[]> {
  const [few, many] = [writeProject(1_000), writeProject(10_000)];
  const loupe = await prepareLoupe();
  await sleep(SETTLE_MS);
  const { small, large } = await sideBySide({
    small: () => loupe(few, getName(0)),
    large: () => loupe(many, getName(0)),
  });
  assert.deepEqual([small.files, large.files], [1_000, 10_000]);
  return [
    {
      measure: '10,000 files against 1,000: CPU, ms',
      value: large.first,
      against: small.first,
      target: 11,
    },
    {
      measure: '10,000 files: CPU after one change, ms',
      value: large.again,
      against: large.first,
      target: 0.1,
    },
    { measure: "10,000 files: the host's longest stall, ms", value: large.stall, target: 100 },
  ];
}

const getName = (file: number) => `src/part${Math.floor(file / 50)}/file${file}.ts`;

/** Each file is 2 KB, with five imports and a class of ten methods. */
function writeProject(count: number): string {
  const root = scratchFolder('project');
  for (let file = 0; file < count; file++) {
    const imports = [1, 2, 7, 60, 400].map((step) => (file + step) % count);
    const methods = Array.from({ length: 10 }, (_, index) => [
      `  total${index}(items: Item[], rate = ${index}): number {`,
      `    const sum = items.reduce((sum, item) => sum + item.price * rate, 0);`,
      `    return sum > 100 ? new Part${imports[index % 5]}().total0(items.slice(1)) : sum;`,
      '  }',
    ]);
    const lines = [
      ...imports.map(
        (other) => `import { Part${other} } from '../../${getName(other).slice(0, -3)}';`,
      ),
      `export class Part${file} {`,
      ...methods.flat(),
      '}',
    ];
    const path = join(root, getName(file));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `${lines.join('\n')}\n`);
  }
  return root;
}
