import * as vscode from 'vscode';
import type { Connection } from '../../conversation/services';
import type { Provider } from '../../kernel/provider';
import type { Abilities } from '../../providers/discovery';
import { usesHttp } from '../../providers/endpoint';
import { PRESETS } from '../../providers/presets';
import type { Effort, Profile } from '../../providers/profile';
import type { Connector, Embed } from './connector';
import { identityOf, ProfileStore } from './profile-store';

/** For a model of unknown size. If that is too much, the server's overflow error compacts. */
const ASSUMED_WINDOW = 128_000;
/** Read by the SDKs and by other clients, beside the presets' own. */
const OTHER_KEY_VARIABLES = [
  'ANTHROPIC_AUTH_TOKEN',
  'ANTHROPIC_CUSTOM_HEADERS',
  'OPENAI_ADMIN_KEY',
  'OPENAI_CUSTOM_HEADERS',
];

/** Everything about models that needs the editor. Settings are read afresh at each call. */
export class Models {
  private readonly store: ProfileStore;
  private readonly registered = new Map<string, Provider>();
  private readonly described = new Map<string, Abilities>();

  /** Select Model probes the addresses of those `presets` that need no key. */
  constructor(
    context: Pick<vscode.ExtensionContext, 'secrets'>,
    private readonly presets = PRESETS,
  ) {
    this.store = new ProfileStore(context.secrets);
  }

  profiles(): Profile[] {
    return this.store.all();
  }

  active(): Profile | undefined {
    return this.store.find();
  }

  /** Unchecked. Without a name, the active one. */
  find(name?: string): Profile | undefined {
    return this.store.find(name || undefined);
  }

  /** Without a name, the active profile's. With what its server has said so far: it asks nothing. */
  abilities(name?: string): { contextWindow: number; vision?: boolean } {
    const profile = this.find(name);
    const learned = profile && this.described.get(identityOf(profile));
    return { contextWindow: ASSUMED_WINDOW, ...learned, ...profile };
  }

  choose(name: string): Promise<void> {
    return this.store.choose(name);
  }

  async setEffort(effort?: Effort, name?: string): Promise<void> {
    const profile = this.find(name);
    if (profile) await this.store.change(profile.name, { effort });
  }

  async connect(name?: string): Promise<Connection> {
    const { profile, provider } = await (await this.connector()).connect(name);
    const contextWindow = profile.contextWindow ?? ASSUMED_WINDOW;
    return { profile, provider, contextWindow };
  }

  async select(): Promise<boolean> {
    const { selectModel } = await import('./select-model');
    const name = await selectModel(this.store, this.presets, [...this.registered.keys()]);
    if (name) await this.choose(name);
    return Boolean(name);
  }

  async setKey(name?: string): Promise<boolean> {
    const written = this.find(name);
    if (!written || !usesHttp(written)) return this.select();
    const profile = await this.profile(name);
    if (!(await this.store.askKey(profile))) return false;
    // The variable would win over the key that was just typed.
    if (profile.apiKeyEnv && process.env[profile.apiKeyEnv]) {
      await this.store.change(profile.name, { apiKeyEnv: undefined });
    }
    return true;
  }

  async check(name?: string): Promise<void> {
    const { showReport } = await import('./connection-report');
    const findings = await (await this.connector()).findings(name);
    this.described.clear();
    const { fix, contextWindow } = (findings && (await showReport(findings))) ?? {};
    const checked = this.find(name);
    if (contextWindow && checked) await this.store.change(checked.name, { contextWindow });
    else if (fix === 'setKey') {
      if (await this.setKey(name)) await this.check(name);
    } else if (fix === 'selectModel') {
      if (await this.select()) await this.check();
    } else if (fix) {
      await vscode.commands.executeCommand('workbench.action.openSettings', 'loupe.profiles');
    }
  }

  register(name: string, provider: Provider): vscode.Disposable {
    if (name === 'vscode' || usesHttp({ provider: name }) || this.registered.has(name)) {
      throw new Error(`A provider named "${name}" exists already. Choose another name.`);
    }
    this.registered.set(name, provider);
    return new vscode.Disposable(() => this.registered.delete(name));
  }

  keyVariables(): string[] {
    const names = [
      ...this.profiles().map(({ apiKeyEnv }) => apiKeyEnv),
      ...this.presets.map(({ keyVariable }) => keyVariable),
      ...OTHER_KEY_VARIABLES,
    ];
    return [...new Set(names.filter((name) => typeof name === 'string'))];
  }

  async embedder(profileName: string, model: string): Promise<Embed> {
    return (await this.connector()).embedder(profileName, model);
  }

  /** Checked, unlike `active`. Without a name, the active one. */
  async profile(name?: string): Promise<Profile> {
    return (await this.connector()).profile(name);
  }

  private async connector(): Promise<Connector> {
    const { Connector } = await import('./connector');
    return new Connector(this.store, this.presets, this.registered, this.described);
  }
}
