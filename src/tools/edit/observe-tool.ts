import { resolve } from 'node:path';
import type { EditDetails, ObservedChanges, Workspace } from '../../changes/change';
import type { FileDiff } from '../../changes/file-diff';
import { clip } from '../../common/clip';
import type { Reader } from '../../files/types';
import type { ToolOutput } from '../../kernel/tool';

const MAX_PATH_CHARS = 500;
const MAX_LIST_CHARS = 200;

/** Runs a tool of an MCP server or another extension, and records what it does to the files. */
export async function observeTool(
  workspace: Workspace,
  input: unknown,
  run: () => Promise<ToolOutput>,
): Promise<ToolOutput> {
  const { value, changes } = await workspace.observe(run, listNamedPaths(workspace, input));
  const { files } = changes;
  if (files.length === 0) return value;
  const details: EditDetails = { kind: 'edit', files, output: value.text.slice(0, 2_000) };
  return { details, ...value, text: [value.text, ...describeObserved(changes)].join('\n') };
}

/** For the model, which must not take someone else's change for its own. */
export function describeObserved({ files, uncovered, more }: ObservedChanges): string[] {
  const isCertain = files.every(({ doubt }) => !doubt);
  const list = (label: string, some: FileDiff[], hasRest: boolean) => {
    const paths = [...some.map(({ path }) => path), ...(hasRest ? uncovered : [])];
    const rest = hasRest && more ? ` and ${more} more` : '';
    return paths.length > 0 ? [`${label}: ${clip(paths.join(', '), MAX_LIST_CHARS)}${rest}`] : [];
  };
  return [
    ...list(
      'Files changed',
      files.filter(({ doubt }) => !doubt),
      isCertain,
    ),
    ...list(
      'Changed meanwhile, perhaps by someone else',
      files.filter(({ doubt }) => doubt),
      !isCertain,
    ),
  ];
}

/** The absolute paths that the strings in a call's input may mean. */
export function listNamedPaths(reader: Pick<Reader, 'roots'>, input: unknown): string[] {
  if (typeof input === 'object' && input !== null)
    return Object.values(input).flatMap((value) => listNamedPaths(reader, value));
  const mayBePath =
    typeof input === 'string' && input.length < MAX_PATH_CHARS && !/[\0\n]/.test(input);
  return mayBePath ? reader.roots.map(({ path }) => resolve(path, input)) : [];
}
