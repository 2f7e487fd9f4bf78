import { join } from 'node:path';
import { bundleMap } from '../../grammars';
import { scratchFolder } from '../../programs';
import type * as Probe from '../probes/map';
import { inFreshProcess } from '../sampling';
import { PEERS, type PeerRun } from './peers';

type Cruiser = { measure(input: { root: string }): Promise<PeerRun> };

export async function prepareLoupe() {
  const worker = scratchFolder('worker');
  await bundleMap(worker);
  const probe = await inFreshProcess<typeof Probe>('probes/map');
  return (root: string, change?: string, save?: string) => probe({ worker, root, change, save });
}

export function prepareCruiser() {
  return inFreshProcess<Cruiser>('peers/map-cruise.mjs', join(PEERS, 'npm'));
}
