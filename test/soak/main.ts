import { soak } from './soak';

const [rounds = 1000, seed = 1] = process.argv.slice(2).map(Number);
void soak(rounds, seed).then(({ counts, faults }) => {
  console.log({ rounds, seed, ...counts, ...faults });
  process.exitCode = Object.values(faults).flat().length ? 1 : 0;
});
