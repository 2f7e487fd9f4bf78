import { cpus, loadavg } from 'node:os';
import { runScript } from '../programs';
import { changes } from './changes';
import { growth } from './growth';
import { history } from './history';
import { idle } from './idle';
import { loop, peers } from './loop';
import { mapImports } from './map/imports';
import { mapGrowth, mapSpeed } from './map/speed';
import { opening } from './opening';
import { recall } from './recall';
import { rendering } from './rendering';
import { sandbox } from './sandbox';
import { search } from './search';
import { size } from './size';
import { stalls } from './stalls';
import { streaming } from './streaming';
import { isMet, tableOf, type Row } from './table';

const USUAL = {
  loop,
  size,
  opening,
  idle,
  streaming,
  search,
  history,
  recall,
  growth,
  stalls,
  rendering,
  changes,
  sandbox,
  mapGrowth,
};
/** The others install packages, so they run only by name. */
const ALL: Record<string, () => Promise<Row[]>> = { ...USUAL, peers, mapSpeed, mapImports };

runScript(async () => {
  const asked = process.argv.slice(2);
  const unknown = asked.find((name) => !Object.hasOwn(ALL, name));
  if (unknown) {
    throw new Error(`No benchmark is named ${unknown}. Use: ${Object.keys(ALL).join(', ')}.`);
  }
  console.log(`${cpus().length} cores of ${cpus()[0]?.model}`);
  for (const name of asked.length ? asked : Object.keys(USUAL)) {
    const rows = await ALL[name]!();
    console.log(`\n${name}, load average ${loadavg()[0]!.toFixed(1)}\n\n${tableOf(rows)}`);
    if (!rows.every(isMet)) process.exitCode = 1;
  }
});
