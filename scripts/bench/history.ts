import type * as History from './probes/history';
import { inFreshProcess, sideBySide } from './sampling';
import { storageOf } from './storage';
import type { Row } from './table';

const INSTANT_MS = 200;
const MEASURES = {
  list: 'List, the first time',
  listAgain: 'List again',
  common: 'Search for a word that all hold',
  rare: 'Search for a word that one holds',
};

export async function history(): Promise<Row[]> {
  const probe = await inFreshProcess<typeof History>('probes/history');
  const storage = storageOf(1000, 100);
  const { costs } = await sideBySide({ costs: () => probe({ storage }) });
  return Object.entries(MEASURES).flatMap(([key, name]) => {
    const { wall, cpu } = costs[key as keyof typeof MEASURES];
    return [
      { measure: `${name}: time, ms`, value: wall, target: INSTANT_MS },
      { measure: `${name}: CPU, ms`, value: cpu },
    ];
  });
}
