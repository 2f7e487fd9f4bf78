import type { Provider } from '../kernel/provider';
import type { Profile } from '../providers/profile';

/** What Loupe needs from the program that it runs in. There is one for a process. */
export interface Host {
  /** The folder for all that Loupe stores. */
  storage: string;
  settings: SettingsStore;
  secrets: SecretStore;
  /** Small facts that outlast a restart, such as a consent. */
  state: StateStore;
  /** Where keys are looked for, and what commands inherit. */
  env: NodeJS.ProcessEnv;
  /** Asks whether the user agrees to something that a repository proposes. */
  consent(question: string, detail: string): Promise<boolean>;
  /** `text` may hold a file's or a server's words, and is shown as plain text. */
  notify(level: 'info' | 'warning', text: string): void;
  /** By default, the shell in `env`, with nothing added. */
  terminal?: { getShell(): string; getVariables(): NodeJS.ProcessEnv };
  /** An editor's folder, in which its own ripgrep is looked for before the one on PATH. */
  appRoot?: string;
  /** The models of profiles whose provider is `vscode`. */
  models?: HostModels;
}

/** A setting's values as they were written, unchecked. Each is absent where it is not set. */
export interface WrittenSetting {
  user?: unknown;
  /** In a remote window, the user's value on their own machine. */
  local?: unknown;
  workspace?: unknown;
}

/** Names come without `loupe.`. */
export interface SettingsStore {
  read(name: string): WrittenSetting;
  /** In the user's settings. `undefined` removes it. */
  write(name: string, value: unknown): PromiseLike<void>;
}

export interface SecretStore {
  get(key: string): PromiseLike<string | undefined>;
  store(key: string, value: string): PromiseLike<void>;
  delete(key: string): PromiseLike<void>;
}

export interface StateStore {
  get(key: string): unknown;
  update(key: string, value: unknown): PromiseLike<void>;
}

export interface HostModels {
  takesImages(): boolean;
  /** Throws a `ProviderError` if there is none of that name. */
  find(model: string): Promise<{ contextWindow?: number; open(profile: Profile): Provider }>;
}

export interface Disposable {
  dispose(): void;
}
