import type { IncomingMessage } from 'node:http';
import { runInNewContext } from 'node:vm';
import { attempt } from '../../common/attempt';
import { clip } from '../../common/clip';
import type { Approval, Permissions } from '../../common/permission';
import { abortable } from '../../common/within';
import { decode, readBom } from '../../files/encoding';
import type { ToolContext } from '../../kernel/tool';
import { checkAccess, wasApproved, type Resolve } from './access';
import { readBody, resolveName, sendRequest } from './download';
import { convertHtml, type Page } from './markdown';
import type { FetchQuestion } from './question';

const MAX_REDIRECTS = 10;
const MAX_URL_CHARS = 2_000;
const MAX_ERROR_CHARS = 500;
const CONVERT_SECONDS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];
const BINARY_TYPE = /^(image\/(?!svg)|audio\/|font\/|application\/pdf)/;

export interface WebOptions {
  policy: Permissions<FetchQuestion>;
  resolveName?: Resolve;
}

export interface WebPage extends Page {
  /** After redirects. */
  url: string;
}

/** Reads pages for one run. This module loads an HTML parser, so import it lazily. */
export class PageReader {
  /** Calls ask in turn, so that one "always" answers for all that wait on the same host. */
  private asking: Promise<unknown> = Promise.resolve();

  constructor(private readonly options: WebOptions) {}

  async read(address: string, call: ToolContext): Promise<WebPage> {
    const approved: FetchQuestion[] = [];
    let url = parseAddress(address);
    let from: URL | undefined;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const addresses = await this.approve(url, approved, call, from);
      const response = await sendRequest(url, addresses, call.signal);
      const { location } = response.headers;
      if (!location || !REDIRECTS.includes(response.statusCode ?? 0)) {
        return { url: url.href, ...(await readResponse(response, url)) };
      }
      response.destroy();
      from = url;
      url = parseAddress(location, from);
      url.hash ||= from.hash;
    }
    throw new Error(`Gave up after ${MAX_REDIRECTS} redirects. The page may need a sign-in.`);
  }

  /** Gives the addresses to connect to, or throws `Denied`. */
  private async approve(
    url: URL,
    approved: FetchQuestion[],
    call: ToolContext,
    from?: URL,
  ): Promise<string[]> {
    const { policy, resolveName: resolve = resolveName } = this.options;
    const isAllowed = (question: FetchQuestion) =>
      wasApproved(approved, question) || policy.allows(question);
    const check = () => abortable(checkAccess(url, isAllowed, resolve), call.signal);
    const unasked = await check();
    if ('addresses' in unasked) return unasked.addresses;

    const askInTurn = async (): Promise<string[]> => {
      let approval: Approval | undefined;
      // Twice, if a new name turns out to be private. Only the last "always" counts.
      for (;;) {
        const access = await check();
        if ('addresses' in access) {
          await approval?.remember();
          return access.addresses;
        }
        const question = { ...access.question, ...(from && { from: from.href }) };
        approval = await policy.authorize(question, call);
        approved.push(question);
      }
    };
    const turn = this.asking.then(askInTurn, askInTurn);
    this.asking = turn;
    return call.untimed(turn);
  }
}

function parseAddress(address: string, base?: URL): URL {
  const what = base ? 'The page redirects to an address that' : 'The address';
  const url = URL.canParse(address, base?.href) ? new URL(address, base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new Error(`${what} is not a whole http:// or https:// URL.`);
  }
  if (url.username || url.password) {
    throw new Error(`${what} holds a user name or password. No credentials are sent.`);
  }
  if (url.href.length > MAX_URL_CHARS) {
    throw new Error(`${what} is longer than ${MAX_URL_CHARS} characters.`);
  }
  return url;
}

async function readResponse(response: IncomingMessage, url: URL): Promise<Page> {
  const { statusCode = 0, headers } = response;
  const reading = readBody(response).then((body) =>
    toPage(body, headers['content-type'] ?? '', url),
  );
  if (statusCode < 300) return reading;
  const page = await reading.catch(() => ({ text: '' }));
  const hint = [401, 403].includes(statusCode) ? ' Pages that need a sign-in cannot be read.' : '';
  const said = clip(page.text.trim(), MAX_ERROR_CHARS);
  throw new Error(`HTTP ${statusCode} from ${url.href}.${hint}\n${said}`.trim());
}

function toPage(body: Buffer, contentType: string, url: URL): Page {
  const type = contentType.split(';')[0]?.trim().toLowerCase() ?? '';
  const isHtml = type === 'text/html' || type === 'application/xhtml+xml';
  const meta = isHtml ? body.toString('latin1', 0, 1024).match(/<meta[^>]+>/gi) : [];
  const charset = /charset=["']?([\w-]+)/i.exec(`${contentType} ${meta?.join('')}`)?.[1];
  const text = decodePage(body, charset);
  if (BINARY_TYPE.test(type) || text.includes('\0')) {
    throw new Error(`This is not text (${type || 'no type'}, ${body.length} bytes).`);
  }
  return isHtml ? convertInTime(text, url) : { text, start: 0 };
}

/** As in a browser, a byte order mark outweighs the declared encoding, and an unknown one is ignored. */
function decodePage(body: Buffer, charset = 'utf-8'): string {
  // The web has names of its own: `latin1` means Windows-1252 there.
  const declared = readBom(body) ? undefined : attempt(() => new TextDecoder(charset));
  return declared ? declared.decode(body) : decode(body, 'utf8');
}

/** Some markup takes a parser minutes, during which no extension could run. */
function convertInTime(html: string, url: URL): Page {
  try {
    const convert = () => convertHtml(html, url);
    return runInNewContext('convert()', { convert }, { timeout: CONVERT_SECONDS * 1000 }) as Page;
  } catch (cause) {
    throw new Error('The page is too large or too deeply nested to convert. Look for another.', {
      cause,
    });
  }
}
