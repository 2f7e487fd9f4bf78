import { posix } from 'node:path';
import type { Reader } from '../files/types';
import type { Tool } from '../kernel/tool';
import { wrapTool } from '../tools/wrap-tool';
import { readInstructions } from './load-customizations';
import { quoteInstructions } from './prompt';

/** Adds each `AGENTS.md` above a call's path to its result, unless `told` has it as it is. */
export function withNestedInstructions(
  tool: Tool,
  reader: Reader,
  told: Map<string, string>,
): Tool {
  const quoteUntold = async (input: unknown): Promise<string> => {
    const { path } = input as { path?: unknown };
    const place = typeof path === 'string' && (await reader.resolve(path).catch(() => undefined));
    if (!place) return '';
    const folders = place.shown.split('/');
    if (!(await reader.stat(place))?.isFolder) folders.pop();
    let text = '';
    for (let depth = 1; depth <= folders.length; depth++) {
      const file = posix.join(...folders.slice(0, depth), 'AGENTS.md');
      const found = await readInstructions(reader, file).catch(() => undefined);
      if (!found || told.get(file) === found) continue;
      told.set(file, found);
      text += `\n\n${quoteInstructions(file, found)}`;
    }
    return text;
  };
  return wrapTool(tool, async (calls, context, next) => {
    const results = await next(calls, context);
    for (const [at, result] of results.entries()) {
      if (result instanceof Error) continue;
      results[at] = { ...result, text: result.text + (await quoteUntold(calls[at]?.input)) };
    }
    return results;
  });
}
