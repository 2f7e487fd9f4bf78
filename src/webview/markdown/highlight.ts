import hljs from 'highlight.js/lib/core';
import bash from 'highlight.js/lib/languages/bash';
import cpp from 'highlight.js/lib/languages/cpp';
import csharp from 'highlight.js/lib/languages/csharp';
import css from 'highlight.js/lib/languages/css';
import diff from 'highlight.js/lib/languages/diff';
import go from 'highlight.js/lib/languages/go';
import ini from 'highlight.js/lib/languages/ini';
import java from 'highlight.js/lib/languages/java';
import json from 'highlight.js/lib/languages/json';
import python from 'highlight.js/lib/languages/python';
import ruby from 'highlight.js/lib/languages/ruby';
import rust from 'highlight.js/lib/languages/rust';
import sql from 'highlight.js/lib/languages/sql';
import typescript from 'highlight.js/lib/languages/typescript';
import xml from 'highlight.js/lib/languages/xml';
import yaml from 'highlight.js/lib/languages/yaml';

/** Longer code is shown plain, because a streaming block is highlighted anew as it grows. */
const MAX_HIGHLIGHTED_CHARS = 20_000;
const LANGUAGES = {
  bash,
  cpp,
  csharp,
  css,
  diff,
  go,
  ini,
  java,
  json,
  python,
  ruby,
  rust,
  sql,
  typescript,
  xml,
  yaml,
};

for (const [name, grammar] of Object.entries(LANGUAGES)) hljs.registerLanguage(name, grammar);
hljs.registerAliases(['javascript', 'js', 'jsx', 'mjs', 'cjs'], { languageName: 'typescript' });
hljs.registerAliases(['shell', 'console'], { languageName: 'bash' });
hljs.registerAliases(['scss', 'less'], { languageName: 'css' });
hljs.registerAliases(['vue', 'svelte', 'htm'], { languageName: 'xml' });
hljs.registerAliases('c', { languageName: 'cpp' });

/** Escaped HTML whose only tags are spans, or nothing if the code is to be shown plain. */
export function highlight(code: string, language: string): string | undefined {
  if (!language || code.length > MAX_HIGHLIGHTED_CHARS) return undefined;
  const known = hljs.getLanguage(language)?.name;
  return known ? hljs.highlight(code, { language }).value : undefined;
}

export interface Scoped {
  text: string;
  /** The classes that colour it. */
  scope?: string;
}

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#x27': "'" };

/** The same colours as plain data, with a list for each line. */
export function splitScopes(code: string, language: string): Scoped[][] | undefined {
  const html = highlight(code, language);
  if (html === undefined) return undefined;
  const lines: Scoped[][] = [[]];
  const scopes: string[] = [];
  for (const [piece, scope] of html.matchAll(/<span class="(.*?)">|<\/span>|\n|[^<\n]+/g)) {
    if (scope !== undefined) scopes.push(scope);
    else if (piece === '</span>') scopes.pop();
    else if (piece === '\n') lines.push([]);
    else {
      const text = piece.replace(/&(.+?);/g, (_, name: string) => ENTITIES[name]!);
      lines.at(-1)!.push({ text, scope: scopes.at(-1) });
    }
  }
  return lines;
}
