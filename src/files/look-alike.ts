/** The look-alikes of each plain character, written as the inside of a regex's `[…]`. */
const LOOK_ALIKES: Record<string, string> = {
  ' ': '\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000',
  '-': '\u2010-\u2015\u2212',
  "'": '\u2018\u2019\u02bc\u2032',
  '"': '\u201c\u201d\u2033',
};
const PATTERNS = Object.entries(LOOK_ALIKES).map(
  ([plain, others]) => [new RegExp(`[${others}]`, 'g'), plain] as const,
);
const ZERO_WIDTH = /\p{Default_Ignorable_Code_Point}/gu;
const FULL_WIDTH = /[\uff01-\uff5e\u2026]/g;
const CYRILLIC = 'аеорсухіАВЕКМНОРСТХ';
const LATIN = 'aeopcyxiABEKMHOPCTX';

/** Gives texts that look the same one spelling. It is for comparing: the length may change. */
export function foldLookAlikes(text: string): string {
  if (!/[^ -~]/.test(text)) return text;
  return PATTERNS.reduce((folded, [others, plain]) => folded.replace(others, plain), text)
    .replace(ZERO_WIDTH, '')
    .normalize()
    .replace(FULL_WIDTH, (char) => char.normalize('NFKC'))
    .replace(/\p{Script=Cyrillic}/gu, (char) => LATIN[CYRILLIC.indexOf(char)] ?? char);
}

/** Names what tells two look-alike texts apart, as in "U+00A0 where you wrote U+0020". */
export function describeDifference(asked: string, real: string): string {
  const listOwn = (text: string, other: string) => {
    const others = new Set(other);
    return [...new Set(text)].filter((char) => !others.has(char) && char > '~').slice(0, 3);
  };
  const theirs = listOwn(real, asked);
  const yours = listOwn(asked, real);
  const nameAll = (own: string[], others: string[]) =>
    [...(own[0] ? own : foldLookAlikes(others.join('')))].map(nameCharacter).join(' ') || 'nothing';
  if (!theirs[0] && !yours[0]) return 'other spacing or look-alike characters than you wrote';
  return `${nameAll(theirs, yours)} where you wrote ${nameAll(yours, theirs)}`;
}

export function nameCharacter(char: string): string {
  return `U+${(char.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
}

/** A regular expression that also takes look-alike spaces, dashes, quotes and accents. */
export function loosenPattern(pattern: string): string {
  const token = /\\[pPx]\{.*?\}|\\.|\[(?:\\.|[^\]\\])*\]|\(\?[\w-]*|\{[\d, ]*\}|\P{M}\p{M}*/gu;
  return pattern.replace(token, (piece) => {
    const plain = foldLookAlikes(piece.replace(/^\\/, ''));
    if (Object.hasOwn(LOOK_ALIKES, plain)) return `[${plain}${LOOK_ALIKES[plain]}]`;
    const composed = piece.normalize('NFC');
    const decomposed = piece.normalize('NFD');
    return composed === decomposed ? piece : `(?:${composed}|${decomposed})`;
  });
}
