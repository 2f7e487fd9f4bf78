import markdownIt from 'markdown-it';
import cjkFriendly from 'markdown-it-cjk-friendly';
import { parseLink } from '../../citations/find';
import { keepLiterals } from './literals';
import { readMath } from './math-syntax';

export const WEB_LINK = /^(?:https?:\/\/|mailto:)/i;

// Without link references, a block means the same whatever follows it.
export const parser = markdownIt({ html: false, linkify: true })
  .disable('reference')
  .use(cjkFriendly)
  .use(keepLiterals)
  .use(readMath);

parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
// A link that leads neither to the web nor to a file stays as it was written.
parser.validateLink = (href) =>
  WEB_LINK.test(href) || href.startsWith('#') || parseLink(decodeLink(href), '') !== undefined;
// An address in prose is shown as it was written too.
parser.normalizeLinkText = (text) => text;

export function decodeLink(href: string): string {
  return parser.utils.lib.mdurl.decode(href, '');
}
