import type { EditDetails, EditQuestion } from '../changes/change';
import type { AnswerDetails, UserQuestion } from './ask-user';
import type { SearchDetails } from './read/details';
import type { NoteDetails } from './remember';
import type { CommandDetails, CommandQuestion, SaveQuestion } from './shell/details';
import type { TasksDetails } from './update-tasks';
import type { FetchQuestion } from './web/question';

/** Why a call was denied: the user's words, or the rule that forbids it. */
export interface DenialDetails {
  kind: 'denial';
  reason?: string;
  rule?: string;
}

/** What a result holds for its card in the panel. It is stored, so keep it small. */
export type ToolDetails =
  | EditDetails
  | CommandDetails
  | NoteDetails
  | TasksDetails
  | AnswerDetails
  | SearchDetails
  | DenialDetails;

/** A call of an MCP tool or of another extension's. "Always" adds it to `loupe.allowedTools`. */
export interface ToolQuestion {
  kind: 'tool';
  name: string;
  input: string;
  /** What Undo would not cover, a sentence each. */
  cautions?: string[];
}

/** A decision that only the user can make. All text is shown as plain text. */
export type Question =
  EditQuestion | CommandQuestion | SaveQuestion | ToolQuestion | UserQuestion | FetchQuestion;

export type ToolIcon =
  | 'file'
  | 'folder'
  | 'search'
  | 'symbol'
  | 'edit'
  | 'terminal'
  | 'agent'
  | 'book'
  | 'note'
  | 'globe'
  | 'move'
  | 'trash'
  | 'question'
  | 'checklist'
  | 'tools';

/** A call's line in the panel. */
export interface CallTitle {
  icon: ToolIcon;
  label: string;
  subject: string;
  /** So its end matters more than its start. */
  subjectIsPath?: boolean;
  /** It is an MCP server's tool, or another extension's. */
  isOutside?: boolean;
  looksAt?: 'file' | 'folder' | 'search' | 'code' | 'page';
}
