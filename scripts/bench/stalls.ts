import { projectOf, projectWithFileOf } from './folders';
import type * as Stalls from './probes/stalls';
import { inFreshProcess, sideBySide } from './sampling';
import type { Row } from './table';

export async function stalls(): Promise<Row[]> {
  const probe = await inFreshProcess<typeof Stalls>('probes/stalls');
  const [small, large, { root }] = [projectOf(2000), projectOf(200_000), projectWithFileOf(1e6)];
  const results = await sideBySide({
    '200 searches of 2,000 files in a step': () =>
      probe({ root: small, tool: 'search', input: { pattern: 'needle' }, expect: '1000.ts:15' }),
    '200 reads of 1 MB in a step': () =>
      probe({ root, tool: 'read_file', input: { path: 'big.ts' }, expect: '1|export' }),
    'Typing @199999 among 200,000 files': () =>
      probe({ root: large, mention: '199999', expect: '/199999.ts' }),
  });
  return Object.entries(results).flatMap(([name, { stall, wall, cpu }]) => [
    { measure: `${name}: longest stall, ms`, value: stall, target: 200 },
    { measure: `${name}: time, ms`, value: wall },
    { measure: `${name}: CPU, ms`, value: cpu },
  ]);
}
