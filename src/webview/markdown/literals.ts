import type { MarkdownIt, StateCore, StateInline } from 'markdown-it';

/** `__init__` is not bold, and `_private` starts no emphasis. */
const NAME = /__[A-Za-z]\w{0,40}?__|_[a-z]\w{0,80}\b(?<!_)/y;
/** `handlers[name](event)` is no link. */
const CALL = /(?<=[A-Za-z\d\]])\[[^[\]]*\]\((?!https?:)/y;
/** `char *name` starts no emphasis. */
const POINTER = /(?<=\b(?:char|int|void|FILE|\w{1,30}_t) )\*{1,2}(?=\w+(?![\w*]))/y;
/** How far round a backslash its word is read. */
const WORD_CHARS = 200;
/** A word with a drive, a file's extension, or a backslash that could escape nothing. */
const PATH_OR_PATTERN = /\b[A-Za-z]:\\|\\[\p{L}\p{N}\\]|\\\.\.?\\|\\__|\.[A-Za-z]\w*\W*$/u;
const MARK = /[*_`[\]<>$~|#&]/;
const STARTS_BLOCK = /(?:^|\n)(?:\\[-+=]|\d+\\[.)])$/;
const CJK = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\u3000-\u303f\uff00-\uffef]/u;

/**
 * CommonMark takes characters out of paths, globs, names and arithmetic, which replies about code
 * are full of. Where a mark may be either, this keeps it: a stray star does less harm than a lost one.
 */
export function keepLiterals(parser: MarkdownIt): void {
  parser.disable('entity');
  parser.inline.ruler.before('escape', 'literal', (state, silent) => {
    const literal = readLiteral(state);
    if (!literal || state.pos + literal.length > state.posMax) return false;
    if (!silent) state.pending += literal;
    state.pos += literal.length;
    return true;
  });
  parser.inline.State = class extends parser.inline.State {
    override scanDelims(start: number, canSplitWord: boolean) {
      const run = super.scanDelims(start, canSplitWord);
      const marks = this.src.slice(start, start + run.length);
      const before = this.src.charAt(start - 1);
      const after = this.src.slice(start + run.length, start + run.length + WORD_CHARS);
      return {
        length: run.length,
        can_open: run.can_open && mayOpen(before, marks, after),
        can_close: run.can_close && mayClose(before, marks, after),
      };
    }
  };
  // `>= 18` is no quotation. The last rule is the paragraph's.
  const readParagraph = parser.block.ruler.getRules('').at(-1)!;
  parser.block.ruler.before('blockquote', 'comparison', (state, line, end, silent) => {
    const start = state.bMarks[line]! + state.tShift[line]!;
    return state.src.startsWith('>=', start) && readParagraph(state, line, end, silent);
  });
  parser.core.ruler.after('block', 'cells', restoreCells);
}

function readLiteral({ src, pos }: StateInline): string | undefined {
  switch (src[pos]) {
    case '\\':
      return isEscape(src, pos) ? undefined : '\\';
    case '_':
      NAME.lastIndex = pos;
      return NAME.exec(src)?.[0];
    case '*':
      POINTER.lastIndex = pos;
      return POINTER.exec(src)?.[0];
    case '[':
      CALL.lastIndex = pos;
      return CALL.test(src) ? '[' : undefined;
    default:
      return undefined;
  }
}

/** A backslash escapes only what would otherwise be markup, and never inside a path. */
function isEscape(src: string, pos: number): boolean {
  const before = src.slice(Math.max(0, pos - WORD_CHARS), pos);
  if (STARTS_BLOCK.test(before + src.slice(pos, pos + 2))) return true;
  if (!MARK.test(src.charAt(pos + 1))) return false;
  const word = before.split(/\s/).at(-1)! + src.slice(pos, pos + WORD_CHARS).split(/\s/, 1)[0]!;
  return !PATH_OR_PATTERN.test(word) || (word.startsWith('\\*') && !word.includes('\\', 1));
}

/** Emphasis begins a word: not in `a*b`, `x**2`, `*.ts` or `src/*`. */
function mayOpen(before: string, marks: string, after: string): boolean {
  if (/[A-Za-z\d)\]]/.test(before)) return CJK.test(after.charAt(0));
  if (/[/\\.]/.test(before)) return marks.length > 1 && /^[\p{L}\p{N}`]/u.test(after);
  if (marks === '*') return !/^[./\\),;\]]|^_\w+\./.test(after) && !/[_-]/.test(before);
  // A route in bold, unless the next stars follow a slash too.
  return !/^[/\\](?:[^*]*[/\\])?\*/.test(after);
}

function mayClose(before: string, marks: string, after: string): boolean {
  if (/[/\\]/.test(before)) return marks.length > 1 && !/^[/\\]|^\.\w/.test(after);
  if (marks === '*') return !/^[A-Za-z\d(]|^\.[a-z]/.test(after) || CJK.test(before);
  return true;
}

/** Tables drop the cells beyond the header's, which is where a `|` in code pushes the last ones. */
function restoreCells({ src, tokens }: StateCore): void {
  let lines: string[] | undefined;
  tokens.forEach(({ type, map }, at) => {
    if (type !== 'tr_open' || tokens[at + 1]?.type !== 'td_open') return;
    const cells = [];
    for (let i = at + 1; tokens[i]?.type === 'td_open'; i += 3) cells.push(tokens[i + 1]!);
    const line = (lines ??= src.split('\n'))[map![0]]!.replace(/^[\s>]*\|?|(?<!\\)\|\s*$/g, '');
    if (line.split(/(?<!\\)\|/).length <= cells.length) return;
    const texts = splitRow(line);
    cells.forEach((cell, i) => {
      const own = texts.slice(i, i === cells.length - 1 ? undefined : i + 1);
      cell.content = own.join('|').replaceAll('\\|', '|').trim();
    });
  });
}

function splitRow(line: string): string[] {
  const texts = [''];
  for (const [piece] of line.matchAll(/\\\||(`+).*?\1|[^|`\\]+|./g)) {
    if (piece === '|') texts.push('');
    else texts[texts.length - 1] += piece;
  }
  return texts;
}
