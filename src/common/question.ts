import type { ToolContext } from '../kernel/tool';

export type Answer =
  /** `except` lists the files of an edit that are denied, and `reason` says why. */
  | { allow: true; always?: boolean; except?: string[]; reason?: string }
  | { allow: false; reason?: string };

/** The whole texts of an edit, for the diff editor. They stay in the host. */
export interface Preview {
  path: string;
  before: string;
  after: string;
}

/** Puts a decision to the user. It stops the call's clock, and rejects if the call is aborted. */
export type Ask<Question> = (
  question: Question,
  call: ToolContext,
  previews?: Preview[],
) => Promise<Answer>;
