import type { Workspace } from '../../changes/change';
import { Denied, onlyReads, type Tool, type ToolContext } from '../../kernel/tool';
import type { Policy } from '../../policy/policy';
import { listNamedPaths, observeTool } from '../../tools/edit/observe-tool';
import { wrapTool } from '../../tools/wrap-tool';

/** The user may switch to Ask in the middle of a run, even while a call waits for approval. */
export function withReadOnly(tool: Tool, readOnly: () => boolean): Tool {
  return wrapTool(tool, (calls, context, next) => {
    // Decided once, since what a command defaults to depends on the mode in which it began.
    const reads = calls.every(({ input }) => onlyReads(tool, input));
    const check = (): void => {
      if (reads || !readOnly()) return;
      throw new Denied('You can only read here. Describe the change instead of making it.');
    };
    check();
    return next(calls, { ...context, untimed: (wait) => context.untimed(wait).finally(check) });
  });
}

/** For a tool from outside. It asks first, and what it does to the files can be undone. */
export function withConsent(
  tool: Tool,
  policy: Policy,
  openWorkspace: (call: ToolContext) => Workspace,
): Tool {
  if (tool.readOnly === true) return tool;
  const { name } = tool;
  return {
    ...tool,
    // Each call is asked about and observed by itself.
    runMany: undefined,
    async run(input, call) {
      const workspace = openWorkspace(call);
      const cautions = await call.untimed(
        workspace.describeCoverage(listNamedPaths(workspace, input)),
      );
      const shown = JSON.stringify(input, null, 2);
      const approval = await policy.authorize({ kind: 'tool', name, input: shown, cautions }, call);
      if (!approval.wasAsked) for (const caution of cautions) call.output(`${caution}\n`);
      // The editor says why settings cannot be written, and this call is allowed all the same.
      await approval.remember().catch(() => undefined);
      return observeTool(workspace, input, () => tool.run(input, call));
    },
  };
}
