export const EFFORTS = ['none', 'low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];

/** One item of `loupe.profiles`. It never holds a key. */
export interface Profile {
  name: string;
  /** `anthropic`, `openai`, `openai-compatible`, `vscode` or a registered name. */
  provider: string;
  model: string;
  baseUrl?: string;
  apiKeyEnv?: string;
  contextWindow?: number;
  maxOutputTokens?: number;
  effort?: Effort;
  /** Whether the model takes images. Unset means unknown. */
  vision?: boolean;
  /** Whether the model reasons. `budget` is for Claude models that lack adaptive thinking. */
  thinking?: boolean | 'budget';
  /** The silence that counts as a stall. A local server has no such limit unless this is set. */
  stallSeconds?: number;
  /** In US dollars per million tokens, for a model that the price table lacks. */
  price?: { input: number; output: number; cacheRead?: number; cacheWrite?: number };
}
