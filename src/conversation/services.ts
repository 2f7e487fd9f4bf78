import type { Provider } from '../kernel/provider';
import type { Tool } from '../kernel/tool';
import type { Notes } from '../memory/notes';
import type { Strategy } from '../memory/strategy';
import type { Profile } from '../providers/profile';
import type { Shell } from '../tools/shell/shell';
import type { Files } from '../workspace/file-writer';
import type { Ask } from '../workspace/question';

export interface Settings {
  systemPrompt: string;
  maxSteps: number;
  spendingCap: number;
  /** Unset means all. */
  tools?: string[];
  edits: 'ask' | 'auto';
  commands: { allow: string[]; deny: string[] };
  allowedTools: string[];
  strategy: string;
  otel: { endpoint: string; content: boolean };
}

export interface Connection {
  profile: Profile;
  provider: Provider;
  contextWindow: number;
}

/** All that a conversation needs from the window around it. */
export interface Services {
  /** As they are now. */
  settings(): Settings;
  /** Saves an "always allow" answer in the user's settings. */
  allow(setting: 'commands.allow' | 'allowedTools', items: string[]): Promise<void>;
  trusted(): boolean;
  activeProfile(): string | undefined;
  /** Without a name, to the active profile. */
  connect(profile?: string): Promise<Connection>;
  files(): Promise<Files>;
  ask: Ask;
  shell: Shell;
  notes: Notes;
  recall(query: string, maxChars: number, signal: AbortSignal): Promise<string>;
  /** From MCP servers and other extensions. None is started for a run that may only read. */
  outsideTools(readOnly: boolean, maxResultChars: number, signal: AbortSignal): Promise<Tool[]>;
  /** One that another extension registered. */
  strategy(name: string): Strategy | undefined;
}
