import type { Position } from '../files/language-service';
import { getGrammar } from './grammars';
import type { Import } from './languages/language';
import type { MapSymbol, SyntaxProblem } from './types';
import { askWorker } from './worker-client';

const OUTSIDE_SCRIPTS = /(^|<\/script>)[^]*?(<script\b("[^"]*"|[^>"])*>|$)/g;

/** The declarations in a file's text. Undefined for another language, or too large a text. */
export async function readSymbols(
  path: string,
  text: string,
  signal?: AbortSignal,
): Promise<MapSymbol[] | undefined> {
  return getGrammar(path) && askWorker('symbols', { path, text }, { signal });
}

/** The imports in a file's text, or in the scripts of a Vue or Svelte component. */
export async function readImports(
  path: string,
  text: string,
  signal?: AbortSignal,
): Promise<Import[] | undefined> {
  if (!/\.(vue|svelte)$/i.test(path)) return askWorker('imports', { path, text }, { signal });
  const scripts = text.replace(OUTSIDE_SCRIPTS, (markup) => '\n'.repeat(markup.length));
  return askWorker('imports', { path: `${path}.ts`, text: scripts }, { signal });
}

/**
 * Undefined if the text was not checked. A grammar can lag its language and knows no macros, so
 * only a problem that an edit added is good evidence.
 */
export async function findSyntaxErrors(
  path: string,
  text: string,
  signal?: AbortSignal,
): Promise<SyntaxProblem[] | undefined> {
  return getGrammar(path) && askWorker('syntax', { path, text }, { signal });
}

/** The grammar's name for the token at a position, such as `property_identifier`. */
export async function readTokenType(
  path: string,
  text: string,
  at: Position,
): Promise<string | undefined> {
  return getGrammar(path) && askWorker('token', { path, text, at });
}
