import type { Profile } from '../../src/providers/profile';

/** Under the five minutes for which `fetch` waits. */
export const TASK_MS = 280_000;
const WARM_UP_TRIES = 3;

/** What both agents are given. */
export interface Terms {
  /** The same for every task, so that the server can keep the fixed prompt cached. */
  folder: string;
  profile: Profile;
  maxSteps: number;
}

export interface Attempt {
  outcome: string;
  /** The text of the last reply. */
  answer: string;
  /** The tokens of each model call. `input` includes what was cached. */
  steps: { input: number; output: number }[];
  transcript: unknown[];
}

export interface Agent {
  attempt(prompt: string): Promise<Attempt>;
  close(): Promise<void>;
}

/** On a CPU, loading the model and reading the fixed prompt can use up the first task's time. */
export async function warmUp(agent: Agent): Promise<void> {
  for (let tries = 0; tries < WARM_UP_TRIES; tries++) {
    if ((await agent.attempt('Say OK.')).steps.length > 0) return;
  }
  throw new Error(`The model gave no reply in ${WARM_UP_TRIES} tries. Use a faster one.`);
}

export function jsonLines<Line>(text: string): Line[] {
  return text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}
