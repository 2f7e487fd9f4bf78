import type { Node } from '@vscode/tree-sitter-wasm';
import { escapeRegExp } from '../../common/escapes';
import type { SymbolKind } from '../types';
import type { Facts, Import, Resolver, ParsedFile } from './language';
import {
  blankNonCode,
  findChild,
  findMentions,
  getChildren,
  getField,
  getFields,
  Outline,
} from './outline';
import { append, keepNearest, type Codebase } from './codebase';

const TYPES: Record<string, SymbolKind> = {
  class_declaration: 'class',
  record_declaration: 'class',
  interface_declaration: 'interface',
  annotation_type_declaration: 'interface',
  enum_declaration: 'enum',
};
const MEMBERS: Record<string, SymbolKind> = {
  method_declaration: 'method',
  annotation_type_element_declaration: 'method',
  constructor_declaration: 'constructor',
  compact_constructor_declaration: 'constructor',
  enum_constant: 'constant',
};

export function readJava(root: Node, text: string): Facts {
  const outline = new Outline(text);
  const imports: Import[] = [];
  const types: string[] = [];
  let scope = '';
  let codeStart = 0;
  const visit = (node: Node, parent?: string): void => {
    const { type } = node;
    const kind = TYPES[type] ?? MEMBERS[type];
    if (kind) {
      const body = getField(node, 'arguments') ?? getField(node, 'body');
      const name = outline.add({
        node,
        name: getField(node, 'name'),
        kind,
        body,
        parent,
        ...readModifiers(node),
      });
      if (!name || !TYPES[type]) return;
      if (!parent) types.push(scope ? `${scope}.${name}` : name);
      for (const member of getChildren(body)) visit(member, name);
    } else if (type === 'field_declaration' || type === 'constant_declaration') {
      const declarators = getFields(node, 'declarator');
      const body = getField(declarators[0], 'value');
      for (const each of declarators) {
        outline.add({
          node,
          name: getField(each, 'name'),
          kind: 'property',
          body,
          parent,
          ...readModifiers(node),
        });
      }
    } else if (type === 'package_declaration' || type === 'import_declaration') {
      const target = outline.quote(
        getChildren(node).find((child) => child.type.endsWith('identifier')),
      );
      if (type === 'package_declaration') scope = target;
      else imports.push({ target, ...(findChild(node, 'asterisk') && { form: 'wildcard' }) });
      codeStart = node.endIndex;
    } else if (type === 'enum_body_declarations' || type === 'ERROR') {
      for (const child of getChildren(node)) visit(child, parent);
    }
  };
  for (const child of getChildren(root)) visit(child);
  const { symbols } = outline;
  const body = text.slice(codeStart);
  const code = blankNonCode(body);
  const mentions = findMentions(code).filter((name) => /(^|\.)\P{Ll}/u.test(name));
  const isOnlyForJavadoc = ({ target, form }: Import) => {
    const word = new RegExp(`\\b${escapeRegExp(target.replace(/.*\./, ''))}\\b`);
    return !form && !word.test(code) && word.test(body);
  };
  const isMain = symbols.some(({ signature }) => /\bstatic void main\(/.test(signature));
  const loaded = imports.filter((each) => !isOnlyForJavadoc(each));
  return { symbols, imports: loaded, scopes: [scope], types, mentions, isMain };
}

function readModifiers(node: Node): { from?: number; isPrivate?: boolean } {
  const modifiers = node.firstChild;
  if (modifiers?.type !== 'modifiers') return {};
  const keywords = (modifiers.children as Node[]).filter(({ isNamed }) => !isNamed);
  const from = (keywords[0] ?? modifiers.nextSibling)?.startIndex;
  return { from, isPrivate: keywords.some(({ type }) => type === 'private') };
}

/** A class needs no import from its own package, or if it is written with its package. */
export function createJavaResolver(_: Codebase, sources: ParsedFile[]): Resolver {
  const declared = new Map<string, string[]>();
  for (const { path, types = [] } of sources)
    for (const type of types) append(declared, type, path);
  const ownGroups = new Set(sources.map(({ scopes }) => getGroup(scopes?.[0] ?? '')));

  return {
    link({ path, imports, scopes, symbols, mentions = [] }, links) {
      /** What follows the class in `name` is a member of it. */
      const linkType = (name: string): boolean => {
        const parts = name.split('.');
        for (let length = parts.length; length > 0; length--) {
          const files = declared.get(parts.slice(0, length).join('.'));
          if (!files) continue;
          links.addImport(keepNearest(files, path)[0]!, { names: parts.slice(length - 1) });
          return true;
        }
        return false;
      };
      const taken = new Set(
        symbols.filter(({ kind }) => kind !== 'method').map(({ name }) => name),
      );
      const visible = [scopes?.[0] ?? ''];
      for (const { target, form } of imports) {
        if (form === 'wildcard') visible.push(target);
        else taken.add(target.slice(target.lastIndexOf('.') + 1));
        const group = getGroup(target);
        if (!linkType(target) && !ownGroups.has(group) && !/^(javax?|jdk|sun)\./.test(target))
          links.addPackage(group);
      }
      for (const mention of mentions) {
        if (taken.has(mention.split('.', 1)[0]!)) continue;
        if (!visible.some((scope) => scope && linkType(`${scope}.${mention}`))) linkType(mention);
      }
    },
  };
}

/** The start of a package's name, which stands for the library: `org.slf4j`, `com.google.gson`. */
function getGroup(name: string): string {
  const length = /^(com\.(google|github|fasterxml)|org\.(apache|eclipse)|io\.github)\./.test(name)
    ? 3
    : 2;
  return name
    .split('.')
    .filter((part) => !/^[A-Z]/.test(part))
    .slice(0, length)
    .join('.');
}
