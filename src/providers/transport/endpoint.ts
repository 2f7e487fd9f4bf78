import type { Profile } from '../profile';

export const VENDOR_URLS = {
  anthropic: 'https://api.anthropic.com',
  openai: 'https://api.openai.com/v1',
};

const PRIVATE_ADDRESS = /^((127|10|0)\.\d+|192\.168|172\.(1[6-9]|2\d|3[01]))\.\d+\.\d+$/;
/** Tailscale's addresses and names, such as 100.64.0.1 and gpu.example.ts.net. */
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

export function getOrigin(address: Address): string {
  return new URL(getBaseUrl(address)).origin;
}

export function getHost(address: Address): string {
  return new URL(getBaseUrl(address)).hostname;
}

/** On Azure, `model` names a deployment, which says nothing of the model behind it. */
export function isAzure(address: Address): boolean {
  return /\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)$/.test(getHost(address));
}

/** On this machine or a private network, where a long silence means slow hardware. */
export function isLocal(address: Address): boolean {
  const hostname = getHost(address);
  return [PRIVATE_ADDRESS, VPN_ADDRESS, LOCAL_NAME].some((pattern) => pattern.test(hostname));
}

/** A closed model, such as Claude behind a gateway on localhost, is not self-hosted. */
export function isSelfHosted(profile: Profile): boolean {
  // Only Ollama truncates prompts, so this is an Ollama even at a public address.
  if (profile.truncates) return true;
  return isLocal(profile) && !CLOSED_MODEL.test(profile.model);
}

/** Tags opaque data, which only the same model at the same server can read. */
export function getSourceTag(profile: Profile): string {
  return `${profile.provider} ${getOrigin(profile)} ${profile.model}`;
}
