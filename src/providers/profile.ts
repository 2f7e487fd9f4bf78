export type Effort = 'none' | 'low' | 'medium' | 'high' | 'xhigh' | 'max';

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
  /** In US dollars per million tokens, for a model that the price table lacks. */
  price?: { input: number; output: number; cacheRead?: number; cacheWrite?: number };
}
