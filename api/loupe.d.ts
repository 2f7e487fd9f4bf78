/**
 * The API that Loupe offers other extensions. This file imports nothing: copy it into your project.
 *
 *     const loupe: Loupe = await vscode.extensions.getExtension('loupe.loupe').activate();
 */
export interface Loupe {
  readonly version: 1;
  registerTool(tool: Tool): Disposable;
  /** A profile in `loupe.profiles` uses it by giving `name` as its `provider`. */
  registerProvider(name: string, provider: Provider): Disposable;
  /** The user picks it by setting `loupe.context.strategy` to `name`. */
  registerMemory(name: string, factory: () => Memory): Disposable;
  /** Starts a conversation of its own, in Agent mode and with the user's approval settings. */
  run(options: RunOptions): Promise<RunResult>;
  /** Maps a folder of the workspace, given as a `vscode.Uri`. It needs no model. */
  map(folder: { fsPath: string }, options?: { signal?: AbortSignal }): Promise<CodeMap>;
}

export interface CodeMap {
  files: MappedFile[];
  /** False if the folder is past the map's limits, so that files are missing. */
  complete: boolean;
}

export interface MappedFile {
  /** Relative to the folder, with `/`. */
  path: string;
  language: string;
  /** A higher one means "read this sooner". */
  rank: number;
  /** The mapped files that this one's statements load. */
  imports: string[];
  /** Methods too. `line` counts from 1. */
  symbols: { name: string; kind: string; line: number; signature: string }[];
}

export interface Disposable {
  dispose(): void;
}

export interface ToolSpec {
  name: string;
  description: string;
  /** A JSON Schema with an object at its root. */
  schema: Record<string, unknown>;
}

export interface Tool extends ToolSpec {
  /** Unless this is true, the user is asked before each call. */
  readOnly?: boolean;
  /**
   * `input` is the model's JSON, parsed but not checked against `schema`. The model reads the
   * result, or the message of a throw. `signal` aborts on Stop and after 30 seconds.
   */
  run(input: unknown, options: { signal: AbortSignal }): Promise<string>;
}

export interface Provider {
  /** Resolves only with a reply that arrived whole. Rejects promptly once `signal` aborts. */
  reply(request: Request, options: ReplyOptions): Promise<Reply>;
}

export interface Request {
  system: string;
  tools: readonly ToolSpec[];
  /** Must not be changed. */
  messages: readonly Message[];
  /** The same for every request of one conversation. */
  cacheKey?: string;
}

export interface ReplyOptions {
  signal: AbortSignal;
  /** Shows the reply while it is being written. */
  emit: (event: ReplyEvent) => void;
}

export interface Reply {
  blocks: Block[];
  stop: 'end' | 'length' | 'refusal';
  usage?: Usage;
}

export interface Memory {
  /**
   * Called when the context is full. Returns the messages to keep, as the same objects, and any new
   * ones. Loupe logs the boundary, pairs calls with results again, and trims instead if this fails.
   */
  compact(messages: readonly Message[], options: CompactOptions): Promise<Message[]>;
}

export interface CompactOptions {
  /** What the estimates of the returned messages may add up to. */
  targetTokens: number;
  estimate: (message: Message) => number;
  signal: AbortSignal;
}

export interface RunOptions {
  prompt: string;
  /** The name of a built-in agent, or of one in `.loupe/agents/`. */
  agent?: string;
  signal?: AbortSignal;
  /** Is never waited for, and cannot break the run. */
  onEvent?: (event: RunEvent) => unknown;
}

export interface RunResult {
  outcome: Outcome;
  /** The text of the last reply. */
  text: string;
}

export type Outcome =
  'done' | 'stopped' | 'max_steps' | 'paused' | 'truncated' | 'refused' | 'error';

export type ReplyEvent =
  | { type: 'text'; text: string }
  | { type: 'thinking'; text: string }
  /** Nothing has arrived from the model for `ms`. Zero ends the silence. */
  | { type: 'silence'; ms: number }
  /** All that this step streamed so far is void. */
  | { type: 'retry'; attempt: number; delayMs: number; cause: string };

export type RunEvent =
  | ReplyEvent
  | { type: 'step' }
  | { type: 'tool_start'; call: ToolCall }
  | { type: 'tool_output'; callId: string; text: string }
  | { type: 'tool_end'; result: ToolResult }
  | { type: 'error'; message: string };

interface BlockBase {
  /** Data that only the provider named by `source` understands. It is stored and replayed whole. */
  opaque?: { source: string; data: unknown };
}

export interface TextBlock extends BlockBase {
  type: 'text';
  text: string;
  /** Set on text in a user message that the user did not type. */
  origin?: 'attachment' | 'news' | 'summary';
  /** Set on text that replaces the last text with the same topic. */
  topic?: 'instructions' | 'editor';
  /** A short name to show in place of the text. */
  label?: string;
}

export interface ImageBlock extends BlockBase {
  type: 'image';
  mediaType: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp';
  base64: string;
}

export interface ThinkingBlock extends BlockBase {
  type: 'thinking';
  text: string;
}

export interface ToolCall extends BlockBase {
  type: 'tool_call';
  /** Unique within its conversation. */
  id: string;
  name: string;
  /** The JSON exactly as the model wrote it, which may not parse. */
  input: string;
  /** The token limit ended the reply inside this call. */
  cut?: true;
}

export interface ToolResult extends BlockBase {
  type: 'tool_result';
  callId: string;
  status: 'ok' | 'error' | 'denied' | 'stopped' | 'unknown';
  /** What the model reads. */
  text: string;
  /** What the model sees, as of an image file that was read. */
  images?: ImageBlock[];
  /** What only the screen shows. */
  details?: unknown;
}

export type Block = TextBlock | ImageBlock | ThinkingBlock | ToolCall | ToolResult;

export interface Usage {
  /** The whole prompt, of which `cacheRead` and `cacheWrite` are parts. */
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** In US dollars. Absent when the price is unknown. */
  cost?: number;
  /** `cost` rests on a cautious rate, since the model has no listed price. */
  estimated?: true;
}

export interface Message {
  role: 'user' | 'assistant';
  blocks: Block[];
  usage?: Usage;
}
