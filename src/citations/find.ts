import type { Claim } from './types';

export interface Cited {
  /** `path`, `path:line` or `path:line-line`. */
  citation: string;
  /** As the model wrote it. */
  text: string;
  /** It may be no path, or include other words, so a miss proves nothing. */
  unsure?: true;
  claim?: Claim;
}

const MAX_CITATION_CHARS = 500;
const PLACE = /^(.+?)(?::|#L)(\d+)(?::\d+)?(?:[-–]L?(\d+))?$/;
/** A run of path characters, with `[id]` and `(group)` as whole parts, and then a line number. */
const IN_PROSE =
  /(?:\b[A-Za-z]:(?=[\\/]))?(?:[\p{L}\p{N}\p{M}_.@+$~\\/-]|(?<=\/)[[(]{1,2}[\w.-]+[\])]{1,2})+(:\d+(?::\d+)?(?:[-–]\d+)?(?!\w|\.\d))?/gu;
const FILE = /\.[A-Za-z][\w-]*$|[\\/]\p{L}[^\\/]*$|^(?:[A-Z][a-z]+file|LICENSE|README)$/u;
const HOST = /^\/\/|:\/\/|^[\w.-]+\.(?:com|org|net|io|dev|ai|cn|internal)$/;
/** Chinese and Japanese prose runs straight into a path, with no space between. */
const UNSPACED = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]+/u;

/** Reads text that is a citation and nothing else, as a code span or a link's target may be. */
export function parseCitation(text: string): string | undefined {
  if (text.length > MAX_CITATION_CHARS) return undefined;
  const [, path, from, to] = PLACE.exec(text) ?? [];
  if (!path || !FILE.test(path) || HOST.test(path)) return undefined;
  return `${path}:${from}${to ? `-${to}` : ''}`;
}

/** Reads a code span. One with several citations, or code round one, is for `splitCitations`. */
export function parseCodeSpan(text: string): Cited | undefined {
  if (/:\d+\S*\s|[=;"'{]|\w\(/.test(text)) return undefined;
  const citation = parseCitation(text);
  if (citation) return { citation, text };
  return isPath(text) ? { citation: text, text, unsure: true } : undefined;
}

/** Reads a link that does not lead to the web. `target` is already decoded. */
export function parseLink(target: string, text: string): Cited | undefined {
  const local = target.replace(/^file:\/\/(?:\/(?=[A-Za-z]:))?/, '');
  const citation = parseCitation(local) ?? parseCitation(text);
  if (citation) return { citation, text };
  const path = local.replace(/#.*/s, '');
  const hasScheme = /^[A-Za-z][\w+.-]+:/.test(path);
  if (!path || hasScheme || HOST.test(path) || path.length > MAX_CITATION_CHARS) return undefined;
  return { citation: path, text, ...(!FILE.test(path) && { unsure: true }) };
}

function isPath(text: string): boolean {
  if (text.length > MAX_CITATION_CHARS || /[*<>|,`]|^[-\s]|\s-/.test(text)) return false;
  return (FILE.test(text) || /\w[\\/]$/.test(text)) && !HOST.test(text);
}

export function splitCitations(prose: string): (string | Cited)[] {
  const parts: (string | Cited)[] = [];
  let done = 0;
  for (const { 0: word, 1: line, index } of prose.matchAll(IN_PROSE)) {
    if (!line) continue;
    const lead = UNSPACED.exec(word)?.[0] ?? '';
    const text = /\w/.test(word.charAt(lead.length)) ? word.slice(lead.length) : word;
    const citation = parseCitation(text);
    if (!citation) continue;
    const end = index + word.length;
    parts.push(prose.slice(done, end - text.length));
    parts.push({ citation, text, ...(UNSPACED.test(text) && { unsure: true }) });
    done = end;
  }
  return [...parts, prose.slice(done)].filter(Boolean);
}
