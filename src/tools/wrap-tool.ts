import type { ParsedCall, RunMany, Tool, ToolContext } from '../kernel/tool';

type Wrapper = (calls: ParsedCall[], context: ToolContext, next: RunMany) => ReturnType<RunMany>;

/** Puts `wrapper` around both `run` and `runMany`, so that no call can go around it. */
export function wrapTool(tool: Tool, wrapper: Wrapper): Tool {
  const next: RunMany =
    tool.runMany ?? (async ([call], context) => [await tool.run(call?.input, context)]);
  const runMany: RunMany = (calls, context) => wrapper(calls, context, next);
  return { ...tool, run: asBatchOfOne(tool.name, runMany), runMany: tool.runMany && runMany };
}

export function asBatchOfOne(name: string, runMany: RunMany): Tool['run'] {
  return async (input, context) => {
    const [result] = await runMany([{ id: context.callId, name, input }], context);
    if (result instanceof Error) throw result;
    return result!;
  };
}
