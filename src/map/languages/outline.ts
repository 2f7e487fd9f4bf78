import type { Node } from '@vscode/tree-sitter-wasm';
import { clip } from '../../common/clip';
import type { MapSymbol, SymbolKind } from '../types';

const MAX_SIGNATURE = 200;

export interface Declaration {
  /** All of it, with its decorators. */
  node: Node;
  name: Node | null | undefined;
  kind: SymbolKind;
  /** The signature ends before this: a body, or a value. */
  body?: Node | null;
  /** Where the signature starts, if not with `node`. */
  from?: number;
  parent?: string;
  isPrivate?: boolean;
}

/** Collects a file's symbols. */
export class Outline {
  readonly symbols: MapSymbol[] = [];

  constructor(private readonly text: string) {}

  /** Gives the symbol's name. */
  add({ node, name, kind, body, from, parent, isPrivate }: Declaration): string | undefined {
    if (!name || name.isMissing) return undefined;
    const start = from ?? node.startIndex;
    const end = Math.min(body?.startIndex ?? node.endIndex, start + 10 * MAX_SIGNATURE);
    const [at, last] = [name.startPosition, node.endPosition];
    const symbol: MapSymbol = {
      name: this.quote(name),
      kind,
      line: at.row + 1,
      column: at.column + 1,
      startLine: node.startPosition.row + 1,
      // A directive ends after its line break.
      endLine: Math.max(last.row + Math.sign(last.column), at.row + 1),
      signature: toOneLine(this.quoteCode(node, start, end)),
    };
    if (parent) symbol.parent = parent;
    if (isPrivate) symbol.private = true;
    this.symbols.push(symbol);
    return symbol.name;
  }

  /** A stretch of `node` without its comments. */
  private quoteCode(node: Node, start: number, end: number): string {
    const text = this.text.slice(start, end);
    let [code, from] = ['', 0];
    for (const { index } of text.matchAll(/\/[/*]|#/g)) {
      const token =
        index < from ? null : node.namedDescendantForIndex(start + index, start + index + 2);
      if (!token?.type.endsWith('comment')) continue;
      code += text.slice(from, index);
      from = token.endIndex - start;
    }
    return code + text.slice(from);
  }

  /** From the file itself, as the tree's own text may be masked. */
  quote(node: Node | null | undefined): string {
    return node ? this.text.slice(node.startIndex, node.endIndex) : '';
  }
}

function toOneLine(text: string): string {
  const line = text

    .replace(/\s+/g, ' ')
    .replace(/(?<=[([]) |,? (?=[)\]])/g, '')
    .replace(/ ?(=>|[:;={,])? ?$/, '');
  return clip(line.trim(), MAX_SIGNATURE);
}

export function getChildren(node: Node | null | undefined): Node[] {
  return (node?.namedChildren ?? []) as Node[];
}

export function getField(node: Node | null | undefined, name: string): Node | null {
  return node?.childForFieldName(name) ?? null;
}

export function getFields(node: Node, name: string): Node[] {
  return (node.childrenForFieldName(name) as Node[]).filter(({ isNamed }) => isNamed);
}

export function findChild(node: Node | null | undefined, type: string): Node | undefined {
  return getChildren(node).find((child) => child.type === type);
}

/** Where a declaration starts once its leading annotations are left out. */
export function skipLeading(node: Node, type: RegExp): number {
  let child = node.firstChild;
  while (child && type.test(child.type)) child = child.nextSibling;
  return (child ?? node).startIndex;
}

/**
 * The tokens that start where `pattern` matches. A search of the text is many times faster than a
 * walk of the tree, and the tree tells code from comments and strings.
 */
export function* findTokens(root: Node, text: string, pattern: RegExp): Generator<Node> {
  for (const { index } of text.matchAll(pattern)) {
    const token = root.descendantForIndex(index, index + 1);
    if (token?.startIndex === index) yield token;
  }
}

export function isInside(node: Node, test: (ancestor: Node) => boolean): boolean {
  for (let at = node.parent; at; at = at.parent) if (test(at)) return true;
  return false;
}

const COMMENTS_AND_STRINGS =
  /\/\/.*|\/\*[^]*?(?:\*\/|$)|"""[^]*?(?:"""|$)|@"[^"]*"|\br(#*)"[^]*?(?:"\1|$)|`[^`]*`|"[^"\\]*(?:\\[^][^"\\]*)*"?|'(?:\\.[^'\n]{0,8}|[^'\\\n])'/g;

/** The text with spaces in place of comments and strings, for languages that write them as C does. */
export function blankNonCode(text: string): string {
  return text.replace(COMMENTS_AND_STRINGS, (found) => ' '.repeat(found.length));
}

/** Each name once, with what follows it after dots, as in `Map.Entry`. */
export function findMentions(code: string): string[] {
  return [
    ...new Set(
      code.match(/(?<![\p{L}\d_$]|[^.]\.)[\p{L}_$][\p{L}\d_$]*(\.[\p{L}_$][\p{L}\d_$]*)*/gu),
    ),
  ];
}
