import ipaddr from 'ipaddr.js';
import type { FetchQuestion } from './question';

/** Gives every address of a name, or none if it is unknown here, as it may be behind a proxy. */
export type Resolve = (hostname: string) => Promise<string[]>;

export interface Permissions {
  /** The value of `loupe.web.allow`. */
  listed: readonly string[];
  /** What the user has said yes to during this call. */
  approved: readonly FetchQuestion[];
}

export type Access = { addresses: string[] } | { question: FetchQuestion };

/** Gives the addresses to connect to, or what the user must be asked first. */
export async function checkAccess(
  url: URL,
  { listed, approved }: Permissions,
  resolve: Resolve,
): Promise<Access> {
  const hostAndPort = `${url.hostname}:${url.port || (url.protocol === 'https:' ? 443 : 80)}`;
  const entries = listed.map(normalizeEntry);
  const isKnown = [...entries, ...approved.map(({ host }) => host)].some(
    (entry) => entry === url.host || entry === hostAndPort,
  );
  // A name can carry data to its name server, so it is not looked up before the user agrees.
  const addresses = getFixedAddresses(url) ?? (isKnown ? await resolve(url.hostname) : []);
  const privateAddress = addresses.find(isPrivate);
  const asking = { kind: 'fetch', url: url.href } as const;
  if (!privateAddress) return isKnown ? { addresses } : { question: { ...asking, host: url.host } };

  const isAllowed =
    entries.includes(hostAndPort) ||
    approved.some((question) => question.privateAddress && question.host === hostAndPort);
  return isAllowed ? { addresses } : { question: { ...asking, host: hostAndPort, privateAddress } };
}

/** People also list whole addresses, capitals and names in their own script. */
function normalizeEntry(entry: string): string | undefined {
  const [, host, port = ''] = /^(?:https?:\/\/)?([^/@]+?)(:\d+)?\/?$/i.exec(entry.trim()) ?? [];
  const address = `http://${host}`;
  return host && URL.canParse(address) ? new URL(address).hostname + port : undefined;
}

function getFixedAddresses({ hostname }: URL): string[] | undefined {
  if (/(^|\.)localhost\.?$/.test(hostname)) return ['127.0.0.1', '::1'];
  const bare = hostname.replace(/^\[|\]$/g, '');
  return ipaddr.isValid(bare) ? [bare] : undefined;
}

/** Whatever is not an ordinary address of the internet. */
function isPrivate(address: string): boolean {
  return !ipaddr.isValid(address) || ipaddr.process(address).range() !== 'unicast';
}
