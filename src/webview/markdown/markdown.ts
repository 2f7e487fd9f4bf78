import markdownIt, { type MarkdownIt, type Token } from 'markdown-it';
import { parseCitation, splitCitations } from '../citations/citations';

/** Markdown becomes this tree and never a string of HTML, so text cannot turn into markup. */
export type Markup =
  | string
  | { kind: 'element'; tag: string; attributes: Attributes; children: Markup[] }
  | { kind: 'citation'; citation: string; unsure?: true; children: Markup[] }
  | { kind: 'code'; language: string; text: string }
  | { kind: 'task'; done: boolean };

interface Attributes {
  href?: string;
  title?: string;
  start?: number;
  class?: string;
}

/** A top-level block, and where its source starts. */
export interface MarkdownBlock {
  start: number;
  markup: Markup;
}

export interface ParsedMarkdown {
  source: string;
  blocks: MarkdownBlock[];
}

const WEB_LINK = /^(?:https?:\/\/|mailto:)/i;
const DUNDER = /__[a-z][a-z\d_]{0,40}?__/y;
const TASK = /^\[([ xX])\] /;
/** More text can change the last block, or join it to the one before, as in a list. */
const OPEN_BLOCKS = 2;

const parser = createParser();

function createParser(): MarkdownIt {
  // Without link references, a block means the same whatever follows it.
  const created = markdownIt({ html: false, linkify: true }).disable('reference');
  created.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
  // In a reply about code, `__init__` is a name and not bold.
  created.inline.ruler.before('emphasis', 'dunder', (state, silent) => {
    DUNDER.lastIndex = state.pos;
    const [name] = DUNDER.exec(state.src) ?? [];
    if (!name || state.pos + name.length > state.posMax) return false;
    if (!silent) state.pending += name;
    state.pos += name.length;
    return true;
  });
  // `link` below decides what a target becomes.
  created.validateLink = () => true;
  return created;
}

/** When the text extends that of `previous`, finished blocks are kept and not parsed again. */
export function parse(text: string, previous?: ParsedMarkdown): ParsedMarkdown {
  const source = text.replace(/\r\n?/g, '\n');
  const old = previous && source.startsWith(previous.source) ? previous.blocks : [];
  const kept = old.slice(0, -OPEN_BLOCKS);
  const from = kept.length > 0 ? old[kept.length]!.start : 0;
  const rest = source.slice(from);
  const lineStarts = [0, ...Array.from(rest.matchAll(/\n/g), ({ index }) => index + 1)];
  const tokens = parser.parse(rest, {});
  const firsts = tokens.filter((token) => token.level === 0 && token.nesting >= 0);
  const blocks = buildTree(tokens).map((markup, i) => ({
    start: from + lineStarts[firsts[i]!.map![0]]!,
    markup,
  }));
  return { source, blocks: [...kept, ...blocks] };
}

/** The words alone, for reading aloud. */
export function plainText(text: string): string {
  const words = (markup: Markup): string => {
    if (typeof markup === 'string') return markup;
    if (markup.kind === 'code') return markup.text;
    if (markup.kind === 'task') return '';
    const apart = markup.kind === 'element' && /^(?:li|t[dh])$/.test(markup.tag);
    return markup.children.map(words).join('') + (apart ? '\n' : '');
  };
  return parse(text)
    .blocks.map(({ markup }) => words(markup))
    .join('\n');
}

function buildTree(tokens: Token[]): Markup[] {
  const open: { token: Token; siblings: Markup[] }[] = [];
  let children: Markup[] = [];
  tokens.forEach((token, i) => {
    if (token.hidden) return;
    if (token.nesting === 1) {
      open.push({ token, siblings: children });
      children = [];
    } else if (token.nesting === -1) {
      const parent = open.pop()!;
      parent.siblings.push(container(parent.token, children));
      children = parent.siblings;
    } else if (token.type === 'inline') {
      children.push(...inline(token, tokens[i - 2]?.type === 'list_item_open'));
    } else {
      const inLink = open.some((parent) => parent.token.type === 'link_open');
      children.push(...leaf(token, inLink));
    }
  });
  return children;
}

function inline({ children }: Token, startsItem: boolean): Markup[] {
  const markup = buildTree(children ?? []);
  const [first, ...rest] = markup;
  const task = startsItem && typeof first === 'string' && TASK.exec(first);
  if (!task) return markup;
  return [{ kind: 'task', done: task[1] !== ' ' }, task.input.replace(TASK, ''), ...rest];
}

function container(token: Token, children: Markup[]): Markup {
  if (token.type === 'link_open') return link(String(token.attrGet('href')), children);
  const start = token.attrGet('start');
  const align = /left|center|right/.exec(String(token.attrGet('style')))?.[0];
  return element(token.tag, children, {
    ...(start !== null && { start: Number(start) }),
    ...(align && { class: align }),
  });
}

function link(href: string, children: Markup[]): Markup {
  if (WEB_LINK.test(href)) return element('a', children, { href, title: href });
  const label = children.map((child) => (typeof child === 'string' ? child : '')).join('');
  const citation = parseCitation(parser.normalizeLinkText(href)) ?? parseCitation(label);
  return citation ? { kind: 'citation', citation, children } : element('span', children);
}

function leaf({ type, tag, content, info }: Token, inLink: boolean): Markup[] {
  const cited = (): Markup[] =>
    (inLink ? [content] : splitCitations(content)).map((part) => {
      if (typeof part === 'string') return part;
      const { text, ...rest } = part;
      return { kind: 'citation', ...rest, children: [text] };
    });
  switch (type) {
    case 'fence':
    case 'code_block':
      return [{ kind: 'code', language: /\S*/.exec(info.trim())![0], text: content }];
    case 'code_inline': {
      // A span with several citations, or with code round one, is searched like prose.
      const citation = !inLink && !/:\d+\S*\s|[=;"'{]|\w\(/.test(content) && parseCitation(content);
      if (!citation) return [element('code', cited())];
      return [{ kind: 'citation', citation, children: [element('code', [content])] }];
    }
    case 'softbreak':
      return ['\n'];
    case 'hardbreak':
    case 'hr':
      return [element(tag, [])];
    default:
      // For an image, this is its description.
      return cited();
  }
}

function element(tag: string, children: Markup[], attributes: Attributes = {}): Markup {
  return { kind: 'element', tag, attributes, children };
}
