import type { Node } from '@vscode/tree-sitter-wasm';
import type { SymbolKind } from '../types';
import type { Facts, Import, Resolver, ParsedFile } from './language';
import {
  blankNonCode,
  findChild,
  findMentions,
  getChildren,
  getField,
  Outline,
  skipLeading,
} from './outline';
import { append, getParent, keepNearest, memoize, type Codebase } from './codebase';

const TYPES: Record<string, SymbolKind> = {
  class_declaration: 'class',
  record_declaration: 'class',
  struct_declaration: 'struct',
  interface_declaration: 'interface',
  enum_declaration: 'enum',
  delegate_declaration: 'type',
};
const MEMBERS: Record<string, SymbolKind> = {
  method_declaration: 'method',
  constructor_declaration: 'constructor',
  property_declaration: 'property',
  event_declaration: 'property',
  enum_member_declaration: 'constant',
};
/** Names that cannot be types: properties being declared or set, and methods. */
const NOT_TYPES =
  /(?<![\w.])(?<!(?:\bnew|[[,:])\s{0,40})\w+(?=\s*\()|(?<![\w.])\w+(?=\s*(?:=[^=>]|\{\s*(?:get|set|init)\b))/g;

const qualify = (scope: string, name: string) => (scope ? `${scope}.${name}` : name);

export function readCSharp(root: Node, text: string): Facts {
  const outline = new Outline(text);
  const imports: Import[] = [];
  const scopes: string[] = [];
  const types: string[] = [];
  let isMain = false;
  const describe = (node: Node) => ({
    node,
    from: skipLeading(node, /attribute_list|comment/),
    isPrivate: getChildren(node).some(
      (child) => child.type === 'modifier' && child.text === 'private',
    ),
  });
  const visit = (block: Node | null, outer: string, parent?: string): void => {
    let scope = outer;
    for (const node of getChildren(block)) {
      const { type } = node;
      const kind = TYPES[type] ?? MEMBERS[type];
      if (kind) {
        const body =
          getField(node, 'body') ?? getField(node, 'accessors') ?? getField(node, 'value');
        const name = outline.add({
          ...describe(node),
          name: getField(node, 'name'),
          kind,
          body,
          parent,
        });
        if (!name) continue;
        // An extension method is found through its namespace, as a type is.
        if (/\(this /.test(outline.symbols.at(-1)!.signature))
          types.push(qualify(scope, `${name}()`));
        if (TYPES[type] && !parent) types.push(qualify(scope, name));
        if (TYPES[type]) visit(body, scope, name);
      } else if (type.endsWith('field_declaration')) {
        const declarators = getChildren(findChild(node, 'variable_declaration')).filter(
          (each) => each.type === 'variable_declarator',
        );
        for (const each of declarators) {
          outline.add({
            ...describe(node),
            name: getField(each, 'name'),
            kind: 'property',
            body: declarators[0]?.child(1),
            parent,
          });
        }
      } else if (type.endsWith('namespace_declaration')) {
        const inner = qualify(scope, outline.quote(getField(node, 'name')));
        scopes.push(inner);
        if (type.startsWith('file_scoped')) scope = inner;
        else visit(getField(node, 'body'), inner);
      } else if (type === 'using_directive') {
        const target = outline.quote(node.lastNamedChild).replace(/^global::|<[^]*/g, '');
        const alias = getField(node, 'name')?.text;
        imports.push({
          target,
          alias,
          ...(node.firstChild?.type === 'global' && { form: 'global' }),
        });
      } else if (type === 'global_statement') {
        isMain = true;
      } else if (/^(preproc_(if|else|elif)|ERROR)$/.test(type)) {
        visit(node, scope, parent);
      }
    }
  };
  visit(root, '');
  const { symbols } = outline;
  const code = blankNonCode(text).replace(/\b(namespace|using)\s+[\w.]+\s*[;{]|^[ \t]*#.*/gm, ' ');
  const calls = new Set(code.match(/(?<=\.)[A-Z]\w*(?=[(<])/g));
  const mentions = [
    ...findMentions(code.replace(NOT_TYPES, ' ')),
    ...[...calls].map((name) => `${name}()`),
  ];
  isMain ||= symbols.some(({ name, signature }) => name === 'Main' && /\bstatic\b/.test(signature));
  return {
    symbols,
    imports,
    scopes,
    types,
    mentions: mentions.filter((name) => /^\P{Ll}/u.test(name)),
    isMain,
  };
}

/** `using` names no file, so a file is linked to those that declare the types that it names. */
export function createCSharpResolver(project: Codebase, sources: ParsedFile[]): Resolver {
  const projectFolders = new Set(
    [...project.listed].filter((path) => path.endsWith('.csproj')).map(getParent),
  );
  const findProject = memoize((folder) =>
    project.climb(folder).find((each) => projectFolders.has(each)),
  );
  const declared = new Map<string, string[]>();
  const globals = new Map<string | undefined, Import[]>();
  for (const { path, types = [], imports } of sources) {
    for (const type of types) append(declared, type, path);
    for (const each of imports)
      if (each.form === 'global') append(globals, findProject(getParent(path)), each);
  }
  const namespaces = new Set(sources.flatMap(({ scopes = [] }) => scopes.flatMap(listEnclosing)));
  const knownNames = new Set([...declared.keys()].flatMap((name) => name.split('.')));

  return {
    link({ path, imports, scopes = [], symbols, mentions = [] }, links) {
      const home = findProject(getParent(path));
      const usings = [...imports, ...(globals.get(home) ?? [])];
      const enclosing = [...new Set([...scopes.flatMap(listEnclosing), ''])];
      const visible = [
        ...enclosing,
        ...usings.filter(({ alias }) => !alias).map(({ target }) => target),
      ];
      const linkType = (scope: string, name: string): boolean => {
        const type = listEnclosing(name).find((each) => declared.has(qualify(scope, each)));
        if (!type) return false;
        // A partial class has several files, and two projects may each declare the same name.
        const all = declared.get(qualify(scope, type))!;
        const nearest = findProject(getParent(keepNearest(all, path)[0]!));
        const names = name
          .replace('()', '')
          .split('.')
          .slice(type.split('.').length - 1);
        for (const file of all)
          if (findProject(getParent(file)) === nearest) links.addImport(file, { names });
        return true;
      };
      for (const { target } of imports) {
        const isOwn = enclosing.some(
          (scope) => linkType(scope, target) || namespaces.has(qualify(scope, target)),
        );
        const [first = '', second] = target.split('.');
        if (!isOwn && first !== 'System' && !namespaces.has(first))
          links.addPackage(second ? `${first}.${second}` : first);
      }
      const aliases = new Map(usings.map(({ alias, target }) => [alias, target]));
      // A member hides a type of its name, unless it is of that type, as in `Color Color`.
      const hidden = new Set(
        symbols
          .filter(({ parent, kind }) => parent && kind !== 'constructor')
          .map(({ name }) => name),
      );
      const isUsedAsType = (name: string) =>
        symbols.some(({ signature }) => signature.split(/\W+/).slice(0, -1).includes(name));
      for (const mention of mentions) {
        const [first = ''] = mention.split('.', 1);
        const name = (aliases.get(first) ?? first) + mention.slice(first.length);
        const spellings = [name, `${name}Attribute`].filter((each) =>
          knownNames.has(each.split('.', 1)[0]!),
        );
        if (spellings.length === 0 || (hidden.has(first) && !isUsedAsType(first))) continue;
        spellings.some((each) => visible.some((scope) => linkType(scope, each)));
      }
    },
  };
}

/** `A.B.C`, `A.B` and `A`. */
function listEnclosing(name: string): string[] {
  return name.split('.').map((_, index, parts) => parts.slice(0, parts.length - index).join('.'));
}
