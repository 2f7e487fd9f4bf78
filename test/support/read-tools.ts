import type { FileToolContext } from '../../src/tools/context';
import type { ToolDefinition } from '../../src/tools/define-tool';
import { scratchWorkspace, type Scratch } from './fake-editor';

/** Call inside `describe`. Gives a maker of workspaces, which are removed after each test. */
export function workspacesFor(tool?: (context: FileToolContext) => ToolDefinition) {
  const made: Scratch[] = [];
  afterEach(() => made.splice(0).forEach((scratch) => scratch.remove()));
  return (...settings: Parameters<typeof scratchWorkspace>) => {
    const scratch = scratchWorkspace(...settings);
    made.push(scratch);
    const run = async (input: object) =>
      (await tool!(scratch.context).run(input, scratch.call())).text;
    return { ...scratch, run };
  };
}
