import type { Token } from 'markdown-it';
import { parseCodeSpan, parseLink, splitCitations, type Cited } from '../../citations/find';
import { nameCitations, type Piece } from '../../citations/names';
import { decodeLink, parser, WEB_LINK } from './parser';

/** Markdown becomes this tree and never a string of HTML, so text cannot turn into markup. */
export type Markup =
  | string
  | { kind: 'element'; tag: string; attributes: Attributes; children: Markup[] }
  | { kind: 'citation'; cited: Cited; children: Markup[] }
  | { kind: 'code'; info: string; text: string }
  | { kind: 'diagram'; text: string }
  | { kind: 'math'; tex: string; source: string; display: boolean }
  | { kind: 'task'; done: boolean };

interface Attributes {
  href?: string;
  title?: string;
  start?: number;
  value?: number;
  class?: string;
  dir?: 'auto';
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

const TASK = /^\[([ xX])\] /;
/** More text can change the last block, or join it to the one before, as in a list. */
const OPEN_BLOCKS = 2;
/** Nobody listens to more, and the rest is there to read. */
const MAX_SPOKEN_CHARS = 12_000;

/** When the text extends that of `previous`, finished blocks are kept and not parsed again. */
export function parse(text: string, previous?: ParsedMarkdown): ParsedMarkdown {
  const source = text.replace(/\r\n?/g, '\n');
  const old = previous && source.startsWith(previous.source) ? previous.blocks : [];
  const kept = old.slice(0, -OPEN_BLOCKS);
  const from = kept.length > 0 ? old[kept.length]!.start : 0;
  const rest = source.slice(from);
  const lineStarts = findLineStarts(rest);
  const tokens = parser.parse(rest, {});
  const firsts = tokens.filter((token) => token.level === 0 && token.nesting >= 0);
  const blocks = buildTree(tokens).map((markup, i) => ({
    start: from + lineStarts[firsts[i]!.map![0]]!,
    markup,
  }));
  return { source, blocks: [...kept, ...blocks] };
}

export function findLineStarts(text: string): number[] {
  return [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
}

/** The words alone, for reading aloud. */
export function plainText(text: string): string {
  return parse(text.slice(0, MAX_SPOKEN_CHARS))
    .blocks.map(({ markup }) => readWords(markup))
    .join('\n');
}

function readWords(markup: Markup): string {
  if (typeof markup === 'string') return markup;
  switch (markup.kind) {
    case 'code':
    case 'diagram':
      return markup.text;
    case 'math':
      return markup.tex;
    case 'task':
      return '';
    case 'citation':
    case 'element': {
      const apart = markup.kind === 'element' && /^(?:li|t[dh]|br)$/.test(markup.tag);
      return markup.children.map(readWords).join('') + (apart ? '\n' : '');
    }
  }
}

function buildTree(tokens: Token[], inCell = false): Markup[] {
  const open: { token: Token; siblings: Markup[] }[] = [];
  let children: Markup[] = [];
  tokens.forEach((token, i) => {
    if (token.hidden) return;
    if (token.nesting === 1) {
      open.push({ token, siblings: children });
      children = [];
    } else if (token.nesting === -1) {
      const parent = open.pop()!;
      parent.siblings.push(buildContainer(parent.token, children, open.at(-1)?.token));
      children = parent.siblings;
    } else if (token.type === 'inline') {
      children.push(...buildInline(token, tokens[i - 1]!, tokens[i - 2]));
    } else {
      const inLink = open.some((parent) => parent.token.type === 'link_open');
      children.push(...buildLeaf(token, inLink, inCell));
    }
  });
  return children;
}

function buildInline({ children }: Token, parent: Token, grandparent?: Token): Markup[] {
  const inCell = /^t[dh]$/.test(parent.tag);
  const markup = buildTree(children ?? [], inCell);
  // A cell's citations are named with the rest of its row.
  if (!inCell) nameCitations(markup.flatMap(listPieces));
  const [first, ...rest] = markup;
  const startsItem = grandparent?.type === 'list_item_open';
  const task = startsItem && typeof first === 'string' && TASK.exec(first);
  if (!task) return markup;
  return [{ kind: 'task', done: task[1] !== ' ' }, task.input.replace(TASK, ''), ...rest];
}

function listPieces(markup: Markup): Piece[] {
  if (typeof markup === 'string') return [markup];
  if (markup.kind === 'citation') return [markup.cited];
  if (markup.kind !== 'element') return [];
  const pieces = markup.children.flatMap(listPieces);
  if (markup.tag === 'br') return ['. '];
  if (markup.tag === 'td') return [...pieces, ' | '];
  const isCode = markup.tag === 'code' && pieces.every((piece) => typeof piece === 'string');
  return isCode ? [{ code: pieces.join('') }] : pieces;
}

function buildContainer(token: Token, children: Markup[], parent?: Token): Markup {
  if (token.type === 'link_open') return buildLink(String(token.attrGet('href')), children);
  if (token.tag === 'tr') nameCitations(children.flatMap(listPieces));
  const start = token.attrGet('start');
  const align = /left|center|right/.exec(String(token.attrGet('style')))?.[0];
  // Items keep their own numbers, unless they all repeat the first.
  const isNumbered = parent?.tag === 'ol' && +token.info !== Number(parent.attrGet('start') ?? 1);
  return element(token.tag, children, {
    ...(start !== null && { start: Number(start) }),
    ...(isNumbered && { value: +token.info }),
    ...(align && { class: align }),
    ...(token.block && token.level === 0 && { dir: 'auto' }),
  });
}

function buildLink(href: string, children: Markup[]): Markup {
  if (WEB_LINK.test(href)) return element('a', children, { href, title: href });
  const cited = parseLink(decodeLink(href), children.map(readWords).join(''));
  return cited ? { kind: 'citation', cited, children } : element('span', children);
}

function buildLeaf(token: Token, inLink: boolean, inCell: boolean): Markup[] {
  const { type, content, markup: source } = token;
  const cite = (text: string): Markup[] =>
    (inLink ? [text] : splitCitations(text)).map((cited) =>
      typeof cited === 'string' ? cited : { kind: 'citation', cited, children: [cited.text] },
    );
  switch (type) {
    case 'fence':
    case 'code_block':
      return [buildFence(token)];
    case 'math':
    case 'math_display':
      return [{ kind: 'math', tex: content, source, display: type === 'math_display' }];
    case 'code_inline': {
      const cited = !inLink && parseCodeSpan(content);
      if (!cited) return [element('code', cite(content))];
      return [{ kind: 'citation', cited, children: [element('code', [content])] }];
    }
    case 'image': {
      // Never loaded, since an address can carry data out.
      const href = String(token.attrGet('src'));
      return [inLink ? content : buildLink(href, [content || decodeLink(href)])];
    }
    case 'softbreak':
    case 'hardbreak':
      return [element('br', [])];
    case 'hr':
      return [element('hr', [])];
    default:
      // A cell has no other way to break a line. Elsewhere the reply is about the tag.
      return (inCell ? content.split(/<br ?\/?>/i) : [content]).flatMap((line, i) => [
        ...(i > 0 ? [element('br', [])] : []),
        ...cite(line),
      ]);
  }
}

function buildFence({ info, content, map }: Token): Markup {
  const text = content.replace(/\n$/, '');
  const language = info.trim().toLowerCase();
  // One that is still being written is shown as it comes.
  const isDrawable = /^(?:mermaid|math)$/.test(language);
  if (!isDrawable || map![1] - map![0] < text.split('\n').length + 2) {
    return { kind: 'code', info: info.trim(), text };
  }
  return language === 'math'
    ? { kind: 'math', tex: text, source: text, display: true }
    : { kind: 'diagram', text };
}

function element(tag: string, children: Markup[], attributes: Attributes = {}): Markup {
  return { kind: 'element', tag, attributes, children };
}
