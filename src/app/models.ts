import * as l10n from '@vscode/l10n';
import type { Provider } from '../kernel/provider';
import { Catalog } from '../providers/catalog/catalog';
import { needsKey, PRESETS } from '../providers/catalog/presets';
import { checkConnection, type CheckResult } from '../providers/check-connection';
import { connect } from '../providers/connect';
import {
  ASSUMED_WINDOW,
  createConnection,
  withLessons,
  type Connection,
} from '../providers/connection';
import { parseProfile } from '../providers/parse-profile';
import type { Effort, Facts, Profile } from '../providers/profile';
import { getOrigin, usesHttp, type Endpoint } from '../providers/transport/endpoint';
import { ProviderError } from '../providers/transport/errors';
import { withRetry } from '../providers/transport/retry';
import { withCheckedReplies } from '../providers/wire/checked-replies';
import { withSafeCalls } from '../providers/wire/safe-calls';
import type { HeaderSecrets } from './headers';
import type { Disposable, HostModels } from './host';
import type { ProfileStore } from './profiles';

/** Read by the SDKs and by other clients, beside the presets' own. */
const OTHER_KEY_VARIABLES = [
  'ANTHROPIC_AUTH_TOKEN',
  'ANTHROPIC_CUSTOM_HEADERS',
  'OPENAI_ADMIN_KEY',
  'OPENAI_CUSTOM_HEADERS',
];

export type Embed = (texts: string[], signal: AbortSignal) => Promise<number[][]>;

interface Prepared {
  written: Profile;
  /** As the catalogue completes it. */
  profile: Profile;
  endpoint?: Endpoint;
  /** Gives a provider that does not retry. */
  open: (profile: Profile) => Provider;
}

/** Turns the user's profiles into something to talk to. Settings are read afresh at each call. */
export class Models {
  readonly registered = new Map<string, Provider>();
  private readonly catalog = new Catalog();

  /** Select Model probes the addresses of those that need no key. */
  presets = PRESETS;

  constructor(
    readonly store: ProfileStore,
    private readonly headers: HeaderSecrets,
    private readonly hostModels?: HostModels,
  ) {}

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
    const written = this.find(name);
    const isBlind = written?.provider === 'vscode' && !this.hostModels?.takesImages();
    const known = written && this.catalog.peek(written);
    return { contextWindow: ASSUMED_WINDOW, ...known, ...(isBlind && { vision: false }) };
  }

  choose(name: string): Promise<void> {
    return this.store.choose(name);
  }

  async setEffort(effort?: Effort, name?: string): Promise<void> {
    const profile = this.find(name);
    if (profile) await this.store.change(profile.name, { effort });
  }

  async connect(name?: string): Promise<Connection> {
    const { written, profile, open } = await this.prepare(name);
    const remember = (facts: Facts) => this.catalog.learn(written, facts);
    return createConnection(profile, (current) => withRetry(open(current)), remember);
  }

  register(name: string, provider: Provider): Disposable {
    if (name === 'vscode' || usesHttp({ provider: name }) || this.registered.has(name)) {
      throw new Error(`A provider named "${name}" exists already. Choose another name.`);
    }
    this.registered.set(name, provider);
    return { dispose: () => void this.registered.delete(name) };
  }

  /** The variables that hold keys, which commands and MCP programs must not inherit. */
  keyVariables(): string[] {
    const names = [
      ...this.profiles().map(({ apiKeyEnv }) => apiKeyEnv),
      ...this.presets.map(({ keyVariable }) => keyVariable),
      ...this.headers.listNames('env'),
      ...OTHER_KEY_VARIABLES,
    ];
    return [...new Set(names.filter((name) => typeof name === 'string'))];
  }

  /** Tries a profile, by default the active one. */
  async *check(signal: AbortSignal, name?: string): AsyncGenerator<CheckResult> {
    this.catalog.forget();
    try {
      const { written, profile, open, endpoint } = await this.prepare(name);
      const provider = withLessons(createConnection(profile, open), () => undefined);
      // The window is judged as the user wrote it, since that is what they can correct.
      const { contextWindow = profile.contextWindow } = written;
      const checked = { ...endpoint, profile: { ...profile, contextWindow } };
      yield* checkConnection(checked, provider, signal);
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error;
      const { fix, message: text } = error;
      yield { check: fix === 'setKey' ? 'key' : 'server', status: 'failed', text, fix };
    } finally {
      this.catalog.forget();
    }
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
    const { embed } = await import('../providers/embed');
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
    const endpoint = await this.store.endpoint(profile);
    if (endpoint.key || !needsKey(profile, this.presets)) return endpoint;
    const message = profile.apiKeyEnv
      ? l10n.t(
          'The editor was started without the variable {0}. Set an API key.',
          profile.apiKeyEnv,
        )
      : l10n.t('{0} needs an API key. Set one.', getOrigin(profile));
    throw new ProviderError(message, { fix: 'setKey' });
  }

  private async prepare(name?: string): Promise<Prepared> {
    const written = this.profile(name);
    if (usesHttp(written)) {
      const endpoint = await this.endpoint(written);
      const profile = await this.catalog.complete(endpoint);
      return { written, profile, endpoint, open: (now) => connect(now, endpoint.key, endpoint) };
    }
    if (written.provider === 'vscode' && this.hostModels) {
      const model = await this.hostModels.find(written.model);
      this.catalog.report(written, {
        ...(model.contextWindow && { contextWindow: model.contextWindow }),
        ...(!this.hostModels.takesImages() && { vision: false }),
      });
      const profile = this.catalog.peek(written);
      return { written, profile, open: (now) => withSafeCalls(model.open(now)) };
    }
    const provider = this.registered.get(written.provider);
    if (provider) {
      const checked = withSafeCalls(withCheckedReplies(provider, written.provider));
      return { written, profile: written, open: () => checked };
    }
    const message = l10n.t(
      'No provider is named "{0}". Enable the extension that adds it, or select another model.',
      written.provider,
    );
    throw new ProviderError(message, { fix: 'selectModel' });
  }
}
