import type { ObservedChanges } from '../../changes/change';
import type { Dialect } from './interpreter';

/** What a command in the sandbox may do to the workspace. */
export type SandboxAccess = 'read' | 'write';

/** `loupe.sandbox`: the most that a sandboxed command may do without asking. */
export type SandboxSetting = SandboxAccess | 'off';

/** How a command ended. */
export interface CommandResult {
  command: string;
  /** Absent if it was killed, or still runs. For a pipeline, that of the stage that failed. */
  exitCode?: number;
  /** A part that failed although the shell went on, such as a stage of a pipeline. */
  failedPart?: { text: string; exitCode: number };
  /** Its exit code is that of a search without a match, which is no failure. */
  foundNothing?: true;
  timedOut?: true;
  /** It ran tests, a build or a linter to their end. */
  verifies?: true;
}

export interface CommandDetails extends CommandResult {
  kind: 'command';
  durationMs: number;
  /** Absent if it ran outside the sandbox. */
  sandbox?: SandboxAccess;
  /** The id under which it went on running after the call. */
  job?: string;
  /** Files whose unsaved changes it did not see. */
  unsaved?: string[];
  /** Where its output ends in the result's text. What follows is for the model. */
  outputChars?: number;
  /** What the user should know besides, a sentence each. */
  notes?: string[];
  /** Absent if it could change nothing. */
  changes?: ObservedChanges;
  /** In logs from before Undo covered commands, these three stand for `changes`. */
  changed?: string[];
  changedMore?: number;
  changedUnknown?: true;
}

export interface CommandQuestion {
  kind: 'command';
  command: string;
  folder: string;
  /** Absent if it would run outside the sandbox. */
  sandbox?: SandboxAccess;
  background?: true;
  /** Why it asks, and what Undo will not cover, a sentence each. */
  reasons: string[];
  warning?: string;
  /** The prefixes that "always" would add to the user's rules. Empty if it is not offered. */
  rules: string[];
  /** "Always" allows sandboxed commands in this conversation, and adds no rule. */
  offersSandbox?: true;
}

/** Files with unsaved changes that a command would not see. Allow saves them; Deny runs without. */
export interface SaveQuestion {
  kind: 'save';
  paths: string[];
}

export type Proposal = Pick<CommandQuestion, 'command' | 'folder' | 'sandbox' | 'background'>;

export interface CommandRequest extends Proposal {
  kind: 'command';
  dialect: Dialect;
  /** What Undo would not cover, a sentence each. */
  cautions: string[];
}

export interface JobStatus {
  id: string;
  /** The id of the conversation that started it. */
  conversation: string;
  command: string;
  startedAt: number;
  /** Its last lines. */
  output?: string;
  /** The local web address that it printed. */
  address?: string;
}

/** The end of a command that outlived its call. */
export interface JobEnd extends CommandResult {
  job: string;
  durationMs: number;
  /** The job was what the command left running. `exitCode` is the command's, and the job's unknown. */
  wasLeftOver?: true;
  /** It could not be stopped, and is no longer watched. */
  wasAbandoned?: true;
}

/** A command that ran after a run's last change. */
export interface Check extends CommandResult, Pick<CommandDetails, 'job' | 'unsaved'> {
  /** It changed files itself, so it may not have seen them as they are. */
  changedFiles?: true;
}

export interface Checks {
  /** The run changed files. */
  afterChange: boolean;
  commands: Check[];
}
