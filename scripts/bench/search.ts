import { projectOf } from './folders';
import type * as Tool from './probes/tool';
import { inFreshProcess, sideBySide } from './sampling';
import type { Row } from './table';

export async function search(): Promise<Row[]> {
  const tool = await inFreshProcess<typeof Tool>('probes/tool');
  const root = projectOf(100_000);
  const rows: Row[] = [];
  for (const [where, path] of Object.entries({ 'The workspace': '.', 'A folder in it': 'src' })) {
    const by = (name: 'search' | 'rg') => () =>
      tool({ root, name, input: { pattern: 'needle', path }, expect: [100, 'needle'] });
    const { ours, rg } = await sideBySide({ ours: by('search'), rg: by('rg') });
    rows.push(
      { measure: `${where}: CPU, ms`, value: ours.cpu, against: rg.cpu, target: 1.3 },
      { measure: `${where}: time, ms`, value: ours.wall, against: rg.wall, target: 1.3 },
    );
  }
  return rows;
}
