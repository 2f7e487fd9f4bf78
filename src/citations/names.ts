import type { Claim } from './types';
import type { Cited } from './find';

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
const PLACED = '(?:defined|declared|implemented|located|found|lives)';
/** What may stand between a name and the citation that says where it is. */
const BEFORE_CITATION = new RegExp(
  String.raw`^ ?(?:${KIND}|函数|方法|类)?[ ,，:：(（[|—–-]*(?:(?:which )?is )?(?:${PLACED} )?(?:in|at|on|(?<=\()see|(?:定义|实现)?[在于]|位于|见)?[ (（]*$`,
);
const AFTER_CITATION = new RegExp(
  String.raw`^(?:[ :：(（|—–-]*| (?:defines|declares|implements|holds|contains|has|is) | ?(?:定义了|中的|的) ?)(?:the )?(?:(?:${KIND}) )?$`,
);
/** Only a mark, which may as well join the name to the citation on its other side. */
const BARE_GAP = /^[ ,，:：|—–-]*$/;
/** The sentence is about code that is absent, past or proposed, which the line need not hold. */
const ABSENCE = new RegExp(
  String.raw`n['’]t\b|\b(?:no|not|never|neither|nor|nothing|none|cannot|without|missing|absent|unused|(?:lack|omit|forget|ignore|skip|bypass|need|fail|duplicate|mirror|resemble)(?:e?s|[pt]?e?d|[pt]?ing)?|forgot|instead|rather|(?:un)?like|similar|same|should|could|would|might|must|will|consider|suggest|recommend|propose|prefer|todo|fix|(?:replace|rename|remove|delete|drop|move|inline)(?:p?e?d)?|was|were|formerly|previously|former|old|new|adding)\b|(?:^|[:：—–|]|\b(?:to|and|then) )\s*(?:add|insert|introduce|create|extract|wrap|use|switch|change)\b|[不没未无缺应]|建议|需要|可以|[改换][为成用名]|替换|删除|移除|添加|新增|忽略|类似`,
  'i',
);
/** The citation may be for what comes before the name, as in "a test of" or "returns a". */
const SUBORDINATE =
  /(?:(?<!\b(?:definition|declaration|implementation|body|signature) )\bof|\b(?:an?|for|around|than|before|after|until|against|about))(?: the)? $/i;
/** The citation may be for the code that uses the name. */
const USE =
  /(?:\b(?:(?:call|invoke|run|return|throw|raise|read|write|set|build|trigger|await)s?|uses|creates|calling|using|to|into|from|with|via|through)(?: the)? |(?:调用|使用|通过|返回)了? ?)$/i;
/** What a link's text or "the method …" says when it names nothing. */
const COMMON_WORD =
  /^(?:here|this|source|code|link|line|file|see|details?|docs?|example|tests?|definition|declaration|implementation|calls?|body|name|signature|check|error)$/i;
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

/** The words between a token and its next neighbour on one side, and where that neighbour is. */
function readGap(tokens: Token[], from: number, step: 1 | -1): { gap: string; at: number } {
  let [gap, at] = ['', from + step];
  for (let next = tokens[at]; next && 'gap' in next; next = tokens[(at += step)]) {
    gap = step > 0 ? gap + next.gap : next.gap + gap;
  }
  return { gap: gap.replace(/\s+/g, ' '), at };
}

/** For the place of each citation among the tokens, the place of the name that belongs to it. */
function pairNames(tokens: Token[]): Map<number, number> {
  const pairs = new Map<number, number>();
  const pair = (step: 1 | -1, fits: (gap: string, cited: number, name: number) => boolean) => {
    for (const [from, token] of tokens.entries()) {
      if (!('citation' in token) || pairs.has(from)) continue;
      const { gap, at } = readGap(tokens, from, step);
      const isFree = 'name' in (tokens[at] ?? {}) && ![...pairs.values()].includes(at);
      if (isFree && gap.length <= MAX_GAP_CHARS && fits(gap, from, at)) pairs.set(from, at);
    }
  };
  const readLead = (at: number) => readGap(tokens, at, -1).gap;
  const isBefore = (gap: string, cited: number, name: number) =>
    BEFORE_CITATION.test(gap) &&
    // In "The bug in `a` is at …" and "With `a`, b.ts:1 does …", the name is not what is placed.
    !(/^ is /.test(gap) && /\b(?:in|with|from|to) $/i.test(readLead(name))) &&
    !(/^[,，] ?$/.test(gap) && /^ ?\p{L}/u.test(readGap(tokens, cited, 1).gap));
  pair(-1, (gap, ...places) => !BARE_GAP.test(gap) && isBefore(gap, ...places));

  // In "a.ts:1 `one`, a.ts:5 `two`" each name follows its citation, as the first one shows.
  const first = tokens.find((token) => 'name' in token || 'citation' in token);
  if (first && 'name' in first) pair(-1, isBefore);
  else {
    const isIntroduced = (cited: number) => /^ ?(?:In|At) $/.test(readLead(cited));
    pair(1, (gap, cited) => AFTER_CITATION.test(isIntroduced(cited) ? gap.replace(',', '') : gap));
  }
  return pairs;
}

function nameSentence(tokens: Token[]): void {
  const pairs = pairNames(tokens);
  const taken = new Set([...pairs.values()].map((at) => tokens[at]));
  const readWords = (some: Token[]) => some.map((it) => ('gap' in it ? it.gap : ' ')).join('');
  for (const [at, cited] of tokens.entries()) {
    if (!('citation' in cited)) continue;
    delete cited.claim;
    const label = parseName(cited.text, 'prose');
    const nameAt = label ? at : pairs.get(at);
    if (nameAt === undefined) continue;
    const symbol = label ?? (tokens[nameAt] as Name);
    const start = Math.max(0, at - REACH);
    const lead = readGap(tokens, nameAt, -1).gap;
    // What follows "`a` (b.ts:1)" is said of that place, and takes nothing back.
    const said = readWords(tokens.slice(start, nameAt > at ? at + REACH : at));
    const isCommon = symbol.written === 'prose' && COMMON_WORD.test(symbol.name);
    if (isCommon || ABSENCE.test(said) || SUBORDINATE.test(lead)) continue;

    const near = tokens.slice(start, at + REACH).filter((it) => !taken.has(it));
    cited.claim = {
      ...symbol,
      ...(USE.test(lead) && { isUse: true }),
      code: listWords(near.map((it) => ('name' in it ? it.name : 'code' in it ? it.code : ''))),
      words: listWords([readWords(near)]),
    };
  }
}

function listWords(texts: string[]): string[] {
  return [...new Set(texts.join(' ').match(/[\w$]+/g))];
}
