import { Denied, type ToolContext } from '../kernel/tool';

export interface FileDiff {
  /** As shown to the user. */
  path: string;
  /** Unified hunks (`@@`, ` `, `-` and `+` lines) without a file header. */
  diff: string;
  added: number;
  removed: number;
  created?: true;
}

/** A decision that only the user can make. All text is shown as plain text. */
export type Question =
  | {
      kind: 'edit';
      files: FileDiff[];
      rename?: { from: string; to: string };
      /** Why it asks whatever the settings say. With one, "always" is not offered. */
      warning?: string;
    }
  | {
      kind: 'command';
      command: string;
      folder: string;
      /** The parts that no rule covers, a sentence each. */
      reasons: string[];
      warning?: string;
      /** The prefixes that "always" would add to the user's rules. Empty if it is not offered. */
      rules: string[];
    }
  /** Files with unsaved changes that a command would not see. Allow saves them; Deny runs without. */
  | { kind: 'save'; paths: string[] }
  /** A call of an MCP tool or of another extension's. "Always" adds it to `loupe.allowedTools`. */
  | { kind: 'tool'; name: string; input: string };

export type Answer = { allow: true; always?: boolean } | { allow: false; reason?: string };

export function denial(what: 'edit' | 'command' | 'call', reason?: string): Denied {
  const next = reason ? `Their reason: ${reason}` : 'Do not try it another way.';
  return new Denied(`The user denied this ${what}. ${next}`);
}

/** The whole texts of an edit, for the diff editor. They stay in the host. */
export interface Preview {
  path: string;
  before: string;
  after: string;
}

/** Stops the call's clock while it waits, and rejects if the call is aborted. */
export type Ask = (question: Question, call: ToolContext, previews?: Preview[]) => Promise<Answer>;
