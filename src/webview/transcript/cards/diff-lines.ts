import { diffArrays } from 'diff';
import { splitScopes, type Scoped } from '../../markdown/highlight';

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;
const WORD = /\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{N}\p{M}_$])+|[ \t]+|[^]/gu;
/** Beyond these, lines were rewritten and not changed, and marks would only be noise. */
const MAX_CHANGED_WORDS = 200;
const MAX_CHANGED_SHARE = 0.7;

export interface Run extends Scoped {
  isChanged?: boolean;
}

export interface DiffLine {
  /** As in a unified diff: `@` starts a hunk, and `\` says that the line above has no end. */
  sign: string;
  /** In the old file for a removed line, and otherwise in the new one. */
  number?: number;
  text: string;
  runs: Run[];
}

/** Numbers and colours the lines of unified hunks, and marks the words that differ. */
export function readDiffLines(unified: string[], language: string): DiffLine[] {
  const hunks: DiffLine[][] = [[]];
  let [before, after] = [1, 1];
  for (const source of unified) {
    const [sign, text] = [source.charAt(0) || ' ', source.slice(1)];
    const line: DiffLine = { sign, text, runs: [{ text }] };
    const start = HUNK.exec(source);
    if (start) {
      [before, after] = [Number(start[1]), Number(start[2])];
      hunks.push([]);
    }
    if (sign === ' ' || sign === '-') line.number = before++;
    if (sign === ' ' || sign === '+') line.number = after++;
    hunks.at(-1)!.push(line);
  }
  for (const hunk of hunks) {
    // Each side is coloured as the code it is, since a string or a comment may span lines.
    for (const own of '-+') {
      const side = hunk.filter(({ sign }) => sign === own || sign === ' ');
      splitScopes(joinLines(side), language)?.forEach(
        (runs, i) => side[i] && (side[i].runs = runs),
      );
    }
    const code = hunk.filter(({ sign }) => sign !== '\\');
    const signs = code.map(({ sign }) => sign).join('');
    for (const { 0: all, 1: removed, index } of signs.matchAll(/(?<!-)(-+)\++/g)) {
      const middle = index + removed!.length;
      markWords(code.slice(index, middle), code.slice(middle, index + all.length));
    }
  }
  return hunks.flat();
}

function joinLines(lines: DiffLine[]): string {
  return lines.map(({ text }) => text).join('\n');
}

function markWords(removed: DiffLine[], added: DiffLine[]): void {
  const split = (lines: DiffLine[]) => [...(joinLines(lines).match(WORD) ?? [])];
  const changes = diffArrays(split(removed), split(added), { maxEditLength: MAX_CHANGED_WORDS });
  if (!changes) return;
  for (const [lines, own, other] of [
    [removed, 'removed', 'added'],
    [added, 'added', 'removed'],
  ] as const) {
    // A mask has a `1` for each character that changed.
    const masks = changes
      .filter((change) => !change[other])
      .map((change) => change.value.join('').replace(/[^\n]/g, change[own] ? '1' : '0'))
      .join('')
      .split('\n');
    lines.forEach((line, i) => applyMask(line, masks[i]!));
  }
}

function applyMask(line: DiffLine, mask: string): void {
  const words = mask.slice(line.text.search(/\S|$/));
  if (words.replaceAll('0', '').length > words.length * MAX_CHANGED_SHARE) return;
  // A lone space between two changes would cut one mark in two.
  const joined = mask.replace(/(?<=1)0(?=1)/g, (kept, at: number) =>
    line.text[at] === ' ' ? '1' : kept,
  );
  let at = 0;
  line.runs = line.runs.flatMap(({ text, scope }) =>
    Array.from(joined.slice(at, (at += text.length)).matchAll(/0+|1+/g), ({ 0: bits, index }) => ({
      text: text.slice(index, index + bits.length),
      scope,
      isChanged: bits.startsWith('1'),
    })),
  );
}
