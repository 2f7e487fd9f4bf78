import * as l10n from '@vscode/l10n';
import { findTool, type ToolName } from '../tools/table';

/** A definition can only narrow what the conversation allows. */
export interface Agent {
  name: string;
  description: string;
  prompt: string;
  /** Unset means every tool. */
  tools?: string[];
  /** The name of one of the user's profiles. */
  profile?: string;
}

/** The choice that has the model pick an agent for each task. */
export const AUTO = 'auto';

export const DEFAULT_AGENT: Agent = {
  name: 'loupe',
  description: 'Changes code, runs commands, and does all that no other agent fits.',
  prompt: '',
};

const READ_TOOLS: ToolName[] = ['read_file', 'list_directory', 'search'];

export const CODE_ANALYZER: Agent = {
  name: 'code_analyzer',
  description: 'Explains structure, data flow and risks.',
  prompt:
    'You analyse code. Follow definitions and references instead of guessing. Report structure, data flow and risks, and say what you did not read.',
  tools: [...READ_TOOLS, 'analyze_code'] satisfies ToolName[],
};

export const BUILT_IN_AGENTS: Agent[] = [
  {
    name: 'file_reader',
    description: 'Finds and quotes facts in files.',
    prompt: 'You find facts in files. Quote the lines that answer the task, and add nothing else.',
    tools: READ_TOOLS,
  },
  CODE_ANALYZER,
  {
    name: 'doc_writer',
    description: 'Writes documentation.',
    prompt:
      'You write documentation and comments. Check every claim against the code, match the style of the project, and change no behaviour.',
    tools: [...READ_TOOLS, 'analyze_code', 'edit_file', 'write_file'] satisfies ToolName[],
  },
];

/** The model reads the built-in descriptions in English; people read them in their language. */
export function localizeDescription({ name, description }: Agent): string {
  const translated = new Map([
    ['file_reader', l10n.t('Finds and quotes facts in files.')],
    ['code_analyzer', l10n.t('Explains structure, data flow and risks.')],
    ['doc_writer', l10n.t('Writes documentation.')],
  ]);
  return translated.get(name) ?? description;
}

/** Without an agent, the default one is meant. */
export function hasEditTool(agent: Agent | undefined): boolean {
  return agent?.tools?.some((name) => findTool(name)?.access === 'edit') ?? true;
}
