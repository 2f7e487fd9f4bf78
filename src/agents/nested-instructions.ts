import { posix } from 'node:path';
import type { Reader } from '../files/types';
import type { Tool } from '../kernel/tool';
import { readInstructions } from './load-customizations';
import { quoteInstructions } from './prompt';

/** Adds each `AGENTS.md` above a call's path to its result, unless `told` has it as it is. */
export function withNestedInstructions(
  tool: Tool,
  reader: Reader,
  told: Map<string, string>,
): Tool {
  return {
    ...tool,
    async run(input, call) {
      const output = await tool.run(input, call);
      const { path } = input as { path?: unknown };
      const place = typeof path === 'string' && (await reader.resolve(path).catch(() => undefined));
      if (!place) return output;
      const folders = place.shown.split('/');
      if (!(await reader.stat(place))?.isFolder) folders.pop();
      let { text } = output;
      for (let depth = 1; depth <= folders.length; depth++) {
        const file = posix.join(...folders.slice(0, depth), 'AGENTS.md');
        const found = await readInstructions(reader, file).catch(() => undefined);
        if (!found || told.get(file) === found) continue;
        told.set(file, found);
        text += `\n\n${quoteInstructions(file, found)}`;
      }
      return { ...output, text };
    },
  };
}
