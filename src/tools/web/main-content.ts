import type { Element } from '@mixmark-io/domino';

const NOT_CONTENT = [
  'script, style, noscript, template, svg, iframe, dialog, select, nav',
  '[role=navigation], [role=banner], [role=contentinfo], [role=search]',
  'button, .linenos, .lineno, .line-number',
].join(', ');

const HIDDEN = ['[hidden]:not([hidden=until-found])', '[aria-hidden=true]']
  .map((selector) => `${selector}:not([role=tabpanel])`)
  .join(', ');

/** The tags, ids and classes of what usually surrounds the content. */
const SURROUNDINGS =
  /(^|[\s_-])(header|footer|aside|side-?bar|nav(bar|igation)?|menu|toc|breadcrumbs?|cookies?)($|[\s_-])/i;

/** Where in doubt, it keeps too much: a reference page must not lose a list or an example. */
export function findMainContent(body: Element): Element {
  for (const element of selectAll(body, NOT_CONTENT)) {
    // The titles of sections that unfold are buttons.
    if (element.nodeName !== 'BUTTON' || !element.closest('h1, h2, h3, h4')) element.remove();
  }
  for (const element of selectAll(body, HIDDEN)) {
    // Scripts show such a part later: another language's example, or all of a streamed page.
    if (!element.querySelector('main, h1, pre')) element.remove();
  }
  const [main, another] = selectAll(body, 'main, [role=main]');
  if (main?.textContent.trim() && (!another || main.contains(another))) return main;

  const total = countProse(body);
  for (const element of selectAll(body, 'header, footer, aside, div, ul, td')) {
    const names = `${element.nodeName} ${element.getAttribute('id')} ${element.className}`;
    if (!SURROUNDINGS.test(names) || element.closest('article, pre')) continue;
    if (!element.querySelector('pre, h1') && countProse(element) < total / 2) element.remove();
  }
  return body;
}

/** Characters outside links. */
function countProse(root: Element): number {
  const count = ({ textContent }: Element) => textContent.replace(/\s+/g, '').length;
  return selectAll(root, 'a').reduce((rest, link) => rest - count(link), count(root));
}

export function selectAll(root: Element, selector: string): Element[] {
  return Array.from(root.querySelectorAll(selector));
}
