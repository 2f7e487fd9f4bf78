import type { MarkdownIt, StateBlock, StateInline } from 'markdown-it';

/** Each has the TeX as its first group. */
const INLINE = [
  // Dollars must hug it and stand apart from words, which `$5 or $6` and `$HOME/$USER` do not.
  /(?<![\w$])\$(?![\s$;,.)]|[\d.,]+[kKMB]?[,;.]? \p{L}{2})((?:\\.|[^$`\\\n]){1,1000})(?<![\s/:,("=，、])\$(?![\w{($])/uy,
  /(?<![\w\\])\\\(([^`]{1,1000}?)\\\)/y,
];
const DISPLAY = [
  /(?<![\w$])\$\$(?=\S| [^$]*[\\^_=+<>])([^$`]{1,4000})\$\$(?![\w$])/y,
  // Round plain words, these are escaped brackets.
  /(?<![\w\\])\\\[(?=[^\]]*[\^_=]|[^\]]*\\\w)([^`]{1,4000}?)\\\]/y,
];
/** Plain words, or a group of a regular expression. As maths they would lose spaces and marks. */
const NOT_MATH = /^[^\\^_=]*\p{L}{2} \p{L}{2}[^\\^_=]*$|^\p{L}{4,}$|^(?:\.[*+]|\[\^)/u;
const CLOSERS = new Map([
  ['$$', '$$'],
  ['\\[', '\\]'],
]);

/** Adds `math` and `math_display` tokens, whose `content` is the TeX and `markup` the whole source. */
export function readMath(parser: MarkdownIt): void {
  parser.inline.ruler.after('text', 'math', readInline);
  parser.block.ruler.before('table', 'math', readBlock, { alt: ['paragraph', 'list'] });
}

function readInline(state: StateInline, silent: boolean): boolean {
  if (!'$\\'.includes(state.src.charAt(state.pos))) return false;
  for (const pattern of [...DISPLAY, ...INLINE]) {
    pattern.lastIndex = state.pos;
    const [markup, content = ''] = pattern.exec(state.src) ?? [];
    if (!markup || pattern.lastIndex > state.posMax || NOT_MATH.test(content)) continue;
    const type = DISPLAY.includes(pattern) ? 'math_display' : 'math';
    if (!silent) Object.assign(state.push(type, '', 0), { markup, content });
    state.pos += markup.length;
    return true;
  }
  return false;
}

/** From an opener alone on its line, since lines of TeX may look like lists or headings. */
function readBlock(state: StateBlock, first: number, end: number, silent: boolean): boolean {
  const read = (line: number) =>
    state.src.slice(state.bMarks[line]! + state.tShift[line]!, state.eMarks[line]).trimEnd();
  const opener = read(first);
  const closer = CLOSERS.get(opener);
  // Under a paragraph that opened a formula, the same dollars close it.
  if (!closer || (silent && first > 0 && hasOpenFormula(read, first))) return false;
  if (silent) return true;
  const lines = [opener];
  let isClosed = false;
  while (!isClosed && first + lines.length < end && !state.isEmpty(first + lines.length)) {
    lines.push(read(first + lines.length));
    isClosed = lines.at(-1)!.endsWith(closer);
  }
  const markup = lines.join('\n');
  const token = state.push(isClosed ? 'math_display' : 'code_block', '', 0);
  token.markup = markup;
  token.content = isClosed ? markup.slice(opener.length, -closer.length) : markup;
  token.map = [first, (state.line = first + lines.length)];
  return true;
}

function hasOpenFormula(read: (line: number) => string, below: number): boolean {
  for (let line = below - 1; line >= 0 && read(line); line--) {
    const marks = read(line).split('$$').length - 1;
    if (marks > 0) return marks % 2 === 1 && !read(line).endsWith('$$');
  }
  return false;
}
