/** Short enough for a small embedding model, whose window is 512 tokens. */
const MAX_CHUNK_CHARS = 500;

const upTo = (least: number): string => `.{${least},${MAX_CHUNK_CHARS - 1}}`;
const longEnough = upTo(MAX_CHUNK_CHARS / 2);
/** Where to cut a chunk, best first: the text's end, a line's or sentence's, a word's, anywhere. */
const CHUNK = new RegExp(
  String.raw`\S(?:${upTo(0)}$|${longEnough}(?<=\n|[.!?] |[。！？])|${longEnough}(?=\s)|${upTo(0)})`,
  'gsu',
);

const WORD = /[\p{L}\p{M}\p{N}_]+/gu;
const UNSPACED = /([\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]+)/u;
const INSIDE_IDENTIFIER = /_+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\w)(?=[가-힣])/;
/** These match nearly every English passage, which costs time and memory and ranks nothing. */
const STOP_WORDS =
  /^(an?|and|are|as|at|be|by|did|do|does|for|how|i|in|is|it|of|on|or|s|that|the|this|to|was|we|what|with|you)$/;

let segmenter: Intl.Segmenter | undefined;

export function* splitChunks(text: string): Generator<string> {
  for (const [chunk] of text.matchAll(CHUNK)) yield chunk.trimEnd();
}

/** The terms to index or look up. `parseURL` gives `parseurl`, `parse` and `url`. */
export function extractTerms(text: string): string[] {
  // The segmenter is slow, so it sees only the scripts that put no spaces between words.
  const runs = text.normalize('NFKC').split(UNSPACED);
  return runs
    .flatMap((run, index) => (index % 2 ? segmented(run) : (run.match(WORD) ?? [])))
    .flatMap(withParts)
    .map((term) => term.toLowerCase())
    .filter((term) => term && !STOP_WORDS.test(term));
}

function segmented(run: string): string[] {
  segmenter ??= new Intl.Segmenter(undefined, { granularity: 'word' });
  return [...segmenter.segment(run)].flatMap((word) => (word.isWordLike ? word.segment : []));
}

function withParts(word: string): string | string[] {
  return INSIDE_IDENTIFIER.test(word) ? [word, ...word.split(INSIDE_IDENTIFIER)] : word;
}
