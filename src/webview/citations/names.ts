import type { Cited } from './citations';

/** A paragraph, list item or table row in reading order. A citation's label is inside its piece. */
export type Piece = string | { code: string } | Cited;

const NAME = String.raw`[\p{L}_$][\p{L}\p{N}_$]*`;
const QUALIFIED = String.raw`(?:${NAME}(?:\.|::|#|->))*(${NAME})`;
const KEYWORD = 'async|class|const|def|enum|fn|func|function|interface|struct|trait|type';
const SYMBOL = new RegExp(
  String.raw`^(?:(?:${KEYWORD}) )*[@.#]?${QUALIFIED}(?:<.*>)?(\(.*\))?$`,
  'u',
);
const KIND =
  'class|component|constant|enum|function|helper|hook|interface|method|struct|trait|type';
/** Without a code span, only its spelling or the word beside it shows that a word is a name. */
const IN_PROSE = new RegExp(
  String.raw`(?<![\w./-])(?:[\w$]+\.)*(?:[\w$]+\(\)|[\w$]*(?:[a-z][A-Z]|[a-z]_[a-z])[\w$]*|(?<=\b(?:${KIND}) )(?!(?:in|at|is|on)\b)\w+)(?![\w/-]|\.\w)`,
  'g',
);
/** What may stand between a name and the citation that says where it is. */
const BEFORE_CITATION = new RegExp(
  String.raw`^\s*(?:${KIND}|函数|方法|类)?[\s,，:：(（[|—–→-]*(?:(?:which )?is )?(?:(?:defined|declared|implemented|located|found|lives) )?(?:in|at|on|see|(?:定义|实现)?[在于]|位于|见)?[\s(（]*$`,
);
const AFTER_CITATION = new RegExp(
  String.raw`^(?:[\s:：(（|—–→-]*|\s+(?:defines|declares|implements|holds|contains|has|is)\s+|\s*(?:定义了|中的|的)\s*)(?:the )?(?:(?:${KIND}) )?$`,
);
const SENTENCE_END = /[.!?](?=\s)|[。！？]/;
const MAX_NEARBY = 60;

type Token = { gap: string } | { name: string; isCall: boolean } | { code: string } | Cited;

/** Tells each citation which symbol it is said to show, and what else its sentence mentions. */
export function nameCitations(pieces: readonly Piece[]): void {
  if (!pieces.some((piece) => typeof piece !== 'string' && 'citation' in piece)) return;
  const sentences: Token[][] = [[]];
  for (const piece of pieces) {
    if (typeof piece !== 'string') {
      sentences.at(-1)!.push('code' in piece ? (parseName(piece.code) ?? piece) : piece);
      continue;
    }
    piece.split(SENTENCE_END).forEach((text, i) => {
      if (i > 0) sentences.push([]);
      sentences.at(-1)!.push(...splitNames(text));
    });
  }
  sentences.forEach(nameSentence);
}

function parseName(text: string): { name: string; isCall: boolean } | undefined {
  const [, name, call] = SYMBOL.exec(text.trim()) ?? [];
  return name ? { name, isCall: call !== undefined } : undefined;
}

function splitNames(text: string): Token[] {
  const tokens: Token[] = [];
  let done = 0;
  for (const { 0: word, index } of text.matchAll(IN_PROSE)) {
    tokens.push({ gap: text.slice(done, index) }, parseName(word) ?? { gap: word });
    done = index + word.length;
  }
  return [...tokens, { gap: text.slice(done) }];
}

function nameSentence(tokens: Token[]): void {
  const taken = new Set<Token>();
  const take = (from: number, step: number, between: RegExp) => {
    let gap = '';
    for (let i = from + step, token = tokens[i]; token; token = tokens[(i += step)]) {
      if ('gap' in token) gap = step > 0 ? gap + token.gap : token.gap + gap;
      else if (!('name' in token) || taken.has(token) || !between.test(gap)) return undefined;
      else return taken.add(token) && token;
    }
    return undefined;
  };
  const citations = tokens.flatMap((token, i) => ('citation' in token ? { cited: token, i } : []));
  // In "a.ts:1 `one`, a.ts:5 `two`" each name follows its citation, and the first one shows that.
  const [first] = citations;
  const leads = first && !tokens.slice(0, first.i).some((token) => 'name' in token);
  const named = citations.map(({ cited, i }) => ({
    cited,
    symbol:
      (cited.text.includes(cited.citation.replace(/:[\d-]+$/, ''))
        ? undefined
        : parseName(cited.text)) ??
      (leads ? take(i, 1, AFTER_CITATION) : undefined) ??
      take(i, -1, BEFORE_CITATION),
  }));
  const rest = tokens.filter((token) => !taken.has(token));
  const list = (read: (token: Token) => string) =>
    [...new Set(rest.flatMap((token) => read(token).match(/[\w$]{2,}/g) ?? []))].slice(
      0,
      MAX_NEARBY,
    );
  const code = list((token) => ('name' in token ? token.name : 'code' in token ? token.code : ''));
  const words = list((token) => ('gap' in token ? token.gap : ''));
  for (const { cited, symbol } of named) {
    if (symbol) cited.claim = { ...symbol, code, words };
  }
}
