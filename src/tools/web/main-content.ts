import type { Element } from '@mixmark-io/domino';

const NOT_CONTENT = [
  'script, style, noscript, template, svg, iframe, dialog, select, nav',
  '[role=navigation], [role=banner], [role=contentinfo], [role=search]',
  // A tab that is not selected holds the same example in another language.
  '[hidden]:not([role=tabpanel]):not([hidden=until-found]), [aria-hidden=true]:not([role=tabpanel])',
  'button, .linenos, .lineno, .line-number',
].join(', ');

/** The tags, ids and classes of what usually surrounds the content. */
const SURROUNDINGS =
  /(^|[\s_-])(header|footer|aside|side-?bar|nav(bar|igation)?|menu|toc|breadcrumbs?|cookies?)($|[\s_-])/i;

/** Where in doubt, it keeps too much: a reference page must not lose a list or an example. */
export function findMainContent(body: Element): Element {
  for (const element of selectAll(body, NOT_CONTENT)) {
    // The titles of sections that unfold are buttons.
    if (element.nodeName !== 'BUTTON' || !element.closest('h1, h2, h3, h4')) element.remove();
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
