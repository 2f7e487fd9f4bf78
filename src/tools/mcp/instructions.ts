import { clip } from '../../common/clip';
import type { Tool } from '../../kernel/tool';

const MAX_CHARS = 2_000;

export interface McpTool extends Tool {
  /** What its server says about using its tools, ready for the system prompt. */
  serverInstructions?: string;
}

export function quoteServerInstructions(server: string, text = ''): string | undefined {
  const body = clip(text.trim(), MAX_CHARS).replace(/<(?=\/?\w*instructions)/gi, '&lt;');
  if (!body) return undefined;
  return `<mcp_instructions server=${JSON.stringify(server)}>\n${body}\n</mcp_instructions>`;
}

/** Those of the servers whose tools an agent has, once each. */
export function listServerInstructions(tools: readonly McpTool[]): string[] {
  return [...new Set(tools.flatMap(({ serverInstructions }) => serverInstructions ?? []))];
}
