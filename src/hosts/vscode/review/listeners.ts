import type { Origin } from '../../../changes/journal/entries';

/** A conversation, as review and undo need it. */
export interface Listener {
  /** Appended for the model. */
  tell(news: string, label?: string): void;
  /** Shown in the transcript. */
  notice(text: string): void;
  running: boolean;
  /** Another window is running it, and so is the only one that may write its log. */
  elsewhere: boolean;
}

export interface Conversations {
  /** The ids of the shown conversation's runs. */
  listShownRuns(): string[];
  /** The shown conversation if it has the run, as a fork does. Else the run's own, unless deleted. */
  find(origin: Origin): Listener | undefined;
  /** Brings the panel into view, where a question waits. */
  reveal(): void;
}
