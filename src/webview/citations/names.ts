import type { Claim } from '../../protocol/citations';
import type { Cited } from './citations';

/** A paragraph, list item or table row in reading order. A citation's label is inside its piece. */
export type Piece = string | { code: string } | Cited;

type Name = Pick<Claim, 'name' | 'written'>;
type Token = { gap: string } | { code: string } | Name | Cited;

const WORD = String.raw`[\p{L}_$][\p{L}\p{N}_$]*`;
const KEYWORD = 'async|class|const|def|enum|fn|func|function|interface|struct|trait|type';
const KIND =
  'class|component|constant|enum|function|helper|hook|interface|method|struct|trait|type';
const SYMBOL = new RegExp(
  String.raw`^(?:(?:${KEYWORD}) )*[@.#]?(?:${WORD}(?:\.|::|#|->))*(${WORD})(?:<[^()]*>)?(\([^()]*\))?$`,
  'u',
);
/** Tells the file `app.py` from the method `app.run`. */
const FILE_NAME =
  /\.(?:[cm]?[jt]sx?|pyi?|go|rs|java|kt|cs|[ch](?:pp)?|cc|rb|php|swift|sh|vue|css|html|json|ya?ml|toml|xml|md|txt)$/;
/** Outside a code span, only its spelling or the word beside it shows that a word is a name. */
const NAME_IN_PROSE = new RegExp(
  String.raw`(?<![\w$./-])(?:[\w$]+\.)*(?:[\w$]+\(\)|(?=[\w$]*?[a-z](?:[A-Z]|_[a-z]))[\w$]+|(?<=\b(?:${KIND}) )(?!(?:in|at|is|on)\b)\w+)(?![\w$/-]|\.\w)`,
  'g',
);
/** What may stand between a name and the citation that says where it is. */
const BEFORE_CITATION = new RegExp(
  String.raw`^ ?(?:${KIND}|函数|方法|类)?[ ,，:：(（[|—–-]*(?:(?:which )?is )?(?:(?:defined|declared|implemented|located|found|lives) )?(?:in|at|on|see|(?:定义|实现)?[在于]|位于|见)?[ (（]*$`,
);
const AFTER_CITATION = new RegExp(
  String.raw`^(?:[ :：(（|—–-]*| (?:defines|declares|implements|holds|contains|has|is) | ?(?:定义了|中的|的) ?)(?:the )?(?:(?:${KIND}) )?$`,
);
const SENTENCE_END = /[.!?](?=\s)|[。！？]/;
const LINE = /:\d[\d-]*$/;
const MAX_GAP_CHARS = 60;
/** How many tokens on each side of a citation count as its sentence. */
const REACH = 24;

/** Tells each citation which symbol it is said to show, and what else its sentence mentions. */
export function nameCitations(pieces: readonly Piece[]): void {
  if (!pieces.some((piece) => typeof piece !== 'string' && 'citation' in piece)) return;
  const sentences: Token[][] = [[]];
  for (const piece of pieces) {
    if (typeof piece !== 'string') {
      sentences.at(-1)!.push(toToken(piece));
      continue;
    }
    piece.split(SENTENCE_END).forEach((text, i) => {
      if (i > 0) sentences.push([]);
      for (const token of splitNames(text)) sentences.at(-1)!.push(token);
    });
  }
  sentences.forEach(nameSentence);
}

function toToken(piece: { code: string } | Cited): Token {
  if ('citation' in piece && LINE.test(piece.citation)) return piece;
  const code = 'code' in piece ? piece.code : piece.text;
  return parseName(code, 'code') ?? { code };
}

function parseName(text: string, written: Name['written']): Name | undefined {
  const [, name, call] = FILE_NAME.test(text) ? [] : (SYMBOL.exec(text.trim()) ?? []);
  return name ? { name, written: call ? 'call' : written } : undefined;
}

function splitNames(text: string): Token[] {
  const tokens: Token[] = [];
  let done = 0;
  for (const { 0: word, index } of text.matchAll(NAME_IN_PROSE)) {
    tokens.push({ gap: text.slice(done, index) }, parseName(word, 'prose') ?? { gap: word });
    done = index + word.length;
  }
  return [...tokens, { gap: text.slice(done) }];
}

function nameSentence(tokens: Token[]): void {
  const taken = new Set<Token>();
  const take = (from: number, step: 1 | -1, between: RegExp): Name | undefined => {
    let gap = '';
    let at = from + step;
    for (let next = tokens[at]; next && 'gap' in next; next = tokens[(at += step)]) {
      gap = step > 0 ? gap + next.gap : next.gap + gap;
    }
    const token = tokens[at];
    if (!token || !('name' in token) || taken.has(token)) return undefined;
    if (gap.length > MAX_GAP_CHARS || !between.test(gap.replace(/\s+/g, ' '))) return undefined;
    taken.add(token);
    return token;
  };
  // In "a.ts:1 `one`, a.ts:5 `two`" each name follows its citation, as the first one shows.
  const first = tokens.find((token) => 'name' in token || 'citation' in token);
  const [step, between] =
    first && 'citation' in first
      ? ([1, AFTER_CITATION] as const)
      : ([-1, BEFORE_CITATION] as const);
  const named = tokens.flatMap((cited, at) => {
    if (!('citation' in cited)) return [];
    delete cited.claim;
    const symbol = parseName(cited.text, 'prose') ?? take(at, step, between);
    return symbol ? { cited, at, symbol } : [];
  });
  for (const { cited, at, symbol } of named) {
    const near = tokens.slice(Math.max(0, at - REACH), at + REACH).filter((it) => !taken.has(it));
    cited.claim = {
      ...symbol,
      code: listWords(near.map((it) => ('name' in it ? it.name : 'code' in it ? it.code : ''))),
      words: listWords(near.map((it) => ('gap' in it ? it.gap : ''))),
    };
  }
}

function listWords(texts: string[]): string[] {
  return [...new Set(texts.join(' ').match(/[\w$]+/g))];
}
