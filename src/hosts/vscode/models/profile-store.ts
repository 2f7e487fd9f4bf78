import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { isRecord } from '../../../common/json';
import { getErrorMessage } from '../../../kernel/events';
import type { Profile } from '../../../providers/profile';
import { getOrigin, type Endpoint } from '../../../providers/transport/endpoint';
import { ProviderError } from '../../../providers/transport/errors';
import { resolveHeaders } from '../secrets';
import { configuration } from '../settings';
import { readUserSetting } from '../user-settings';

/** Profiles live in the user's settings, and keys in SecretStorage under their origin. */
export class ProfileStore {
  constructor(private readonly secrets: vscode.SecretStorage) {}

  /** As written, so only the names are sure to be valid. */
  all(): Profile[] {
    return this.written().filter(
      (item): item is Profile => isRecord(item) && typeof item.name === 'string',
    );
  }

  /** The name of the active profile. Without one, the first is active. */
  get chosen(): string | undefined {
    return readUserSetting<string>('profile');
  }

  /** A name that matches nothing never falls back to another profile, and so another server. */
  find(name = this.chosen): Profile | undefined {
    return name ? this.all().find((profile) => profile.name === name) : this.all()[0];
  }

  /** Replaces the profile of that name, or adds it. */
  async save(profile: Profile): Promise<void> {
    const items = this.written();
    const index = items.findIndex((item) => isRecord(item) && item.name === profile.name);
    const updated = index < 0 ? [...items, profile] : items.with(index, profile);
    await configuration().update('profiles', updated, vscode.ConfigurationTarget.Global);
  }

  async change(name: string, changes: Partial<Profile>): Promise<void> {
    const profile = this.find(name);
    if (profile) await this.save({ ...profile, ...changes });
  }

  /** Its key stays, since other profiles may share the origin. */
  async remove(name: string): Promise<void> {
    const { Global } = vscode.ConfigurationTarget;
    const rest = this.written().filter((item) => !isRecord(item) || item.name !== name);
    await configuration().update('profiles', rest, Global);
    if (this.chosen === name) await configuration().update('profile', undefined, Global);
  }

  async choose(name: string): Promise<void> {
    await configuration().update('profile', name, vscode.ConfigurationTarget.Global);
  }

  async key(profile: Profile): Promise<string | undefined> {
    const fromEnvironment = profile.apiKeyEnv && process.env[profile.apiKeyEnv]?.trim();
    return fromEnvironment || (await this.secrets.get(secretName(profile)));
  }

  async endpoint(profile: Profile): Promise<Endpoint> {
    const headers = await resolveHeaders(this.secrets, profile.headers).catch((error: unknown) => {
      throw new ProviderError(getErrorMessage(error), { fix: 'openSettings' });
    });
    return { profile, key: await this.key(profile), ...headers };
  }

  /** Asks for the key and stores it. An empty answer removes it. Returns false on Escape. */
  async askKey(profile: Profile, problem?: string): Promise<boolean> {
    const typed = await vscode.window.showInputBox({
      title: l10n.t('API key for {0}', getOrigin(profile)),
      prompt: problem ?? l10n.t('It is kept in secret storage and sent only to this address.'),
      password: true,
      ignoreFocusOut: true,
    });
    if (typed === undefined) return false;
    const name = secretName(profile);
    await (typed.trim() ? this.secrets.store(name, typed.trim()) : this.secrets.delete(name));
    return true;
  }

  private written(): unknown[] {
    const value = readUserSetting('profiles');
    return Array.isArray(value) ? value : [];
  }
}

/** Two profiles with the same identity reach the same model. */
export function getModelKey({ provider, baseUrl, model }: Omit<Profile, 'name'>): string {
  return `${provider} ${baseUrl} ${model}`;
}

const secretName = (profile: Profile) => `apiKey ${getOrigin(profile)}`;
