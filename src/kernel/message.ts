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
  /** `cost` rests on a cautious rate, as the real price is unknown. */
  estimated?: true;
}

export interface Message {
  role: 'user' | 'assistant';
  blocks: Block[];
  usage?: Usage;
}

export function getCalls(message: Message): ToolCall[] {
  return message.blocks.filter((block) => block.type === 'tool_call');
}

export function userMessage(text: string): Message {
  return { role: 'user', blocks: [{ type: 'text', text }] };
}

export function getText(message: Pick<Message, 'blocks'>): string {
  return message.blocks.map((block) => (block.type === 'text' ? block.text : '')).join('');
}

export function createResult(
  call: ToolCall,
  status: ToolResult['status'],
  text: string,
): ToolResult {
  return { type: 'tool_result', callId: call.id, status, text };
}
