const ENDINGS = {
  typescript: 'ts mts cts',
  tsx: 'tsx',
  javascript: 'js jsx mjs cjs',
  python: 'py pyi',
  go: 'go',
  rust: 'rs',
  java: 'java',
  cpp: 'c h cc cpp cxx hh hpp hxx inl ipp tpp',
  'c-sharp': 'cs',
};

export type Grammar = keyof typeof ENDINGS;

export const GRAMMARS = Object.keys(ENDINGS) as Grammar[];

const BY_ENDING = new Map(
  GRAMMARS.flatMap((grammar) => ENDINGS[grammar].split(' ').map((ending) => [ending, grammar])),
);

/** Undefined for a file in a language that the map does not parse. */
export function getGrammar(path: string): Grammar | undefined {
  return BY_ENDING.get(/\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? '');
}

/** A larger file is data or generated, and is not parsed. */
export const MAX_SOURCE_BYTES = 1024 * 1024;
