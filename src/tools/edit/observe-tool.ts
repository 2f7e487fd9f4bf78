import { resolve } from 'node:path';
import type { EditDetails, Workspace } from '../../changes/change';
import type { Reader } from '../../files/types';
import type { ToolOutput } from '../../kernel/tool';

const MAX_PATH_CHARS = 500;

/** Runs a tool of an MCP server or another extension, and records what it does to the files. */
export async function observeTool(
  workspace: Workspace,
  input: unknown,
  run: () => Promise<ToolOutput>,
): Promise<ToolOutput> {
  const { value, changes } = await workspace.observe(run, listNamedPaths(workspace, input));
  const { files, more } = changes;
  if (files.length === 0) return value;
  const paths = files.map(({ path }) => path).join(', ') + (more ? ` and ${more} more` : '');
  const details: EditDetails = { kind: 'edit', files, output: value.text.slice(0, 2_000) };
  return { details, ...value, text: `${value.text}\nFiles changed: ${paths}` };
}

/** The absolute paths that the strings in a call's input may mean. */
export function listNamedPaths(reader: Pick<Reader, 'roots'>, input: unknown): string[] {
  if (typeof input === 'object' && input !== null)
    return Object.values(input).flatMap((value) => listNamedPaths(reader, value));
  const mayBePath =
    typeof input === 'string' && input.length < MAX_PATH_CHARS && !/[\0\n]/.test(input);
  return mayBePath ? reader.roots.map(({ path }) => resolve(path, input)) : [];
}
