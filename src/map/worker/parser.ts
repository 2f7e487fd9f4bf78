import { Language as WasmGrammar, Parser, type Node } from '@vscode/tree-sitter-wasm';
import { clip } from '../../common/clip';
import type { Position } from '../../files/language-service';
import { getGrammar, MAX_SOURCE_BYTES, type Grammar } from '../grammars';
import type { Facts } from '../languages/language';
import { LANGUAGES } from '../languages/table';
import type { SyntaxProblem } from '../types';

/** Recovering from errors can take far longer than parsing. */
const PARSE_MS = 10_000;
const MAX_PROBLEMS = 100;

export type ReadWasm = (name: string) => Uint8Array;

/** Loads each grammar on first use. Gives undefined for a text that it cannot or will not parse. */
export class SourceParser {
  private runtime?: Promise<void>;
  private readonly parsers = new Map<Grammar, Promise<Parser>>();

  constructor(private readonly readWasm: ReadWasm) {}

  read(path: string, text: string): Promise<(Facts & { hasErrors: boolean }) | undefined> {
    return this.parse(path, text, (root, grammar) => ({
      ...LANGUAGES[grammar].read(root, text),
      hasErrors: root.hasError,
    }));
  }

  check(path: string, text: string): Promise<SyntaxProblem[] | undefined> {
    return this.parse(path, text, (root, grammar) =>
      root.hasError ? findProblems(root, grammar) : (LANGUAGES[grammar].check?.(root, text) ?? []),
    );
  }

  nameToken(path: string, text: string, { line, column }: Position): Promise<string | undefined> {
    const start = { row: line - 1, column: column - 1 };
    return this.parse(
      path,
      text,
      (root) => root.descendantForPosition(start, { ...start, column })?.type,
    );
  }

  private async parse<T>(path: string, text: string, use: (root: Node, grammar: Grammar) => T) {
    // Flow's types are close enough to TypeScript's.
    const grammar = getGrammar(
      path.endsWith('.js') && /@flow\b/.test(text.slice(0, 1000)) ? `${path}.tsx` : path,
    );
    if (!grammar || text.length > MAX_SOURCE_BYTES) return undefined;
    if (!this.parsers.has(grammar)) this.parsers.set(grammar, this.load(grammar));
    const parser = await this.parsers.get(grammar)!;
    const deadline = performance.now() + PARSE_MS;
    const tree = parser.parse(LANGUAGES[grammar].prepare?.(text, path) ?? text, null, {
      progressCallback: () => performance.now() > deadline,
    });
    try {
      return tree ? use(tree.rootNode, grammar) : undefined;
    } catch (error) {
      // Declarations nested deeper than the stack.
      if (error instanceof RangeError) return undefined;
      throw error;
    } finally {
      tree?.delete();
      parser.reset();
    }
  }

  private async load(grammar: Grammar): Promise<Parser> {
    await (this.runtime ??= this.start());
    const language = await WasmGrammar.load(this.readWasm(`tree-sitter-${grammar}`));
    return new Parser().setLanguage(language);
  }

  private start(): Promise<void> {
    const options = {
      wasmBinary: this.readWasm('tree-sitter'),
      locateFile: (name: string) => name,
    };
    return Parser.init(options);
  }
}

/** The innermost errors, since an outer one can span the whole file. */
function findProblems(root: Node, grammar: Grammar): SyntaxProblem[] {
  // Without its preprocessor, valid C and C++ is often misread.
  const title = grammar === 'cpp' ? 'Possible syntax error' : 'Syntax error';
  const problems: SyntaxProblem[] = [];
  for (const stack = [root]; stack[0] && problems.length < MAX_PROBLEMS;) {
    const node = stack.pop()!;
    const faulty = node.children.filter((child): child is Node => Boolean(child?.hasError));
    for (const child of faulty.toReversed()) stack.push(child);
    if (faulty.length > 0) continue;
    const { row, column } = node.startPosition;
    const message = node.isMissing
      ? `${title}: missing ${node.type}`
      : `${title} at: ${clip(/.*/.exec(node.text.trim())![0], 60)}`;
    problems.push({ line: row + 1, column: column + 1, message });
  }
  return problems;
}
