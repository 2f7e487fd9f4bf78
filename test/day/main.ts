import { describeFailure, playDay, shrinkFailure } from './day';
import { createScript, parseScript } from './script';

const [first = '100', second = '1'] = process.argv.slice(2);

/** The days of so many seeds in a row. Only the first failure of each rule is shrunk. */
async function soak(days: number, firstSeed: number) {
  const counts: Record<string, number> = {};
  const faults: Record<string, number[]> = {};
  for (let seed = firstSeed; seed < firstSeed + days; seed++) {
    const failure = await playDay(createScript(seed), counts);
    if (!failure) continue;
    const isFirst = (faults[failure.rule] ??= []).push(seed) === 1;
    console.log(
      describeFailure(
        `Seed ${seed}`,
        isFirst ? await shrinkFailure(failure) : { ...failure, story: failure.story.slice(-1) },
      ),
    );
  }
  console.log({ days, firstSeed, ...Object.fromEntries(Object.entries(counts).sort()), faults });
  return Object.keys(faults).length === 0;
}

async function replay(script: string) {
  const failure = await playDay(parseScript(script));
  console.log(failure ? describeFailure('Failed', failure) : 'Passed.');
  return !failure;
}

const playing = /^\d+$/.test(first) ? soak(Number(first), Number(second)) : replay(first);
void playing.then((hasPassed) => (process.exitCode = hasPassed ? 0 : 1));
