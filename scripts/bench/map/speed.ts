import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { scratchFolder } from '../../programs';
import { sideBySide } from '../sampling';
import type { Row } from '../table';
import { askPython, copyProject, installPeers, type PeerRun } from './peers';
import { prepareCruiser, prepareLoupe } from './probes';

const A_THIRD = 0.333;
/** The map does not trust the time of a file that is newer than this. */
const SETTLE_MS = 2000;

/** Loupe's figure includes starting its worker. The others' are given with and without loading their code. */
export async function mapSpeed(): Promise<Row[]> {
  await installPeers();
  const [rxjs, scrapy] = [
    copyProject('npm/node_modules/rxjs/src', 'rxjs'),
    copyProject('pypi/scrapy', 'scrapy'),
  ];
  const [loupe, cruiser] = [await prepareLoupe(), await prepareCruiser()];
  const cost = (work: Promise<PeerRun>) => work.then(({ cpu, loaded }) => ({ cpu, loaded }));
  await sleep(SETTLE_MS);
  const rows: Row[] = [];
  for (const [project, root, change, peers] of [
    ['rxjs', rxjs, 'index.ts', { 'dependency-cruiser': () => cost(cruiser({ root: rxjs })) }],
    ['scrapy', scrapy, 'crawler.py', { grimp: () => cost(askPython('grimp', scrapy)) }],
  ] as const) {
    const { ours, ...others } = await sideBySide<string, { cpu: number; loaded: number }>({
      ours: () => loupe(root, change).then(({ first, again }) => ({ cpu: first, loaded: again })),
      aider: () => cost(askPython('aider', root)),
      ...peers,
    });
    const { cpu: first, loaded: again } = ours!;
    for (const [tool, { cpu, loaded }] of Object.entries(others)) {
      const target = tool === 'grimp' ? undefined : A_THIRD;
      rows.push(
        {
          measure: `${project}: CPU for a first map against ${tool}, ms`,
          value: first,
          against: cpu,
          target,
        },
        {
          measure: `${project}: the same, with only ${tool} already loaded`,
          value: first,
          against: loaded,
        },
      );
    }
    rows.push({
      measure: `${project}: CPU after one change, ms`,
      value: again,
      against: first,
      target: 0.1,
    });
  }
  return rows;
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
