import * as l10n from '@vscode/l10n';
import type { Provider } from '../../kernel/provider';
import type { Finding } from '../../providers/check-connection';
import { withCheckedReplies } from '../../providers/checked-replies';
import { connect } from '../../providers/connect';
import { describeModel, type Abilities } from '../../providers/discovery';
import { originOf, usesHttp, type Endpoint } from '../../providers/endpoint';
import { ProviderError } from '../../providers/errors';
import { parseProfile } from '../../providers/parse-profile';
import { needsKey, type Preset } from '../../providers/presets';
import type { Profile } from '../../providers/profile';
import { withRetry } from '../../providers/retry';
import { withSafeCalls } from '../../providers/safe-calls';
import { editorProvider, findEditorModel } from './editor-model';
import { identityOf, type ProfileStore } from './profile-store';

const DESCRIBE_MS = 2000;
const LOAD_MS = 120_000;

export type Embed = (texts: string[], signal: AbortSignal) => Promise<number[][]>;

/** Turns a profile, as the user wrote it, into something to talk to. */
export class Connector {
  constructor(
    private readonly store: ProfileStore,
    private readonly presets: Preset[],
    private readonly registered: ReadonlyMap<string, Provider>,
    private readonly described: Map<string, Abilities>,
  ) {}

  async connect(name?: string): Promise<{ profile: Profile; provider: Provider }> {
    const { profile, provider } = await this.open(name);
    return { profile, provider: withRetry(provider) };
  }

  /** Tries a profile, by default the active one. Nothing, if the user cancels. */
  async findings(name?: string): Promise<Finding[] | undefined> {
    const { runChecks } = await import('./connection-report');
    return this.open(name)
      .then(({ provider, ...endpoint }) => runChecks(endpoint, provider))
      .catch((error: unknown): Finding[] => {
        if (!(error instanceof ProviderError)) throw error;
        const { fix, message: text } = error;
        return [{ check: fix === 'setKey' ? 'key' : 'server', status: 'failed', text, fix }];
      });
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
      : l10n.t('{0} needs an API key. Set one.', originOf(profile));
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
      this.described.set(identityOf(written), learned);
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
    const known = this.described.get(identityOf(endpoint.profile));
    if (known) return known;
    const signal = AbortSignal.timeout(limitMs);
    const described = await describeModel(endpoint, signal).catch(() => undefined);
    const { ollama, ...abilities } = described ?? {};
    // Ollama chooses the window as it loads the model, for which the run would wait anyway.
    if (ollama && signal.aborted && limitMs < LOAD_MS) return this.describe(endpoint, LOAD_MS);
    // A server that is down fails at once and is asked again. One that is silent is not.
    if (described ?? signal.aborted) this.described.set(identityOf(endpoint.profile), abilities);
    return abilities;
  }
}
