import ipaddr from 'ipaddr.js';
import type { FetchQuestion } from './question';

/** Gives every address of a name, or none if it is unknown here, as it may be behind a proxy. */
export type Resolve = (hostname: string) => Promise<string[]>;

export type Access = { addresses: string[] } | { question: FetchQuestion };

/** Gives the addresses to connect to, or what the user must be asked first. */
export async function checkAccess(
  url: URL,
  isAllowed: (question: FetchQuestion) => boolean,
  resolve: Resolve,
): Promise<Access> {
  const named: FetchQuestion = { kind: 'fetch', url: url.href, host: url.host };
  // A name can carry data to its name server, so it is not looked up before the user agrees.
  const addresses = getFixedAddresses(url) ?? (isAllowed(named) && (await resolve(url.hostname)));
  if (!addresses) return { question: named };
  const privateAddress = addresses.find(isPrivate);
  const question = privateAddress ? { ...named, host: withPort(url), privateAddress } : named;
  return isAllowed(question) ? { addresses } : { question };
}

/** `hosts` are entries as in `loupe.web.allow`. A private address needs one with its port. */
export function coversHost(hosts: readonly string[], question: FetchQuestion): boolean {
  const spellings = [question.host, withPort(new URL(question.url))];
  return hosts.map(normalizeEntry).some((host) => host && spellings.includes(host));
}

/** A yes to a name is no yes to the private address that it turns out to have. */
export function wasApproved(approved: readonly FetchQuestion[], question: FetchQuestion): boolean {
  const alike = approved.filter(({ privateAddress }) => privateAddress ?? !question.privateAddress);
  return coversHost(
    alike.map(({ host }) => host),
    question,
  );
}

function withPort({ hostname, port, protocol }: URL): string {
  return `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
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
