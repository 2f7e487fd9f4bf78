import type { MapSymbol } from '../map/types';
import type { Claim } from './types';

export interface CitedFile {
  path: string;
  lines: string[];
  /** Unset for a language that is not parsed. */
  symbols?: MapSymbol[];
}

/** Both count from 1. */
export interface LineRange {
  first: number;
  last: number;
}

export type ClaimResult =
  | { kind: 'holds' }
  /** The file declares the name, at another line. */
  | { kind: 'misplaced'; line: number }
  /** The lines lack the name. That is a fault only if the name is a symbol's. */
  | { kind: 'lacking'; isSurelySymbol: boolean };

const PREAMBLE = /^\s*(?:\/[/*]|\*|#|@|\[|template\b)/;
const UNFINISHED = /(?:[([,=&|+?]|=>)\s*$/;
const CONTINUATION = /^\s*(?:[)\]}{.]|where\b)/;
const VALUES = /^(?:property|variable|constant)$/;
const SNAKE_CASE_LANGUAGE = /\.(?:pyi?|rs|[ch])$/;

/** Whether the lines hold what the answer says. In doubt they do. */
export function examineClaim(source: CitedFile, range: LineRange, claim: Claim): ClaimResult {
  const { path, lines, symbols } = source;
  const { name } = claim;
  const around = (symbols ?? []).filter(
    ({ startLine, endLine }) => startLine <= range.last && range.first <= endLine,
  );
  const innermost = around.findLast(({ startLine }) => startLine <= range.first);
  const cited = lines.slice(range.first - 1, findStatementEnd(lines, range.last)).join('\n');
  const scope = symbols ? lines.slice((innermost?.startLine ?? 1) - 1, innermost?.endLine) : lines;
  const holds =
    [name, ...claim.code].some((word) => hasWord(cited, word)) ||
    around.some((symbol) => symbol.name === name || symbol.parent === name) ||
    [...claim.code, ...claim.words].some((word) => word === innermost?.name) ||
    (claim.isUse && innermost && hasWord(scope.join('\n'), name)) ||
    hasWord(findBlockHeads(lines, range.first).join('\n'), name);
  if (holds) return { kind: 'holds' };

  // It may be an ordinary word, or a product's name, which some code happens to use too.
  const isPlainWord = claim.written === 'prose' && !/^[a-z].*[A-Z_]/.test(name);
  const declared = (symbols ?? []).filter(
    (symbol) => symbol.name === name && !(isPlainWord && VALUES.test(symbol.kind)),
  );
  const [nearest] = declared.sort(
    (a, b) => Math.abs(a.line - range.first) - Math.abs(b.line - range.first),
  );
  if (nearest) return { kind: 'misplaced', line: nearest.line };

  // It may be a local name, the module's own, or a key that the code spells another way.
  if (isPlainWord || fold([path, ...scope].join('\n')).includes(fold(name)))
    return { kind: 'holds' };
  const looksLikeSymbol =
    /^[a-z].*[A-Z][a-z]/.test(name) || (/[a-z]_[a-z]/.test(name) && SNAKE_CASE_LANGUAGE.test(path));
  const isCode = claim.written === 'call' || (claim.written === 'code' && looksLikeSymbol);
  return { kind: 'lacking', isSurelySymbol: isCode && !lines.some((line) => hasWord(line, name)) };
}

function hasWord(text: string, word: string): boolean {
  return text.includes(word) && text.split(/[^\p{L}\p{N}_$]+/u).includes(word);
}

function fold(text: string): string {
  return text.toLowerCase().replace(/[-_]/g, '');
}

/** A comment or a decorator stands for what follows it, and a statement may take several lines. */
function findStatementEnd(lines: string[], line: number): number {
  const goesOn = (text = '', next = '') =>
    PREAMBLE.test(text) || UNFINISHED.test(text) || /^\s*\./.test(next);
  while (line < lines.length && goesOn(lines[line - 1], lines[line])) line++;
  return line;
}

/** The lines that open the blocks round a line, by indentation. They name nested functions too. */
function findBlockHeads(lines: string[], line: number): string[] {
  const heads: string[] = [];
  let depth = Infinity;
  for (let i = line - 1; i >= 0 && depth > 0; i--) {
    const text = lines[i] ?? '';
    const indent = text.search(/\S/);
    if (indent < 0 || indent >= depth) continue;
    heads.push(text);
    // What such a line belongs to starts further up, at the same indentation.
    depth = CONTINUATION.test(text) ? indent + 1 : indent;
  }
  return heads;
}
