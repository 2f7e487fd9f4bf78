import { unescape } from 'node:querystring';
import { createDocument, type Element } from '@mixmark-io/domino';
import Turndown from 'turndown';
import { findMainContent, selectAll } from './main-content';

/** A noncharacter, which stands where the address's fragment points while the page is converted. */
const ANCHOR = '\uFDD0';

export interface Page {
  text: string;
  /** Where in `text` the address's fragment points. */
  start: number;
}

export function convertHtml(html: string, url: URL): Page {
  const document = createDocument(html, true);
  if (!document.body) return { text: '', start: 0 };
  const base = resolveLink(document.querySelector('base[href]')?.getAttribute('href'), url) ?? url;
  const id = unescape(url.hash.slice(1));
  selectAll(document.body, '[id], a[name]')
    .find((element) => id && (element.getAttribute('id') ?? element.getAttribute('name')) === id)
    ?.before(ANCHOR);

  const content = findMainContent(document.body);
  for (const lineEnd of selectAll(content, 'pre br')) lineEnd.after('\n');
  for (const line of selectAll(content, 'pre div')) {
    if (!line.textContent.endsWith('\n')) line.after('\n');
  }
  markRows(content);
  const body = createConverter(url, base).turndown(content);
  const needsTitle = body && document.title && !content.querySelector('h1');
  const marked = needsTitle ? `# ${document.title}\n\n${body}` : body;
  const [before = '', ...after] = marked.split(new RegExp(`(?<=^|\\n)${ANCHOR}\\n+|${ANCHOR}`));
  return {
    text: before + after.join(''),
    start: after.length === 0 ? 0 : before.lastIndexOf('\n') + 1,
  };
}

function createConverter(url: URL, base: URL): Turndown {
  const converter = new Turndown({
    bulletListMarker: '-',
    hr: '---',
    br: '',
    blankReplacement: (_, element: Element & { isBlock: boolean }) => formatBlank(element),
  });
  // Nothing renders this Markdown, and a model would copy the backslash in `snake\_case`.
  converter.escape = (text) => text;
  const add = (selector: string, convert: (content: string, element: Element) => string) =>
    converter.addRule(selector, {
      filter: ({ nodeName }: Element) => selector.toUpperCase().split(' ').includes(nodeName),
      replacement: convert,
    });
  add('pre', (_, element) => formatCode(element));
  add('a', (content, element) => formatLink(content, element, url, base));
  add('img', (_, element) => {
    const description = element.getAttribute('alt')?.trim();
    return description ? `[Image: ${description}]` : '';
  });
  add(
    'h1 h2 h3 h4 h5 h6',
    (content, { nodeName }) => `\n\n${'#'.repeat(Number(nodeName[1]))} ${content.trim()}\n\n`,
  );
  // Inside code, a mark of emphasis would be read as part of the name.
  converter.addRule('emphasis in code', {
    filter: (element: Element) =>
      /^(EM|I|STRONG|B)$/.test(element.nodeName) && !!element.closest('code'),
    replacement: (content) => content,
  });
  add('del s', (content) => `~~${content}~~`);
  add('dt', (content) => `\n\n${content.trim()}\n`);
  add('th td', (content, cell) => (holdsBlocks(cell) ? `\n\n${content}\n\n` : formatCell(content)));
  add('tr', (content, row) => (holdsBlocks(row) ? content : formatRow(content, row)));
  add('thead tbody tfoot', (content) => content);
  return converter;
}

function formatCode(pre: Element): string {
  const code = pre.textContent.replace(/\n+$/, '');
  const holders = [pre.querySelector('code'), pre, pre.parentNode, pre.parentNode?.parentNode];
  const classes = holders.map((element) => element?.className).join(' ');
  const language = /\b(?:language|lang|highlight(?:-source)?)-([\w+#]+)/.exec(classes)?.[1] ?? '';
  const longest = (code.match(/`+/g) ?? []).reduce((max, run) => Math.max(max, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `\n\n${fence}${language}\n${code}\n${fence}\n\n`;
}

function formatLink(content: string, link: Element, url: URL, base: URL): string {
  const target = resolveLink(link.getAttribute('href'), base);
  const label = content.trim();
  if (!target || !label || label.includes('\n')) return content;
  const isSamePage = target.href.split('#')[0] === url.href.split('#')[0];
  if (!isSamePage) return `[${label}](${target.href})`;
  // The sign beside a heading that links to it.
  return /^[#¶§🔗\u200B]$/u.test(label) ? '' : content;
}

function resolveLink(href: string | null | undefined, base: URL): URL | undefined {
  const url = href && URL.canParse(href, base.href) ? new URL(href, base) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

/** Once, since a search from each cell would take seconds in a long table. */
function markRows(content: Element): void {
  for (const table of selectAll(content, 'table')) {
    table.querySelector('tr')?.setAttribute('data-row', 'first');
  }
  for (const block of selectAll(content, 'pre, table, h1, h2, h3')) {
    block.closest('tr')?.setAttribute('data-row', 'layout');
  }
}

/** Whether this row, or this cell's, would not fit on a line. */
function holdsBlocks(part: Element): boolean {
  const row = part.nodeName === 'TR' ? part : part.parentNode;
  return row?.getAttribute('data-row') === 'layout';
}

function formatCell(content: string): string {
  return ` ${content.trim().replace(/\s+/g, ' ').replaceAll('|', '\\|')} |`;
}

/** An empty cell must keep its place, or the columns after it would shift. */
function formatBlank(element: Element & { isBlock: boolean }): string {
  if (/^T[DH]$/.test(element.nodeName) && !holdsBlocks(element)) return formatCell('');
  return element.isBlock ? '\n\n' : '';
}

function formatRow(cells: string, row: Element): string {
  const isFirst = row.getAttribute('data-row') === 'first';
  return `\n|${cells}${isFirst ? `\n|${' --- |'.repeat(row.children.length)}` : ''}`;
}
