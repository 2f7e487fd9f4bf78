import type { Journals } from '../changes/journals';
import type { FileAccess } from '../files/types';
import type { Tool } from '../kernel/tool';
import type { Strategy } from '../memory/compaction/strategy';
import type { Notes } from '../memory/notes';
import type { Guards, ListSetting } from '../policy/decide';
import type { Connection } from '../providers/connection';
import type { Shell } from '../tools/shell/shell';

export interface Settings extends Omit<Guards, 'isReadOnly'> {
  systemPrompt: string;
  maxSteps: number;
  spendingCap: number;
  /** Unset means all. */
  tools?: string[];
  strategy: string;
  otel: { endpoint: string; content: boolean };
}

/** All that a conversation needs from its project. */
export interface Services {
  /** As they are now. */
  settings(): Settings;
  /** Saves an "always allow" answer in the user's settings. */
  allow(setting: ListSetting, items: string[]): Promise<void>;
  trusted(): boolean;
  activeProfile(): string | undefined;
  /** Without a name, to the active profile. */
  connect(profile?: string): Promise<Connection>;
  files(): FileAccess;
  /** Whether the user has had a command running in a terminal since that time. */
  wasTerminalBusy?: (since: number) => boolean;
  journals: Journals;
  shell: Shell;
  notes: Notes;
  recall(query: string, maxChars: number, signal: AbortSignal): Promise<string>;
  /** From MCP servers and other extensions. None is started for a run that may only read. */
  outsideTools(readOnly: boolean, maxResultChars: number, signal: AbortSignal): Promise<Tool[]>;
  /** For the collector, with their secrets filled in. */
  traceHeaders?: () => Promise<Record<string, string>>;
  /** One that another extension registered. */
  strategy(name: string): Strategy | undefined;
}
