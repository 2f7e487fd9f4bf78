import type { Node } from '@vscode/tree-sitter-wasm';
import type { SymbolKind } from '../types';
import type { Facts, Import } from './language';
import {
  findChild,
  findTokens,
  getChildren,
  getField,
  isInside,
  Outline,
  skipLeading,
} from './outline';

const KINDS: Record<string, SymbolKind> = {
  function_declaration: 'function',
  generator_function_declaration: 'function',
  function_signature: 'function',
  class_declaration: 'class',
  abstract_class_declaration: 'class',
  interface_declaration: 'interface',
  enum_declaration: 'enum',
  type_alias_declaration: 'type',
  internal_module: 'namespace',
  module: 'namespace',
};
const FUNCTION = /^(arrow_function|function_expression|generator_function)$/;
const METHOD = /^(method_definition|(abstract_)?method_signature)$/;
const PROPERTY = /^((public_)?field_definition|property_signature|pair)$/;

/** JavaScript and TypeScript. */
export function readJavaScript(root: Node, text: string): Facts {
  const outline = new Outline(text);
  const statements = getChildren(root);
  const declarations = new Declarations(
    outline,
    statements.some(({ type }) => type === 'export_statement'),
  );
  for (const statement of statements) declarations.addStatement(statement);
  return {
    symbols: outline.symbols,
    imports: readImports(root, text),
    isMain: text.startsWith('#!'),
  };
}

class Declarations {
  constructor(
    private readonly outline: Outline,
    private readonly hasExports: boolean,
  ) {}

  /** `outer` is the statement with its `export` or `declare`. */
  addStatement(node: Node | null | undefined, parent?: string, outer = node): void {
    if (!node || !outer) return;
    const { type } = node;
    const isPrivate = this.hasExports && !parent && outer.type !== 'export_statement';
    const kind = KINDS[type];
    if (kind) {
      const body = getField(node, 'body');
      const from =
        node.firstChild?.type === 'decorator'
          ? skipLeading(node, /decorator|comment/)
          : node.startIndex;
      const name = this.outline.add({
        node: outer,
        name: getField(node, 'name'),
        kind,
        body,
        from,
        parent,
        isPrivate,
      });
      if (kind === 'namespace') this.addBlock(body, name);
      else if (kind === 'class' || kind === 'interface') this.addMembers(body, name);
      return;
    }
    switch (type) {
      case 'export_statement': {
        const value = getField(node, 'value');
        if (value) return this.addValue(node, getField(value, 'name') ?? node.child(1), value, {});
        return this.addStatement(getField(node, 'declaration'), parent, node);
      }
      case 'ambient_declaration':
      case 'expression_statement':
      case 'parenthesized_expression':
      case 'unary_expression':
        return this.addStatement(node.lastNamedChild, parent, outer);
      case 'lexical_declaration':
      case 'variable_declaration':
        return this.addVariables(node, outer, { parent, isPrivate });
      case 'assignment_expression':
        return this.addAssignment(node, outer);
      case 'call_expression': {
        // Older libraries wrap all that they declare in a function that is called at once.
        const callee = getField(node, 'function');
        const wrapper =
          callee?.type === 'parenthesized_expression' ? callee.firstNamedChild : callee;
        return this.addBlock(getField(wrapper, 'body'), parent);
      }
      case 'statement_block':
      case 'ERROR':
        return this.addBlock(node, parent);
    }
  }

  private addBlock(block: Node | null, parent?: string): void {
    for (const statement of getChildren(block)) this.addStatement(statement, parent);
  }

  private addVariables(node: Node, outer: Node, about: { parent?: string; isPrivate: boolean }) {
    const declarators = getChildren(node).filter(({ type }) => type === 'variable_declarator');
    const kind = node.firstChild?.type === 'const' ? 'constant' : 'variable';
    for (const declarator of declarators) {
      const [name, value] = [getField(declarator, 'name'), getField(declarator, 'value')];
      if (name?.type !== 'identifier' || this.outline.quote(value).startsWith('require(')) continue;
      const [whole, from] = declarators[1] ? [declarator] : [outer, node.startIndex];
      this.addValue(whole, name, value, { ...about, kind, from });
    }
  }

  /** `exports.a = …`, `module.exports = …`, `A.prototype.b = …` and `app.use = function …`. */
  private addAssignment(node: Node, outer: Node): void {
    const left = getField(node, 'left');
    let value = getField(node, 'right');
    while (value?.type === 'assignment_expression') value = getField(value, 'right');
    if (!value || left?.type !== 'member_expression') return;
    if (this.outline.quote(left) === 'module.exports') {
      if (value.type === 'object') this.addMembers(value, undefined, true);
      else if (getField(value, 'body'))
        this.addValue(outer, getField(value, 'name') ?? getField(left, 'property'), value, {});
      return;
    }
    const owner = this.outline.quote(getField(left, 'object')).replace(/\.prototype$/, '');
    const parent = /^(module\.)?exports$/.test(owner) ? undefined : owner;
    const isDeclared = parent ? getField(value, 'body') : value.type !== 'identifier';
    if (isDeclared)
      this.addValue(outer, getField(left, 'property'), value, {
        parent,
        isMember: Boolean(parent),
      });
  }

  /** Of an object, only the functions count: the rest is data. */
  private addMembers(body: Node | null, parent?: string, onlyFunctions = false): void {
    let decorator: Node | undefined;
    for (const node of getChildren(body)) {
      const { type } = node;
      if (type === 'decorator') decorator ??= node;
      if (!METHOD.test(type) && !PROPERTY.test(type)) continue;
      const name = getField(node, 'name') ?? getField(node, 'property') ?? getField(node, 'key');
      const from = skipLeading(node, /decorator|comment/);
      const isPrivate = /^(private\b|(static )?#)/.test(
        this.outline.quote(node).slice(from - node.startIndex),
      );
      const value = getField(node, 'value');
      if (METHOD.test(type)) {
        const kind =
          this.outline.quote(name) === 'constructor'
            ? 'constructor'
            : parent
              ? 'method'
              : 'function';
        const added = this.outline.add({
          node,
          name,
          kind,
          body: getField(node, 'body'),
          from,
          parent,
          isPrivate,
        });
        if (added && decorator)
          this.outline.symbols.at(-1)!.startLine = decorator.startPosition.row + 1;
      } else if (!onlyFunctions || FUNCTION.test(value?.type ?? '')) {
        this.addValue(node, name, value, {
          kind: 'property',
          from,
          parent,
          isPrivate,
          isMember: Boolean(parent),
        });
      }
      decorator = undefined;
    }
  }

  /** What a name is depends on the value that it is given. */
  private addValue(
    node: Node,
    name: Node | null,
    given: Node | null,
    about: {
      kind?: SymbolKind;
      from?: number;
      parent?: string;
      isPrivate?: boolean;
      isMember?: boolean;
    },
  ): void {
    const value = /^(as|satisfies)_expression$/.test(given?.type ?? '')
      ? given!.firstNamedChild
      : given;
    const type = value?.type ?? '';
    const body = getField(value, 'body');
    if (FUNCTION.test(type)) {
      this.outline.add({
        ...about,
        node,
        name,
        body,
        kind: about.isMember ? 'method' : 'function',
      });
    } else if (type === 'class') {
      this.addMembers(body, this.outline.add({ ...about, node, name, body, kind: 'class' }));
    } else if (type !== 'identifier' || about.kind) {
      const added = this.outline.add({ kind: 'constant', ...about, node, name, body: given });
      if (type === 'object' && !about.isMember) this.addMembers(value, added, true);
    }
  }
}

function readImports(root: Node, text: string): Import[] {
  const imports: Import[] = [];
  for (const token of findTokens(root, text, /\b(import|require|from)(?=\s*(['"(]|\/\*))/g)) {
    if (!/^(import|require|from|identifier)$/.test(token.type)) continue;
    const node = token.parent?.type === 'import' ? token.parent.parent : token.parent;
    const found =
      node && (node.type === 'call_expression' ? readCall(node) : readStatement(node, token));
    if (found) imports.push(found);
  }
  for (const token of findTokens(root, text, /^\/\/\/\s*<reference\s+path/gm)) {
    const path = /path\s*=\s*['"](.+?)['"]/.exec(token.text)?.[1];
    if (!path) continue;
    const start = token.startIndex + token.text.lastIndexOf(path);
    imports.push({ target: path.startsWith('.') ? path : `./${path}`, start, lazy: true });
  }
  return imports;
}

function readStatement(node: Node, keyword: Node): Import | undefined {
  // Syntax that is newer than the grammar leaves the parts without their names.
  const literal = readLiteral(getField(node, 'source') ?? keyword.nextSibling);
  if (!literal?.target) return undefined;
  const text = node.isError ? '' : node.text;
  const listed = (/\{([^}]*)\}/.exec(text)?.[1] ?? '')
    .split(',')
    .map((each) => each.trim())
    .filter(Boolean);
  const onlyTypes =
    /^\w+\s*\{/.test(text) && listed[0] && listed.every((each) => each.startsWith('type '));
  const names = listed.map((each) => /^(?:type )?(\S*)/.exec(each)![1]!);
  const first = /^import\s+([\w$]+)\s*(,|from)/.exec(text)?.[1];
  const lazy = Boolean(onlyTypes) || /^\w+\s+type\b(?!\s*(,|from\b))/.test(text);
  return { ...literal, names: first ? [first, ...names] : names, lazy };
}

function readCall(call: Node): Import | undefined {
  const callee = getField(call, 'function')?.text;
  const argument = getChildren(getField(call, 'arguments')).find(({ type }) => type !== 'comment');
  const literal = readLiteral(argument);
  if (!literal?.target || (callee !== 'import' && callee !== 'require')) return undefined;
  const lazy = callee === 'import' || isInside(call, ({ type }) => /function|method/.test(type));
  const bound = call.parent?.type === 'variable_declarator' ? getField(call.parent, 'name') : null;
  return { ...literal, names: bound?.text.match(/[\w$]+/g) ?? [], lazy };
}

function readLiteral(node: Node | null | undefined): Import | undefined {
  const isPlain =
    node?.type === 'string' ||
    (node?.type === 'template_string' && !findChild(node, 'template_substitution'));
  return isPlain ? { target: node.text.slice(1, -1), start: node.startIndex + 1 } : undefined;
}
