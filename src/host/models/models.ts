import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Connection } from '../../conversation/services';
import type { Provider } from '../../kernel/provider';
import { describeModel, type Abilities } from '../../providers/catalog/discovery';
import { needsKey, PRESETS } from '../../providers/catalog/presets';
import type { Finding } from '../../providers/check-connection';
import { connect } from '../../providers/connect';
import { parseProfile } from '../../providers/parse-profile';
import type { Effort, Profile } from '../../providers/profile';
import { getOrigin, usesHttp, type Endpoint } from '../../providers/transport/endpoint';
import { ProviderError } from '../../providers/transport/errors';
import { withRetry } from '../../providers/transport/retry';
import { withCheckedReplies } from '../../providers/wire/checked-replies';
import { withSafeCalls } from '../../providers/wire/safe-calls';
import { runChecks } from './connection-report';
import { editorProvider, findEditorModel } from './editor-model';
import { getModelKey, ProfileStore } from './profile-store';

/** For a model of unknown size. If that is too much, the server's overflow error compacts. */
const ASSUMED_WINDOW = 128_000;
const DESCRIBE_MS = 2000;
const LOAD_MS = 120_000;
/** Read by the SDKs and by other clients, beside the presets' own. */
const OTHER_KEY_VARIABLES = [
  'ANTHROPIC_AUTH_TOKEN',
  'ANTHROPIC_CUSTOM_HEADERS',
  'OPENAI_ADMIN_KEY',
  'OPENAI_CUSTOM_HEADERS',
];

export type Embed = (texts: string[], signal: AbortSignal) => Promise<number[][]>;

/** Turns the user's profiles into something to talk to. Settings are read afresh at each call. */
export class Models {
  readonly store: ProfileStore;
  readonly registered = new Map<string, Provider>();
  private readonly described = new Map<string, Abilities>();

  /** Select Model probes the addresses of those `presets` that need no key. */
  constructor(
    context: Pick<vscode.ExtensionContext, 'secrets'>,
    readonly presets = PRESETS,
  ) {
    this.store = new ProfileStore(context.secrets);
  }

  profiles(): Profile[] {
    return this.store.all();
  }

  active(): Profile | undefined {
    return this.store.find();
  }

  activeIfValid(): Profile | undefined {
    try {
      return this.profile();
    } catch {
      return undefined;
    }
  }

  /** Unchecked. Without a name, the active one. */
  find(name?: string): Profile | undefined {
    return this.store.find(name || undefined);
  }

  /** Without a name, the active profile's. With what its server has said so far: it asks nothing. */
  abilities(name?: string): { contextWindow: number; vision?: boolean } {
    const profile = this.find(name);
    const learned = profile && this.described.get(getModelKey(profile));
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
    const { profile, provider } = await this.open(name);
    const contextWindow = profile.contextWindow ?? ASSUMED_WINDOW;
    return { profile, provider: withRetry(provider), contextWindow };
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

  /** Tries a profile, by default the active one. Nothing, if the user cancels. */
  findings(name?: string): Promise<Finding[] | undefined> {
    return this.open(name)
      .then(({ provider, ...endpoint }) => runChecks(endpoint, provider))
      .catch((error: unknown): Finding[] => {
        if (!(error instanceof ProviderError)) throw error;
        const { fix, message: text } = error;
        return [{ check: fix === 'setKey' ? 'key' : 'server', status: 'failed', text, fix }];
      })
      .finally(() => this.described.clear());
  }

  async embedder(profileName: string, model: string): Promise<Embed> {
    const profile = { ...this.profile(profileName), model };
    if (!profile.provider.startsWith('openai') || !usesHttp(profile)) {
      const message = l10n.t(
        'The profile "{0}" has no embeddings. Name an OpenAI or OpenAI-compatible one in loupe.embeddings.',
        profileName,
      );
      throw new ProviderError(message, { fix: 'openSettings' });
    }
    const endpoint = await this.endpoint(profile);
    const { embed } = await import('../../providers/embed');
    return (texts, signal) => embed(endpoint, texts, signal);
  }

  /** Checked. Without a name, the active one. */
  profile(name = this.store.chosen): Profile {
    const profile = this.store.find(name);
    if (profile) return parseProfile(profile);
    const message = name
      ? l10n.t('No profile is named "{0}". Select a model, or correct the name.', name)
      : l10n.t('No model is set up. Select one to begin.');
    throw new ProviderError(message, { fix: 'selectModel' });
  }

  private async endpoint(profile: Profile): Promise<Endpoint> {
    const key = await this.store.key(profile);
    if (key || !needsKey(profile, this.presets)) return { profile, key };
    const message = profile.apiKeyEnv
      ? l10n.t(
          'The editor was started without the variable {0}. Set an API key.',
          profile.apiKeyEnv,
        )
      : l10n.t('{0} needs an API key. Set one.', getOrigin(profile));
    throw new ProviderError(message, { fix: 'setKey' });
  }

  /** A provider that does not retry. */
  private async open(name?: string): Promise<Endpoint & { provider: Provider }> {
    const written = this.profile(name);
    if (usesHttp(written)) {
      const { key } = await this.endpoint(written);
      const learned = written.contextWindow ? {} : await this.describe({ profile: written, key });
      const profile = { ...learned, ...written };
      return { profile, key, provider: connect(profile, key) };
    }
    if (written.provider === 'vscode') {
      const model = await findEditorModel(written.model);
      const learned = { contextWindow: model.maxInputTokens };
      this.described.set(getModelKey(written), learned);
      const profile = { ...learned, ...written };
      return { profile, provider: withSafeCalls(editorProvider(profile, model)) };
    }
    const provider = this.registered.get(written.provider);
    if (provider) {
      const checked = withCheckedReplies(provider, written.provider);
      return { profile: written, provider: withSafeCalls(checked) };
    }
    const message = l10n.t(
      'No provider is named "{0}". Enable the extension that adds it, or select another model.',
      written.provider,
    );
    throw new ProviderError(message, { fix: 'selectModel' });
  }

  /** Completes a hand-written profile, asking the server once in a session. */
  private async describe(endpoint: Endpoint, limitMs = DESCRIBE_MS): Promise<Abilities> {
    const known = this.described.get(getModelKey(endpoint.profile));
    if (known) return known;
    const signal = AbortSignal.timeout(limitMs);
    const described = await describeModel(endpoint, signal).catch(() => undefined);
    const { ollama, ...abilities } = described ?? {};
    // Ollama chooses the window as it loads the model, for which the run would wait anyway.
    if (ollama && signal.aborted && limitMs < LOAD_MS) return this.describe(endpoint, LOAD_MS);
    // A server that is down fails at once and is asked again. One that is silent is not.
    if (described ?? signal.aborted) this.described.set(getModelKey(endpoint.profile), abilities);
    return abilities;
  }
}
