import type { Block, Message, Usage } from '../../kernel/message';
import type { ToolSpec } from '../../kernel/provider';
import type { Outcome } from '../../kernel/scheduler';
import type { FolderMap } from '../../map/folder-map';
import type { Compaction } from '../../memory/compaction/strategy';
import type { Profile } from '../../providers/profile';
import type { Fix, Lesson } from '../../providers/transport/errors';
import type { Checks, JobEnd } from '../../tools/shell/details';

export const LOG_FORMAT = 1;

export type Mode = 'agent' | 'plan' | 'ask';

export interface Queued {
  id: string;
  message: Message;
}

/** What a run did to the files, computed from the log and never written by the model. */
export interface Effects {
  edited: string[];
  changedByCommands: string[];
  /** Commands may have changed files that are not listed. */
  unlisted?: true;
  /** In place of `checks`, in runs that were stored before those. */
  lastCommand?: { command: string; exitCode?: number; editedSince: boolean };
}

/** The fixed start of every later request. A second one is a boundary. */
export interface Setup {
  system: string;
  tools: ToolSpec[];
  /** The part of `system` that says who the agent is. A change of it is a boundary. */
  role: string;
  /** The part of `system` that the user and the project wrote. A change of it is appended as news. */
  instructions: string;
}

/** Follows what a fork copied from its original. */
export interface Forked {
  /** The runs that it did not copy, whose changes may still be in the files. */
  leftOut: string[];
  /** Go Back to Here made it. `run` is one of those that it undid. */
  wentBack?: { run?: string };
}

export interface Title {
  title: string;
  /** It begins with "Fork:", in the language of the time. */
  hasForkMark?: true;
}

export type EntryBody =
  | { type: 'header'; format: number; forkOf?: string }
  | ({ type: 'title' } & Title)
  /** The user's choices in the panel. `agent` is unset for the default one, or `auto`, or a name. */
  | { type: 'choices'; mode: Mode; agent?: string }
  | ({ type: 'setup' } & Setup)
  /** `routed` says that Auto chose the agent. */
  | { type: 'run'; id: string; profile?: Profile; agent?: string; routed?: true }
  /** `ms` is how long the model or the tool took. `queued` is the id it had in the queue. */
  | { type: 'message'; message: Message; ms?: number; queued?: string }
  | ({ type: 'compaction' } & Compaction)
  /** A model call outside the transcript: a summary or a routing decision. */
  | { type: 'usage'; usage: Usage }
  | { type: 'queue'; items: Queued[] }
  /** `parts` are the groups of paths that separate analysers take, if the folder is large. */
  | {
      type: 'map';
      map: FolderMap;
      parts?: string[][];
      /** Each analyser's part of the map. */
      partMaps?: string[];
    }
  /** Starts a subagent, whose entries carry `id` as their `thread`. Without a call it stands alone. */
  | {
      type: 'delegation';
      id: string;
      agent: string;
      task: string;
      callId?: string;
      profile?: Profile;
    }
  /** What "Implement" would start on: the answer of a run in Plan mode, or the user's edit of it. */
  | { type: 'plan'; text: string }
  | ({ type: 'forked' } & Forked)
  /** Ends a fork that was made to edit a message. It is deleted unless something is sent in it. */
  | { type: 'provisional' }
  /** A background job has ended, perhaps long after its run. */
  | { type: 'job'; end: JobEnd; output: string }
  /** What a failed request showed of the model in the profile of that name. */
  | ({ type: 'learned'; profile: string } & Lesson)
  /** For the user only. */
  | { type: 'notice'; text: string }
  | {
      type: 'end';
      /** `interrupted` is written on opening a log whose last run never ended. */
      outcome: Outcome | 'interrupted';
      message?: string;
      fix?: Fix;
      /** The name of the profile that `fix` is for, if the agent has its own. */
      fixFor?: string;
      /** The whole run's, subagents included. `cost` is absent if any part's price is unknown. */
      usage?: Usage;
      effects?: Effects;
      checks?: Checks;
    };

/** One line of a conversation's log. `at` is in milliseconds since 1970. */
export type Entry = EntryBody & { at: number; thread?: string };

export function getBlocks(entry: Entry | undefined): Block[] {
  return entry?.type === 'message' ? entry.message.blocks : [];
}

export function listRunIds(entries: readonly Entry[]): string[] {
  return entries.flatMap((entry) => (entry.type === 'run' && !entry.thread ? entry.id : []));
}
