import type { Profile } from '../profile';

export const VENDOR_URLS = {
  anthropic: 'https://api.anthropic.com',
  openai: 'https://api.openai.com/v1',
};

const PRIVATE_ADDRESS = /^((127|10|0)\.\d+|192\.168|172\.(1[6-9]|2\d|3[01]))\.\d+\.\d+$/;
/** Tailscale's, by which many reach their own machines. */
const VPN_ADDRESS = /^100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])\.\d+\.\d+$|\.ts\.net$/;
const LOCAL_NAME = /^[\w-]+$|\.(local|localhost|internal|lan|home\.arpa)$|^\[(::1\]|f[cd])/;

/** A profile with the key that belongs to its origin. */
export interface Endpoint {
  profile: Profile;
  key?: string;
  /** The profile's, with their placeholders filled in by `secrets`. */
  headers?: Record<string, string>;
  secrets?: string[];
}

const CLOSED_MODEL = /(^|\/)(claude-|gemini-\d|gpt-\d|grok-[3-9])[^/:]*$|\banthropic\.claude-/;

type Address = Pick<Profile, 'provider' | 'baseUrl'>;

export function usesHttp({ provider }: Address): boolean {
  return ['anthropic', 'openai', 'openai-compatible'].includes(provider);
}

export function getBaseUrl({ provider, baseUrl }: Address): string {
  const vendor = provider === 'anthropic' ? VENDOR_URLS.anthropic : VENDOR_URLS.openai;
  return (baseUrl ?? vendor).replace(/\/+$/, '');
}

/** A step asks for its parts a dozen times. */
const parsed = new Map<string, URL>();

function parse(address: Address): URL {
  const url = getBaseUrl(address);
  if (!parsed.has(url)) parsed.set(url, new URL(url));
  return parsed.get(url)!;
}

export function getOrigin(address: Address): string {
  return parse(address).origin;
}

export function getHost(address: Address): string {
  return parse(address).hostname;
}

/** There `model` names a deployment, which says nothing of the model behind it. */
export function isAzure(address: Address): boolean {
  return /\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)$/.test(getHost(address));
}

/** On this machine or a private network, where a long silence means slow hardware. */
export function isLocal(address: Address): boolean {
  const hostname = getHost(address);
  return [PRIVATE_ADDRESS, VPN_ADDRESS, LOCAL_NAME].some((pattern) => pattern.test(hostname));
}

/** A model whose weights nobody can have is hosted elsewhere, even behind a local gateway. */
export function isSelfHosted(profile: Profile): boolean {
  // Only Ollama truncates, wherever it runs.
  if (profile.truncates) return true;
  return isLocal(profile) && !CLOSED_MODEL.test(profile.model);
}

/** Tags opaque data, which only the same model at the same server can read. */
export function getSourceTag(profile: Profile): string {
  return `${profile.provider} ${getOrigin(profile)} ${profile.model}`;
}
