import { soakChanges } from './changes-soak';
import { soak } from './soak';

const [rounds = 1000, seed = 1] = process.argv.slice(2).map(Number);
void (async () => {
  const { counts, faults } = await soak(rounds, seed);
  const changes = await soakChanges(rounds, seed);
  console.log({ rounds, seed, ...counts, ...faults, ...changes });
  process.exitCode = [...Object.values(faults), changes.faults].flat().length ? 1 : 0;
})();
