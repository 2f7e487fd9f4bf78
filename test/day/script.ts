/** Seeded choices. Each step has its own, so that leaving one out does not change the others. */
export class Dice {
  constructor(private state: number) {}

  /** From 0 to `count` - 1. */
  below(count: number): number {
    let bits = (this.state = (this.state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) % count;
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }

  pick<T>(items: readonly T[]): T | undefined {
    return items[this.below(items.length || 1)];
  }

  weigh<Name extends string>(weights: Record<Name, number>): Name {
    const names = Object.keys(weights) as Name[];
    return this.pick(names.flatMap((name) => Array<Name>(weights[name]).fill(name)))!;
  }
}

export const ACTIONS = {
  run: 18,
  twoRuns: 2,
  write: 9,
  stage: 2,
  commit: 4,
  stash: 3,
  pop: 1,
  switch: 3,
  pull: 2,
  keep: 5,
  reject: 11,
  undo: 14,
  redo: 7,
  goBack: 4,
  restart: 3,
};

/** `slow` and `busy` are commands during which the user writes. */
export const CALLS = { tool: 12, command: 5, slow: 1, busy: 1, git: 2 };

export interface Choice<Name> {
  name: Name;
  seed: number;
}

export interface Step extends Choice<keyof typeof ACTIONS> {
  calls: Choice<keyof typeof CALLS>[];
}

export function createScript(seed: number): Step[] {
  const dice = new Dice(Math.imul(seed, 0x2c1b3c6d));
  const choose = <Name extends string>(weights: Record<Name, number>) => ({
    name: dice.weigh(weights),
    seed: dice.below(1000),
  });
  let popAt = -1;
  return Array.from({ length: 15 + dice.below(11) }, (_, at) => {
    const step = choose(at === 0 ? { run: 1 } : at === popAt ? { pop: 1 } : ACTIONS) as Step;
    if (step.name === 'stash') popAt = at + 2 + dice.below(3);
    const count = { run: 1 + dice.below(3), twoRuns: 2 + dice.below(3) }[step.name as string] ?? 0;
    return { ...step, calls: Array.from({ length: count }, () => choose(CALLS)) };
  });
}

/** As in `run.7+tool.31+git.5,commit.90,undo.2`. */
export function formatScript(steps: Step[]): string {
  const format = ({ name, seed }: Choice<string>) => `${name}.${seed}`;
  return steps.map((step) => [step, ...step.calls].map(format).join('+')).join(',');
}

export function parseScript(text: string): Step[] {
  return text.split(',').map((step) => {
    const parts = step.split('+').map((part) => part.split('.'));
    const [action, ...calls] = parts.map(([name, seed]) => ({ name, seed: Number(seed) }));
    return { ...action, calls } as Step;
  });
}

/** Leaves out each step, and each call, without which the script still fails. */
export async function shrink(steps: Step[], fails: (steps: Step[]) => Promise<boolean>) {
  for (let before = ''; before !== formatScript(steps);) {
    before = formatScript(steps);
    for (let at = steps.length - 1; at >= 0; at--) {
      if (await fails(steps.toSpliced(at, 1))) {
        steps = steps.toSpliced(at, 1);
        continue;
      }
      for (let call = steps[at].calls.length - 1; call >= 0 && steps[at].calls.length > 1; call--) {
        const fewer = steps.with(at, { ...steps[at], calls: steps[at].calls.toSpliced(call, 1) });
        if (await fails(fewer)) steps = fewer;
      }
    }
  }
  return steps;
}
