import type * as Recall from './probes/recall';
import { inFreshProcess, sideBySide } from './sampling';
import type { Row } from './table';

export async function recall(): Promise<Row[]> {
  const probe = await inFreshProcess<typeof Recall>('probes/recall');
  const { searches } = await sideBySide({ searches: () => probe({ conversations: 1000 }) });
  return Object.entries(searches).flatMap(([name, { cpu, stall, peak }]) => [
    { measure: `${name}: CPU, ms`, value: cpu },
    { measure: `${name}: longest stall, ms`, value: stall },
    { measure: `${name}: peak memory, MiB`, value: peak },
  ]);
}
