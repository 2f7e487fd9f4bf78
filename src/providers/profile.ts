export const EFFORTS = ['none', 'low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];

/** What a model can do. Whatever is unset is unknown. */
export interface Facts {
  contextWindow?: number;
  /** The most that the model can write in one reply. */
  outputLimit?: number;
  /** The levels that the model takes. */
  efforts?: Effort[];
  /** Whether the model takes images. */
  vision?: boolean;
  /** Whether the server reads images inside a tool's result. If not, they follow the results. */
  resultImages?: boolean;
  /** Whether the model reasons. `budget` is for Claude models that lack adaptive thinking. */
  thinking?: boolean | 'budget';
  /** The type of thinking that turns it off, on a Claude model that has one. */
  thinkingOff?: 'disabled' | 'between_tools';
  /** Whether the Responses API may be asked for a summary of the reasoning. */
  reasoningSummary?: boolean;
  /** Whether a Chat Completions server caches only when it is asked to. */
  cacheControl?: boolean;
  /** The MCP tools whose schemas the server refuses. Requests leave them out. */
  refusedTools?: string[];
  /** The server drops what does not fit its window, where others refuse the request. */
  truncates?: true;
  /** In US dollars per million tokens. */
  price?: { input: number; output: number; cacheRead?: number; cacheWrite?: number };
}

/** One item of `loupe.profiles`, or that item completed by the catalogue. It never holds a key. */
export interface Profile extends Facts {
  name: string;
  /** `anthropic`, `openai`, `openai-compatible`, `vscode` or a registered name. */
  provider: string;
  model: string;
  baseUrl?: string;
  apiKeyEnv?: string;
  /** As written, with placeholders. A connection's profile, which is logged, has none. */
  headers?: Record<string, string>;
  maxOutputTokens?: number;
  effort?: Effort;
  /** The silence that counts as a stall. A local server has no such limit unless this is set. */
  stallSeconds?: number;
}

/** Below most models' maximum, as servers reserve the limit from the window and the credit. */
const OUTPUT_TOKENS = 32_000;
const DEEP_OUTPUT_TOKENS = 64_000;

/** The profile's effort, or the nearest that the model takes. A tie goes to the lower. */
export function chooseEffort({ effort, efforts }: Profile): Effort | undefined {
  if (!effort || !efforts) return effort;
  const distance = (other: Effort) => Math.abs(EFFORTS.indexOf(other) - EFFORTS.indexOf(effort));
  return EFFORTS.filter(
    (level) => efforts.includes(level) && (level !== 'none' || effort === level),
  )
    .sort((a, b) => distance(a) - distance(b))
    .at(0);
}

/** Unset where nothing is known, which leaves the limit to the server. */
export function chooseOutputTokens(profile: Profile): number | undefined {
  const { maxOutputTokens, outputLimit, contextWindow = Infinity } = profile;
  if (maxOutputTokens ?? !outputLimit) return maxOutputTokens;
  return Math.min(
    outputLimit ?? Infinity,
    getUsualOutputTokens(profile),
    Math.floor(contextWindow / 3),
  );
}

/** Thinking counts as output, and the two highest efforts think at length. */
export function getUsualOutputTokens({ effort }: Profile): number {
  return effort === 'xhigh' || effort === 'max' ? DEEP_OUTPUT_TOKENS : OUTPUT_TOKENS;
}
