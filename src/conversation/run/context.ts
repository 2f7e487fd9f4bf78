import type { Agent } from '../../agents/agent';
import type { Customizations } from '../../agents/customizations';
import { ReadTracker } from '../../files/read-tracker';
import type { FileAccess } from '../../files/types';
import type { RunEvent } from '../../kernel/events';
import type { Message } from '../../kernel/message';
import type { Tool } from '../../kernel/tool';
import type { Grants } from '../../policy/decide';
import type { Connection } from '../../providers/connection';
import type { JobEnd } from '../../tools/shell/details';
import { findTool } from '../../tools/table';
import type { Context } from '../log/context';
import type { Log } from '../log/log';
import type { Questions } from '../questions';
import type { Services, Settings } from '../services';
import type { ConversationState } from '../state';
import type { Trace } from '../tracing/tracing';

/** The conversation, as a run sees it. */
export interface RunOwner {
  readonly services: Services;
  readonly log: Log;
  readonly state: ConversationState;
  readonly grants: Grants;
  readonly questions: Questions;
  /** Another extension started the run, so nobody may be looking. */
  readonly isUnattended: boolean;
  /** The requests whose model has gone silent. To abort one sends it again. */
  readonly silentRequests: Set<AbortController>;
  deliverQueue(which?: (message: Message) => boolean): void;
  /** It may come long after the run, and never throws. */
  reportJob(end: JobEnd, output: string, news?: string): void;
  showLive(event: RunEvent, thread?: string): void;
  whileCompacting<T>(work: Promise<T>): Promise<T>;
}

/** What the main agent and its subagents share in one run. */
export interface RunContext {
  id: string;
  conversation: RunOwner;
  settings: Settings;
  files: FileAccess;
  customizations: Customizations;
  notes: string[];
  outsideTools: Tool[];
  /** What the user sends now is meant for this run's model and agent. */
  takesMessages(): boolean;
}

/** One agent at work in a run. */
export interface Worker {
  agent: Agent;
  thread: Thread;
  connection: Connection;
  signal: AbortSignal;
  /** The tools that this agent and every one above it may use. Unset means all. */
  allowed?: string[];
  readOnly: () => boolean;
  trace?: Trace;
}

/** One agent's line of work in a log: the main one, or a subagent's. */
export class Thread {
  readonly readings = new ReadTracker();
  /** The nested instruction files that the agent has been given, by path. */
  readonly told = new Map<string, string>();

  constructor(
    readonly context: Context,
    readonly id?: string,
    readonly depth = 0,
  ) {}

  /** After a compaction the agent may no longer have what it was shown. */
  forget(): void {
    this.readings.clear();
    this.told.clear();
  }
}

/** An agent's rights can only be narrower than those `above` it. */
export function createWorker(run: RunContext, above: Omit<Worker, 'agent'>, agent: Agent): Worker {
  const isReading = (name: string) =>
    findTool(name)?.access === 'read' ||
    run.outsideTools.some((tool) => tool.name === name && tool.readOnly === true);
  const onlyReads = agent.tools?.every(isReading) ?? false;
  const allowed = agent.tools?.filter((name) => above.allowed?.includes(name) ?? true);
  return {
    ...above,
    agent,
    allowed: allowed ?? above.allowed,
    readOnly: () => onlyReads || above.readOnly(),
  };
}
