import { diffChars } from 'diff';
import { matchLineEndings } from '../../changes/line-diff';
import { detectEol, toLf } from '../../files/lines';
import { foldLookAlikes } from '../../files/look-alike';
import { reindented } from './reindent';

/** Where the old text is, in the file's text with line feeds for line ends. */
export interface TextMatch {
  start: number;
  end: number;
  /** From 1. */
  line: number;
  replacement: string;
}

/** Every place that holds `oldText` but for line ends, overlapping ones included. */
export function exactMatches(text: string, oldText: string, newText: string): TextMatch[] {
  const plain = toLf(text);
  const wanted = toLf(oldText);
  const replacement = toLf(newText);
  const matches: TextMatch[] = [];
  let line = 1;
  let counted = 0;
  for (let start = plain.indexOf(wanted); start >= 0; start = plain.indexOf(wanted, start + 1)) {
    for (; counted < start; counted++) if (plain[counted] === '\n') line++;
    matches.push({ start, end: start + wanted.length, line, replacement });
  }
  return matches;
}

/** Every place that differs only in look-alike characters. What the edit leaves alone keeps them. */
export function lookAlikeMatches(text: string, oldText: string, newText: string): TextMatch[] {
  // Only characters with one plain look-alike are folded, so that offsets hold.
  const fold = (some: string) =>
    some.replace(/[^\0-~]/g, (char) =>
      foldLookAlikes(char).length === 1 ? foldLookAlikes(char) : char,
    );
  const plain = toLf(text);
  const asked = toLf(oldText);
  const wanted = toLf(newText);
  return exactMatches(fold(plain), fold(asked), wanted).map((match) => {
    let at = match.start;
    const pieces = diffChars(asked, wanted).map(({ value, added, removed }) => {
      if (added) return value;
      at += value.length;
      return removed ? '' : plain.slice(at - value.length, at);
    });
    return { ...match, replacement: pieces.join('') };
  });
}

/** Every place that differs only in the space around its lines. The replacement gets the file's. */
export function indentedMatches(text: string, oldText: string, newText: string): TextMatch[] {
  const lines = toLf(text).split('\n');
  const olds = toLf(oldText).split('\n');
  const wanted = olds.map((line) => line.trimStart());
  const last = wanted.length - 1;
  const matches: TextMatch[] = [];
  if (oldText.trim() === '') return matches;
  for (let at = 0, start = 0; at + last < lines.length; start += lines[at++]!.length + 1) {
    const fits = wanted.every((want, index) => {
      const line = lines[at + index]!.trimStart();
      return index === last ? line.startsWith(want) : line.trimEnd() === want.trimEnd();
    });
    if (!fits) continue;
    const found = lines.slice(at, at + last + 1);
    const untouched = olds[last]
      ? found[last]!.trimStart().slice(wanted[last]!.length)
      : found[last]!;
    const end = start + found.join('\n').length - untouched.length;
    const asFound = new Map(olds.slice(0, last).map((old, index) => [old, found[index]!]));
    const news = toLf(newText).split('\n');
    const replacement = reindented(news, olds, found)
      ?.map((line, index) => (index < news.length - 1 && asFound.get(news[index]!)) || line)
      .join('\n');
    if (replacement !== undefined) matches.push({ start, end, line: at + 1, replacement });
  }
  return matches;
}

/** Splices by offset, so that nothing outside the matches changes. Overlaps are skipped. */
export function replaced(text: string, matches: readonly TextMatch[]): string {
  let plain = 0;
  let real = 0;
  const readTo = (offset: number): string => {
    const from = real;
    for (; plain < offset; plain++) real += text[real] === '\r' && text[real + 1] === '\n' ? 2 : 1;
    return text.slice(from, real);
  };
  const usual = detectEol(text) ?? '\n';
  let result = '';
  for (const { start, end, replacement } of matches) {
    if (start < plain) continue;
    result += readTo(start);
    const old = readTo(end);
    const eol = replacement.includes('\n') ? detectEol(text.slice(real - old.length)) : undefined;
    result += matchLineEndings(old, replacement, eol ?? usual);
  }
  return result + text.slice(real);
}

/** The run of lines most like `oldText`, scored from 0 to 1 by shared three-letter pieces. */
export function nearest(
  text: string,
  oldText: string,
): { line: number; lines: string[]; score: number } {
  const lines = toLf(text).split('\n');
  const olds = toLf(oldText).trim().split('\n');
  const wanted = new Set(olds.flatMap(splitPieces));
  const size = Math.min(olds.length, lines.length);
  const scores = lines.map((line) => {
    const pieces = new Set(splitPieces(line));
    const shared = [...pieces].filter((piece) => wanted.has(piece)).length;
    return shared && shared ** 2 / pieces.size / wanted.size;
  });
  let best = { at: 0, score: 0 };
  let sum = 0;
  scores.forEach((score, index) => {
    sum += score - (scores[index - size] ?? 0);
    if (sum > best.score + 1e-9) best = { at: Math.max(0, index - size + 1), score: sum };
  });
  const from = Math.max(0, best.at - 1);
  return { line: from + 1, lines: lines.slice(from, best.at + size + 1), score: best.score };
}

function splitPieces(line: string): string[] {
  const padded = ` ${line.trim().toLowerCase()} `;
  return Array.from({ length: padded.length - 2 }, (_, at) => padded.slice(at, at + 3));
}
