import { lookup } from 'node:dns/promises';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { isIP, type LookupFunction } from 'node:net';
import { pipeline, type Readable } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';

const MAX_MB = 5;
const HEADERS = {
  accept: 'text/markdown, text/html;q=0.9, */*;q=0.8',
  'accept-encoding': 'gzip, br',
  // A connection kept for the next request would skip that request's check of the address.
  connection: 'close',
  'user-agent': 'Mozilla/5.0 (compatible; Loupe)',
};

export async function resolveName(hostname: string): Promise<string[]> {
  const found = await lookup(hostname, { all: true }).catch(() => []);
  return found.map(({ address }) => address);
}

/**
 * Connects to `addresses` alone, so that a name cannot change after it was checked. The editor adds
 * its proxy and certificates to `http` as to `fetch`, but its `fetch` cannot be given addresses.
 */
export function sendRequest(
  url: URL,
  addresses: string[],
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const client = url.protocol === 'https:' ? https : http;
  return new Promise((resolve, reject) => {
    client
      .get(url, { headers: HEADERS, lookup: answerWith(addresses), signal }, resolve)
      .on('error', (error: NodeJS.ErrnoException) => {
        const cause = error.message || error.code;
        reject(new Error(`Could not reach ${url.host}: ${cause}`, { cause: error }));
      });
  });
}

/** The limit holds after decompression. */
export async function readBody(response: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of decompress(response) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > MAX_MB * 2 ** 20) break;
      chunks.push(chunk);
    }
  } catch (cause) {
    throw new Error('The page arrived incomplete or damaged. Try again.', { cause });
  }
  if (size <= MAX_MB * 2 ** 20) return Buffer.concat(chunks);
  throw new Error(`The page is larger than ${MAX_MB} MB. Look for a smaller one.`);
}

function decompress(response: IncomingMessage): Readable {
  const encoding = response.headers['content-encoding']?.toLowerCase() ?? '';
  if (!['gzip', 'deflate', 'br'].includes(encoding)) return response;
  const inflater = encoding === 'br' ? createBrotliDecompress() : createUnzip();
  // Whoever reads the result gets the error.
  return pipeline(response, inflater, () => undefined);
}

function answerWith(addresses: string[]): LookupFunction {
  const all = addresses.map((address) => ({ address, family: isIP(address) }));
  return (_, options, answer) =>
    process.nextTick(() => {
      if (!all[0]) answer(new Error('no such host is known. Check the address.'), []);
      else if (options.all) answer(null, all);
      else answer(null, all[0].address, all[0].family);
    });
}
