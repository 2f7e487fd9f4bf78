import type { Node } from '@vscode/tree-sitter-wasm';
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
import { append, getParent, keepNearest, memoize, type Codebase } from './codebase';

const TYPE_KINDS: Record<string, SymbolKind> = {
  struct_type: 'struct',
  interface_type: 'interface',
};

export function readGo(root: Node, text: string): Facts {
  const outline = new Outline(text);
  const imports: Import[] = [];
  const scopes: string[] = [];
  const add = (
    node: Node,
    name: Node | null,
    kind: SymbolKind,
    body?: Node | null,
    parent?: string,
  ) =>
    outline.add({
      node,
      name,
      kind,
      body,
      parent,
      isPrivate: !/^\p{Lu}/u.test(outline.quote(name)),
    });

  /** `whole` is the declaration with its keyword, unless that declares several things. */
  const visit = (node: Node, whole = node): void => {
    switch (node.type) {
      case 'package_clause':
        scopes.push(outline.quote(node.firstNamedChild));
        break;
      case 'import_spec':
        imports.push({
          target: outline.quote(getField(node, 'path')).slice(1, -1),
          alias: getField(node, 'name')?.text,
        });
        break;
      case 'function_declaration':
        add(node, getField(node, 'name'), 'function', getField(node, 'body'));
        break;
      case 'method_declaration': {
        const receiver = getField(node, 'receiver')?.descendantsOfType('type_identifier')[0];
        add(
          node,
          getField(node, 'name'),
          'method',
          getField(node, 'body'),
          outline.quote(receiver),
        );
        break;
      }
      case 'type_spec':
      case 'type_alias': {
        const type = getField(node, 'type');
        const kind = TYPE_KINDS[type?.type ?? ''];
        const name = add(whole, getField(node, 'name'), kind ?? 'type', kind && type?.child(1));
        for (const member of kind
          ? getChildren(findChild(type, 'field_declaration_list') ?? type)
          : []) {
          const memberKind = kind === 'struct' ? 'property' : 'method';
          for (const each of getFields(member, 'name'))
            add(member, each, memberKind, getField(member, 'tag'), name);
        }
        break;
      }
      case 'const_spec':
      case 'var_spec':
        for (const name of getFields(node, 'name').filter((each) => outline.quote(each) !== '_')) {
          add(
            whole,
            name,
            node.type === 'var_spec' ? 'variable' : 'constant',
            getField(node, 'value'),
          );
        }
        break;
      default:
        if (
          !/^(source_file|ERROR|(import|type|const|var)_(declaration|spec_list))$/.test(node.type)
        )
          break;
        for (const child of getChildren(node)) {
          const isAlone = node.type.endsWith('_declaration') && node.childCount === 2;
          visit(child, isAlone ? node : child);
        }
    }
  };
  visit(root);
  const { symbols } = outline;
  const isIgnored = /^\/\/go:build ignore\b/m.test(text);
  const isMain =
    !isIgnored &&
    scopes[0] === 'main' &&
    symbols.some(({ name, parent }) => name === 'main' && !parent);
  // A field's name, as in `Name: value` or `Name string`, is not a use of a type with that name.
  const code = blankNonCode(text).replace(/[{,]\s*\w+:|^\t\w+(?= +[\w*[])/gm, ' ');
  return {
    symbols,
    imports,
    scopes: isIgnored ? [] : scopes,
    mentions: findMentions(code),
    isMain,
  };
}

interface Package {
  name?: string;
  files: string[];
  /** The files that declare each top-level name. There are several if each is for one platform. */
  declared: Map<string, string[]>;
}

/** An import loads a package, which is every file in a folder but its tests. */
export function createGoResolver(project: Codebase, sources: ParsedFile[]): Resolver {
  const modules = new Map<string, string[]>();
  const required = new Set<string>();
  for (const path of project.findAll('go.mod')) {
    const text = project.readText(path);
    append(modules, /^module\s+"?([^\s"]+)/m.exec(text)?.[1] ?? '', path);
    for (const [, name] of text.matchAll(/^(?:require)?[ \t]+(\S+) v\d/gm)) required.add(name!);
  }
  const findModule = memoize((folder) => project.findAbove(folder, 'go.mod'));

  const packages = new Map<string, Package>();
  for (const { path, scopes, symbols } of sources) {
    const [name] = scopes ?? [];
    if (!name || path.endsWith('_test.go')) continue;
    const key = getParent(path) + (name === 'main' ? ' main' : '');
    const found: Package = packages.get(key) ?? { name, files: [], declared: new Map() };
    packages.set(key, found);
    found.files.push(path);
    for (const symbol of symbols) if (!symbol.parent) append(found.declared, symbol.name, path);
  }

  function resolve(target: string, path: string): { found?: Package; outside?: string } {
    const own = findModule(getParent(path));
    const prefixes = target
      .split('/')
      .map((_, index, parts) => parts.slice(0, parts.length - index).join('/'));
    const module = prefixes.find((prefix) => modules.has(prefix));
    if (module) {
      const [manifest] = keepNearest(modules.get(module)!, path);
      return { found: packages.get(getParent(manifest!) + target.slice(module.length)) };
    }
    const isStandard = !prefixes.at(-1)!.includes('.');
    const outside = isStandard
      ? undefined
      : (prefixes.find((prefix) => required.has(prefix)) ?? prefixes.at(-3) ?? target);
    if (own) {
      const isStandardLibrary = isStandard && modules.get('std')?.includes(own);
      return {
        found: packages.get(`${getParent(own)}/${isStandardLibrary ? '' : 'vendor/'}${target}`),
        outside,
      };
    }
    // The module starts above the workspace folder, whose name is then a part of its import paths.
    const above = getParent(project.root);
    const tails = target.split('/').map((_, index, parts) => parts.slice(index).join('/'));
    const found = tails
      .slice(1, isStandard ? -1 : undefined)
      .map((tail) => packages.get(`${above}/${tail}`))
      .find(Boolean);
    return found ? { found } : { outside };
  }

  const resolvers = memoize((folder) => memoize((target) => resolve(target, `${folder}/`)));
  return {
    link({ path, imports, scopes, symbols, mentions = [] }, links) {
      const folder = getParent(path);
      const members = new Map<string, string[]>();
      for (const mention of mentions) {
        const [first, second = ''] = mention.split('.', 2);
        append(members, first!, second);
      }
      for (const { target, alias } of imports) {
        const { found, outside } = resolvers(folder)(target);
        if (outside) links.addPackage(outside);
        if (!found) continue;
        const used = findDeclarers(found, members.get(alias ?? found.name ?? '') ?? []);
        for (const [index, file] of found.files.entries()) {
          // A package that is imported only for its effects is stood for by its first file.
          const unused = used.size > 0 ? !used.has(file) : index > 0;
          links.addImport(file, { names: used.get(file), lazy: !used.has(file), unused });
        }
      }
      const own = packages.get(folder + (scopes?.[0] === 'main' ? ' main' : ''));
      if (!own || own.name !== scopes?.[0]) return;
      for (const { name } of symbols) members.delete(name);
      for (const [file, names] of findDeclarers(own, members.keys())) links.addSibling(file, names);
    },
  };
}

function findDeclarers({ declared }: Package, names: Iterable<string>): Map<string, string[]> {
  const files = new Map<string, string[]>();
  for (const name of names) for (const file of declared.get(name) ?? []) append(files, file, name);
  return files;
}
