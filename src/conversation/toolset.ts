import { withNestedInstructions } from '../agents/nested-instructions';
import type { Tool } from '../kernel/tool';
import { analyzeCodeTool } from '../tools/analyze-code';
import { editFileTool } from '../tools/edit-file';
import { listDirectoryTool } from '../tools/list-directory';
import { readFileTool } from '../tools/read-file';
import { recallTool } from '../tools/recall';
import { rememberTool } from '../tools/remember';
import { searchTool } from '../tools/search';
import { runCommandTool } from '../tools/shell/run-command';
import type { ToolKit } from '../tools/tool-kit';
import { writeFileTool } from '../tools/write-file';
import type { Files } from '../workspace/file-writer';
import type { Services } from './services';

/** An agent that has only these is read-only, which also keeps `analyze_code` from renaming. */
export const READING_TOOLS = ['read_file', 'list_directory', 'search', 'analyze_code', 'recall'];

const MAX_RECALL_CHARS = 5_000;

/** About a seventh of the window, so that a few results fit side by side. */
export function maxResultChars(contextWindow: number): number {
  return Math.min(Math.max(Math.floor(contextWindow / 2), 4_000), 40_000);
}

/** All built-in tools but `delegate`. Without `told`, no nested instructions are read. */
export function builtInTools(
  services: Services,
  files: Files,
  kit: ToolKit,
  told?: Map<string, string>,
): Tool[] {
  const { maxResultChars } = kit;
  const fileTools = [
    readFileTool,
    listDirectoryTool,
    searchTool,
    analyzeCodeTool,
    editFileTool,
    writeFileTool,
  ].map((make) => make(kit));
  return [
    ...fileTools.map((tool) => (told ? withNestedInstructions(tool, files.reader, told) : tool)),
    runCommandTool({
      ...files,
      maxResultChars,
      shell: services.shell,
      ask: services.ask,
      rules: () => services.settings().commands,
      allowAlways: (prefixes) => services.allow('commands.allow', prefixes),
    }),
    recallTool((query, signal) =>
      services.recall(query, Math.min(maxResultChars, MAX_RECALL_CHARS), signal),
    ),
    rememberTool((note) => services.notes.add(note, files.editor.unsavedFiles())),
  ];
}
