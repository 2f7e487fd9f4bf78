import type { FileToolContext } from '../context';
import { defineBatchTool, type ToolDefinition } from '../define-tool';
import { runEdits } from './batch';
import { defineEditFile } from './edit-file';
import { defineWriteFile } from './write-file';

const EDITS = { edit_file: defineEditFile, write_file: defineWriteFile };
type Name = keyof typeof EDITS;

export function editFileTool(context: FileToolContext): ToolDefinition {
  return createEditTool(context, 'edit_file');
}

export function writeFileTool(context: FileToolContext): ToolDefinition {
  return createEditTool(context, 'write_file');
}

/** The two tools share a batch, so either may be given the other's calls. */
function createEditTool(context: FileToolContext, name: Name): ToolDefinition {
  const { description, schema } = EDITS[name](context);
  return defineBatchTool({
    name,
    batch: 'edit',
    description,
    schema,
    parse: (call) => EDITS[call.name as Name](context).parse(call.input),
    run: (planners, call) => runEdits(context, context.workspace(call), planners),
  });
}
