import type { Node } from '@vscode/tree-sitter-wasm';
import type { Grammar } from '../grammars';
import type { SyntaxProblem } from '../types';
import { createCResolver, prepareC, readC } from './c';
import { createCSharpResolver, readCSharp } from './c-sharp';
import { createGoResolver, readGo } from './go';
import { createJavaResolver, readJava } from './java';
import { readJavaScript } from './javascript';
import { createJavaScriptResolver } from './javascript-modules';
import type { Facts, Resolver, ParsedFile } from './language';
import type { Codebase } from './codebase';
import { checkIndentation, createPythonResolver, readPython } from './python';
import { prepareRust, readRust } from './rust';
import { createRustResolver } from './rust-modules';

export interface Language {
  /** Masks what the grammar would misread. Every character keeps its place. */
  prepare?(text: string, path: string): string;
  read(root: Node, text: string): Facts;
  /** Faults that the grammar lets pass. */
  check?(root: Node, text: string): SyntaxProblem[];
  /** `sources` are those in this language. */
  createResolver(project: Codebase, sources: ParsedFile[]): Resolver;
}

const javascript: Language = { read: readJavaScript, createResolver: createJavaScriptResolver };

export const LANGUAGES: Record<Grammar, Language> = {
  typescript: javascript,
  tsx: javascript,
  javascript,
  python: { read: readPython, check: checkIndentation, createResolver: createPythonResolver },
  go: { read: readGo, createResolver: createGoResolver },
  rust: { prepare: prepareRust, read: readRust, createResolver: createRustResolver },
  java: { read: readJava, createResolver: createJavaResolver },
  cpp: { prepare: prepareC, read: readC, createResolver: createCResolver },
  'c-sharp': { read: readCSharp, createResolver: createCSharpResolver },
};
