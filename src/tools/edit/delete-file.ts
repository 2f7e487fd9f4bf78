import * as z from 'zod/mini';
import type { Workspace } from '../../changes/change';
import type { Place } from '../../files/paths';
import type { FileToolContext } from '../context';
import { defineBatchTool, defineInput, type ToolDefinition } from '../define-tool';
import { createOutput } from './apply-changes';
import { ErrorCheck } from './error-check';

const MAX_SOUGHT_FILES = 500;

export function deleteFileTool(context: FileToolContext): ToolDefinition {
  const { schema, parse } = defineInput({
    input: { path: z.string() },
    example: { path: 'src/old.ts' },
  });
  return defineBatchTool({
    name: 'delete_file',
    batch: 'delete',
    description: 'Delete a file or folder.',
    schema,
    parse: ({ input }) => parse(input).path,
    run: (paths, call) => deleteAll(context, context.workspace(call), paths),
  });
}

async function deleteAll(context: FileToolContext, workspace: Workspace, paths: string[]) {
  const files = await Promise.all(paths.map((each) => listFiles(workspace, each)));
  const errors = await ErrorCheck.start(workspace, files.flat());
  const results = await workspace.remove(paths);
  const last = results.findLastIndex((result) => !(result instanceof Error));
  const spared = files.filter((_, at) => results[at] instanceof Error).flat();
  const mayBreak = last >= 0 && spared.length + (errors.users?.length ?? 0) > 0;
  const check = mayBreak ? await errors.finish({ spared }) : undefined;
  return results.map((result, at) => {
    if (result instanceof Error) return result;
    const text = `Deleted ${result.path}.`;
    return createOutput(context, text, [result], at === last ? check : undefined);
  });
}

/** The file at a path, or the first of those below it. None if it cannot be told. */
export async function listFiles(workspace: Workspace, path: string): Promise<Place[]> {
  const files: Place[] = [];
  try {
    const place = await workspace.resolve(path);
    if (!(await workspace.stat(place))?.isFolder) return [place];
    for await (const file of workspace.files(place, workspace.signal)) {
      if (files.push(file) === MAX_SOUGHT_FILES) break;
    }
  } catch {
    // The move or the deletion itself names the cause.
  }
  return files;
}
