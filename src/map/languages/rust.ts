import type { Node } from '@vscode/tree-sitter-wasm';
import type { SymbolKind } from '../types';
import type { Facts, Import } from './language';
import { blankNonCode, getChildren, getField, Outline } from './outline';

const KINDS: Record<string, SymbolKind> = {
  function_item: 'function',
  function_signature_item: 'function',
  struct_item: 'struct',
  union_item: 'struct',
  enum_item: 'enum',
  enum_variant: 'constant',
  field_declaration: 'property',
  trait_item: 'interface',
  type_item: 'type',
  associated_type: 'type',
  const_item: 'constant',
  static_item: 'variable',
  macro_definition: 'macro',
  mod_item: 'namespace',
};
const REFERENCES =
  /\b(?:use|extern crate)\s([\w\s:{},*#$]{1,9999});|\bmod\s+(?:r#)?(\w+)\s*;|(?<![\w:])[a-z_]\w*(?:::\w+)+/g;

/** Opens up the macros that only put a condition on the items inside them, such as `cfg_net! { … }`. */
export function prepareRust(text: string): string {
  return text.replace(
    /^((?:cfg_(?!if\b)\w+|pin_project)! \{)((?:\r?\n(?:[ \t].*)?)+)\}/gm,
    (_, opening: string, items: string) => `${' '.repeat(opening.length)}${items} `,
  );
}

export function readRust(root: Node, text: string): Facts {
  const outline = new Outline(text);
  const inlineModules: { name: string; start: number; end: number }[] = [];
  /** `isOpen` says that members need no `pub`, as those of a trait or an enum. */
  const visit = (block: Node | null, parent?: string, isOpen = false, isType = false): void => {
    let firstAttribute: Node | undefined;
    for (const node of getChildren(block)) {
      const { type } = node;
      if (type === 'attribute_item') firstAttribute ??= node;
      if (/^attribute_item$|comment$/.test(type)) continue;
      const [kind, body] = [KINDS[type], getField(node, 'body')];
      if (type === 'impl_item') {
        const owner = outline
          .quote(getField(node, 'type'))
          .replace(/<[^]*/, '')
          .replace(/.*[:& ]/, '');
        visit(body, owner, Boolean(getField(node, 'trait')), true);
      } else if (kind && (kind !== 'namespace' || body)) {
        const name = outline.add({
          node,
          name: getField(node, 'name'),
          kind: kind === 'function' && isType ? 'method' : kind,
          body: body ?? getField(node, 'value') ?? (kind === 'macro' ? node.child(2) : null),
          parent,
          isPrivate: !isOpen && kind !== 'macro' && node.firstChild?.type !== 'visibility_modifier',
        });
        if (name && firstAttribute)
          outline.symbols.at(-1)!.startLine = firstAttribute.startPosition.row + 1;
        if (name && kind === 'namespace')
          inlineModules.push({ name, start: node.startIndex, end: node.endIndex });
        if (kind !== 'function' && type !== 'enum_variant')
          visit(body, name, kind === 'interface' || kind === 'enum', kind !== 'namespace');
      } else if (type === 'foreign_mod_item' || type === 'ERROR') {
        visit(body ?? node, parent);
      }
      firstAttribute = undefined;
    }
  };
  visit(root);

  // From the text, since crates often declare modules inside macros, which the tree leaves unparsed.
  const imports = new Map<string, Import>();
  const code = blankNonCode(text);
  for (const { 0: path, 1: tree, 2: module, index } of code.matchAll(REFERENCES)) {
    const within = inlineModules
      .filter(({ start, end }) => start < index && index < end)
      .map(({ name }) => name);
    const add = (each: Import) =>
      imports.set(`${within.join()} ${each.form} ${each.target} ${each.alias}`, {
        ...each,
        within,
      });
    if (tree) {
      for (const target of expandUse(tree)) add({ target });
    } else if (module) {
      const lead = text.slice(
        Math.max(code.lastIndexOf(';', index), code.lastIndexOf('}', index)) + 1,
        index,
      );
      const alias = /^[ \t]*#\[path\s*=\s*"(.+?)"/m.exec(lead)?.[1];
      add({ target: module, form: 'mod', alias });
    } else {
      add({ target: path, form: 'path' });
    }
  }
  const { symbols } = outline;
  return { symbols, imports: [...imports.values()] };
}

/** `a::{b as c, d::{self, *}}` is `a::b`, `a::d` and `a::d`. */
function expandUse(tree: string): string[] {
  const paths: string[] = [];
  const prefixes = [''];
  for (const [, piece, mark] of `${tree.replace(/\sas\s+\w+|r#|\$|\s/g, '')},`.matchAll(
    /([^{},]*)([{},])/g,
  )) {
    const path = (prefixes.at(-1) ?? '') + piece!;
    if (mark === '{') prefixes.push(path);
    else if (piece) paths.push(path.replace(/^::|::(self|\*)$/g, ''));
    if (mark === '}') prefixes.pop();
  }
  return paths;
}
