import type { Profile } from '../../src/providers/profile';

/** Under the five minutes for which `fetch` waits. */
export const TASK_MS = 280_000;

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

export function jsonLines<Line>(text: string): Line[] {
  return text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}
