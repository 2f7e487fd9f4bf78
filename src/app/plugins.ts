import type { Tool as ApiTool } from '../../api/loupe';
import { clip } from '../common/clip';
import { getErrorMessage } from '../kernel/events';
import type { Tool } from '../kernel/tool';
import type { Strategy } from '../memory/compaction/strategy';
import { findTool } from '../tools/table';
import type { Disposable } from './host';

const RESERVED_MEMORIES = /^(summary|importance|window|trim)$/;

/** The tools and memories that other extensions have registered. */
export class Plugins {
  private readonly registeredTools = new Map<string, ApiTool>();
  private readonly memories = new Map<string, () => Strategy>();

  addTool(tool: ApiTool): Disposable {
    if (!/^[A-Za-z_][\w-]{0,63}$/.test(tool.name)) {
      throw new Error('A tool name is a letter or _, then at most 63 letters, digits, _ or -.');
    }
    if (tool.schema?.type !== 'object') {
      throw new Error(`The schema of ${tool.name} must have "type": "object" at its root.`);
    }
    const isReserved = Boolean(findTool(tool.name)) || tool.name.startsWith('mcp_');
    return register(this.registeredTools, isReserved, tool.name, tool);
  }

  addMemory(name: string, factory: () => Strategy): Disposable {
    return register(this.memories, RESERVED_MEMORIES.test(name), name, factory);
  }

  /** Sorted, so that the order in which extensions start does not spoil the prompt cache. */
  tools(maxResultChars: number): Tool[] {
    const sorted = [...this.registeredTools.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
    return sorted.map((tool) => ({
      name: tool.name,
      description: tool.description,
      schema: tool.schema,
      readOnly: tool.readOnly === true,
      run: async (input, { signal }) => {
        if (this.registeredTools.get(tool.name) !== tool)
          throw new Error('Not run: its extension has withdrawn this tool.');
        try {
          return { text: clip(asText(await tool.run(input, { signal })), maxResultChars) };
        } catch (cause) {
          throw new Error(clip(asText(cause), maxResultChars), { cause });
        }
      },
    }));
  }

  memory(name: string): Strategy | undefined {
    return this.memories.get(name)?.();
  }
}

/** Plain JavaScript may return or throw anything. */
function asText(value: unknown): string {
  return typeof value !== 'object' || value instanceof Error
    ? getErrorMessage(value)
    : JSON.stringify(value);
}

function register<T>(all: Map<string, T>, isReserved: boolean, name: string, item: T) {
  if (isReserved || all.has(name)) throw new Error(`The name "${name}" is taken.`);
  all.set(name, item);
  return { dispose: () => void (all.get(name) === item && all.delete(name)) };
}
