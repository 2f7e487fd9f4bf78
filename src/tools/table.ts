import * as l10n from '@vscode/l10n';
import { clip } from '../common/clip';
import { isRecord, tryParse } from '../common/json';
import type { ToolCall } from '../kernel/message';
import type { Tool } from '../kernel/tool';
import { askUserTool, NO_ANSWER, type AskUser } from './ask-user';
import { analyzeCodeTool } from './code/analyze-code';
import type { FileToolContext } from './context';
import type { ToolDefinition } from './define-tool';
import { delegateTool, type Delegate } from './delegate';
import type { CallTitle, ToolIcon } from './details';
import { deleteFileTool } from './edit/delete-file';
import { editFileTool, writeFileTool } from './edit/edit-tools';
import { moveFileTool } from './edit/move-file';
import { listDirectoryTool } from './read/list-directory';
import { readFileTool } from './read/read-file';
import { searchTool } from './read/search';
import { recallTool } from './recall';
import { rememberTool } from './remember';
import { runCommandTool, type RunCommandOptions } from './shell/run-command';
import { updateTasksTool } from './update-tasks';
import { fetchUrlTool, type WebOptions } from './web/fetch-url';

const MAX_SUBJECT_CHARS = 300;

/** All that the built-in tools are made from. Each takes only its own part. */
export interface ToolEnvironment extends FileToolContext, RunCommandOptions, WebOptions {
  policy: RunCommandOptions['policy'] & WebOptions['policy'];
  /** Empty for an agent that may not delegate. */
  delegates: Delegate[];
  isSubagent: boolean;
  /** Unset where nobody could answer. */
  askUser?: AskUser;
  recall: (query: string, signal: AbortSignal) => Promise<string>;
  remember: (note: string) => Promise<void>;
}

/** As the model wrote it, so any field may be missing or of any type. */
type Input = Record<string, unknown>;

interface Row {
  label: (input: Input) => string;
  icon: ToolIcon;
  /** What it may do. Only `read` is for read-only agents, unless the tool decides for each call. */
  access: 'read' | 'edit' | 'run' | 'delegate' | 'remember';
  subject: (input: Input) => string;
  subjectIsPath?: true;
  /** What a call looks at. The panel folds a stretch of such calls into one line. */
  looksAt?: (input: Input) => CallTitle['looksAt'];
  /** How much of the file at `path` a call and its result hold. Compaction keeps the latest. */
  holds?: 'file' | 'edit';
  /** The result of a call that a crash cut short, if its outcome is not in doubt. */
  interrupted?: string;
  /** Nothing, where the tool has no use. */
  create: (environment: ToolEnvironment) => ToolDefinition | undefined;
}

const TOOLS = {
  read_file: {
    label: () => l10n.t('Read'),
    icon: 'file',
    access: 'read',
    subject: ({ path, offset }) => join(':', path, Number(offset) > 1 && String(offset)),
    subjectIsPath: true,
    looksAt: () => 'file',
    holds: 'file',
    create: readFileTool,
  },
  list_directory: {
    label: () => l10n.t('List'),
    icon: 'folder',
    access: 'read',
    subject: ({ path }) => pickText(path) || '.',
    subjectIsPath: true,
    looksAt: () => 'folder',
    create: listDirectoryTool,
  },
  search: {
    label: () => l10n.t('Search'),
    icon: 'search',
    access: 'read',
    subject: ({ pattern, path }) => join(' · ', pattern, path),
    looksAt: () => 'search',
    create: searchTool,
  },
  analyze_code: {
    label: ({ action }) => nameAction(action),
    icon: 'symbol',
    access: 'read',
    subject: ({ action, symbol, new_name, path }) =>
      action === 'rename' ? join(' → ', symbol, new_name) : pickText(symbol, path),
    looksAt: ({ action }) => (action === 'rename' || action === 'map' ? undefined : 'code'),
    create: analyzeCodeTool,
  },
  edit_file: {
    label: () => l10n.t('Edit'),
    icon: 'edit',
    access: 'edit',
    subject: ({ path }) => pickText(path),
    subjectIsPath: true,
    holds: 'edit',
    create: editFileTool,
  },
  write_file: {
    label: () => l10n.t('Write'),
    icon: 'edit',
    access: 'edit',
    subject: ({ path }) => pickText(path),
    subjectIsPath: true,
    holds: 'file',
    create: writeFileTool,
  },
  move_file: {
    label: () => l10n.t('Move'),
    icon: 'move',
    access: 'edit',
    subject: ({ from, to }) => join(' → ', from, to),
    create: moveFileTool,
  },
  delete_file: {
    label: () => l10n.t('Delete'),
    icon: 'trash',
    access: 'edit',
    subject: ({ path }) => pickText(path),
    create: deleteFileTool,
  },
  run_command: {
    label: ({ command, job, stop }) =>
      command || !job ? l10n.t('Run') : stop ? l10n.t('End job') : l10n.t('Check job'),
    icon: 'terminal',
    access: 'run',
    subject: ({ command }) => pickText(command),
    create: runCommandTool,
  },
  fetch_url: {
    label: () => l10n.t('Fetch'),
    icon: 'globe',
    access: 'read',
    subject: ({ url }) => pickText(url),
    looksAt: () => 'page',
    create: fetchUrlTool,
  },
  recall: {
    label: () => l10n.t('Recall'),
    icon: 'book',
    access: 'read',
    subject: ({ query }) => pickText(query),
    looksAt: () => 'search',
    create: ({ recall }) => recallTool(recall),
  },
  remember: {
    label: () => l10n.t('Remember'),
    icon: 'note',
    access: 'remember',
    subject: ({ note }) => pickText(note),
    create: ({ remember }) => rememberTool(remember),
  },
  ask_user: {
    label: () => l10n.t('Question'),
    icon: 'question',
    access: 'read',
    subject: ({ question }) => pickText(question),
    interrupted: NO_ANSWER,
    create: ({ askUser }) => askUserTool(askUser),
  },
  update_tasks: {
    label: () => l10n.t('Update tasks'),
    icon: 'checklist',
    access: 'read',
    subject: () => '',
    create: ({ isSubagent }) => (isSubagent ? undefined : updateTasksTool()),
  },
  delegate: {
    label: () => l10n.t('Delegate'),
    icon: 'agent',
    access: 'delegate',
    subject: ({ task }) => pickText(task),
    create: ({ delegates }) => (delegates.length > 0 ? delegateTool(delegates) : undefined),
  },
} satisfies Record<string, Row>;

export type ToolName = keyof typeof TOOLS;

/** Undefined for a tool of an MCP server or of another extension. */
export function findTool(name: string): Row | undefined {
  return Object.hasOwn(TOOLS, name) ? TOOLS[name as ToolName] : undefined;
}

export function createBuiltInTools(environment: ToolEnvironment): Tool[] {
  return Object.entries<Row>(TOOLS).flatMap(([name, { create }]) => {
    const definition = create(environment);
    return definition ? toTool(name as ToolName, definition) : [];
  });
}

export function toTool(name: ToolName, definition: ToolDefinition): Tool {
  return { name, readOnly: TOOLS[name].access === 'read', ...definition };
}

export function describeCall({ name, input: json }: ToolCall): CallTitle {
  const parsed = tryParse(json);
  const input = isRecord(parsed) ? parsed : {};
  const row = findTool(name);
  const subject = row?.subject(input) ?? pickText(...Object.values(input));
  return {
    icon: row?.icon ?? 'tools',
    label: row?.label(input) ?? name.replace(/^mcp_([^_]+)_/, '$1: '),
    looksAt: row?.looksAt?.(input),
    subject: clip(subject, MAX_SUBJECT_CHARS),
    subjectIsPath: row?.subjectIsPath,
    isOutside: !row,
  };
}

function nameAction(action: unknown): string {
  const names = new Map<unknown, string>([
    ['outline', l10n.t('Outline')],
    ['definition', l10n.t('Find definition')],
    ['references', l10n.t('Find references')],
    ['dependents', l10n.t('Find dependents')],
    ['problems', l10n.t('Check problems')],
    ['map', l10n.t('Map')],
    ['rename', l10n.t('Rename')],
  ]);
  return names.get(action) ?? l10n.t('Analyze');
}

function pickText(...values: unknown[]): string {
  return values.find((value) => typeof value === 'string') ?? '';
}

function join(separator: string, ...values: unknown[]): string {
  return values.filter((value) => typeof value === 'string').join(separator);
}
