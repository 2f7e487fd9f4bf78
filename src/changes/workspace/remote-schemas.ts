import { createScanner, SyntaxKind } from 'jsonc-parser';
import { getLanguage } from '../../files/file-kinds';
import type { Edit } from '../change';

/** `Other`, because files such as `.babelrc` are JSON too. */
const WITH_SCHEMAS = ['JSON', 'TOML', 'XML', 'YAML', 'Other'];
const JSON_KEY = /^\$(schema|ref|id)$/;
const REMOTE = /^\s*(https?:|[\\/]{2})/i;
/** How YAML, TOML and XML name a schema. */
const DIRECTIVE = /(?:\$schema\s*[=:]|#:schema\b).*|schemaLocation\s*=\s*(?:"[^"]*"|'[^']*')/gi;
const ADDRESS = /https?:[^\s"']+/gi;

/** A language server may fetch a file's schema unasked, and the address can carry data out. */
export function addsRemoteSchema({ place, before, after }: Edit): boolean {
  if (![place.path, place.real].some((path) => WITH_SCHEMAS.includes(getLanguage(path))))
    return false;
  const named = findSchemas(after);
  if (named.size > 0) for (const known of findSchemas(before?.text ?? '')) named.delete(known);
  return named.size > 0;
}

function findSchemas(text: string): Set<string> {
  const directives = text.match(DIRECTIVE) ?? [];
  return new Set([...inJson(text), ...directives.flatMap((line) => line.match(ADDRESS) ?? [])]);
}

/** By tokens, since a server also reads JSON that is broken or has comments and escapes. */
function* inJson(text: string): Generator<string> {
  const scanner = createScanner(text, true);
  let key = '';
  for (let kind; (kind = scanner.scan()) !== SyntaxKind.EOF;) {
    if (kind === SyntaxKind.ColonToken) continue;
    const value = kind === SyntaxKind.StringLiteral ? scanner.getTokenValue() : '';
    if (JSON_KEY.test(key) && REMOTE.test(value)) yield value;
    key = value;
  }
}
