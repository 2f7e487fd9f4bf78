import type { Profile } from '../profile';

export const VENDOR_URLS = {
  anthropic: 'https://api.anthropic.com',
  openai: 'https://api.openai.com/v1',
};

/** A profile with the key that belongs to its origin. */
export interface Endpoint {
  profile: Profile;
  key?: string;
}

type Address = Pick<Profile, 'provider' | 'baseUrl'>;

export function usesHttp({ provider }: Address): boolean {
  return ['anthropic', 'openai', 'openai-compatible'].includes(provider);
}

export function getBaseUrl({ provider, baseUrl }: Address): string {
  const vendor = provider === 'anthropic' ? VENDOR_URLS.anthropic : VENDOR_URLS.openai;
  return (baseUrl ?? vendor).replace(/\/+$/, '');
}

/** A step asks for the origin a dozen times. */
const origins = new Map<string, string>();

export function getOrigin(address: Address): string {
  const url = getBaseUrl(address);
  if (!origins.has(url)) origins.set(url, new URL(url).origin);
  return origins.get(url)!;
}

/** On this machine or a private network, where a long silence means slow hardware. */
export function isLocal(address: Address): boolean {
  const { hostname } = new URL(getBaseUrl(address));
  const privateAddress = /^((127|10|0)\.\d+|192\.168|172\.(1[6-9]|2\d|3[01]))\.\d+\.\d+$/;
  const localName = /^[\w-]+$|\.(local|localhost|internal|lan)$|^\[(::1\]|f[cd])/;
  return privateAddress.test(hostname) || localName.test(hostname);
}

/** Tags opaque data, which only the same model at the same server can read. */
export function getSourceTag(profile: Profile): string {
  return `${profile.provider} ${getOrigin(profile)} ${profile.model}`;
}
