import { isRecord } from '../common/json';
import { getErrorMessage } from '../kernel/events';
import type { Profile } from '../providers/profile';
import { getOrigin, type Endpoint } from '../providers/transport/endpoint';
import { ProviderError } from '../providers/transport/errors';
import type { HeaderSecrets } from './headers';
import type { Host } from './host';
import type { Configuration } from './settings';

/** Profiles live in the user's settings, and keys in secret storage under their origin. */
export class ProfileStore {
  constructor(
    private readonly host: Pick<Host, 'secrets' | 'env'>,
    private readonly configuration: Configuration,
    private readonly headers: HeaderSecrets,
  ) {}

  /** As written, so only the names are sure to be valid. */
  all(): Profile[] {
    return this.written().filter(
      (item): item is Profile => isRecord(item) && typeof item.name === 'string',
    );
  }

  /** The name of the active profile. Without one, the first is active. */
  get chosen(): string | undefined {
    return this.configuration.get('profile') ?? undefined;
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
    await this.configuration.set('profiles', updated);
  }

  async change(name: string, changes: Partial<Profile>): Promise<void> {
    const profile = this.find(name);
    if (profile) await this.save({ ...profile, ...changes });
  }

  /** Its key stays, since other profiles may share the origin. */
  async remove(name: string): Promise<void> {
    const rest = this.written().filter((item) => !isRecord(item) || item.name !== name);
    await this.configuration.set('profiles', rest);
    if (this.chosen === name) await this.configuration.set('profile', undefined);
  }

  async choose(name: string): Promise<void> {
    await this.configuration.set('profile', name);
  }

  async key(profile: Profile): Promise<string | undefined> {
    const fromEnvironment = profile.apiKeyEnv && this.host.env[profile.apiKeyEnv]?.trim();
    return fromEnvironment || (await this.host.secrets.get(secretName(profile)));
  }

  async endpoint(profile: Profile): Promise<Endpoint> {
    const headers = await this.headers.resolve(profile.headers).catch((error: unknown) => {
      throw new ProviderError(getErrorMessage(error), { fix: 'openSettings' });
    });
    return { profile, key: await this.key(profile), ...headers };
  }

  /** An empty key removes it. */
  async storeKey(profile: Profile, key: string): Promise<void> {
    const { secrets } = this.host;
    await (key ? secrets.store(secretName(profile), key) : secrets.delete(secretName(profile)));
  }

  private written(): unknown[] {
    const value = this.configuration.get('profiles');
    return Array.isArray(value) ? value : [];
  }
}

/** Two profiles with the same identity reach the same model. */
export function getModelKey({ provider, baseUrl, model }: Omit<Profile, 'name'>): string {
  return `${provider} ${baseUrl} ${model}`;
}

const secretName = (profile: Profile) => `apiKey ${getOrigin(profile)}`;
