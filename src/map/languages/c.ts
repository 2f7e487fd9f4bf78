import type { Node } from '@vscode/tree-sitter-wasm';
import type { SymbolKind } from '../types';
import type { Facts, Import, Resolver, ParsedFile } from './language';
import { getChildren, getField, getFields, Outline } from './outline';
import { append, getName, getParent, joinPath, keepNearest, type Codebase } from './codebase';
import { C_HEADERS } from './standard-libraries';

const TYPES: Record<string, SymbolKind> = {
  class_specifier: 'class',
  struct_specifier: 'struct',
  union_specifier: 'struct',
  enum_specifier: 'enum',
};
const TRANSPARENT =
  /^(translation_unit|ERROR|preproc_(if|ifdef|else|elif|elifdef)|linkage_specification|(field_)?declaration_list)$/;
const CPP_KEYWORDS =
  /\b(catch|class|concept|delete|explicit|export|friend|namespace|new|operator|private|protected|public|requires|template|this|throw|try|typename|using|virtual)\b/g;
/** As in `class API Name {`, `API int run();` and `void run() LOCKED(mutex);`. */
const ATTRIBUTE_MACROS =
  /\b(?=[A-Z])(?:(?<=\b(?:class|struct) )[A-Z][A-Z\d_]+(?= \w+(?: final)?\s*[:{])|\b[A-Z\d_]*(?:API|EXPORT|EXTERN|INLINE|INTERNAL|PUBLIC)\b(?= +\w+[\s*&]+\w)|(?<=\)(?: const)?\s{1,20})[A-Z]+_[A-Z_]+(?:\([^()\n]*\))?(?=;|\s*\{))/g;
/** Comments and strings are matched only to pass over them. */
const INCLUDES =
  /^[ \t]*#[ \t]*(?:include|import)[ \t]*(["<])([^">\n]+)|\/\/.*|\/\*[^]*?(?:\*\/|(?![^]))|"(?:\\.|[^"\\\n])*"?/gm;

/** C is parsed as C++, whose keywords are ordinary names in it. */
export function prepareC(text: string, path: string): string {
  const code = path.endsWith('.c')
    ? text.replace(CPP_KEYWORDS, (word) => `_${word.slice(1)}`)
    : text;
  return code.replace(ATTRIBUTE_MACROS, (macro) => ' '.repeat(macro.length));
}

/** C and C++. */
export function readC(root: Node, text: string): Facts {
  const outline = new Outline(text);

  const addDeclarator = (
    node: Node,
    whole: Node,
    declarator: Node,
    parent?: string,
    isPrivate?: boolean,
  ) => {
    const { name, owner, isFunction } = unwrap(declarator);
    const holder = outline.quote(owner).replace(/<[^]*/, '') || parent;
    const body =
      getField(node, 'body') ?? getField(declarator, 'value') ?? getField(node, 'default_value');
    const callable = !holder
      ? 'function'
      : outline.quote(name) === holder
        ? 'constructor'
        : 'method';
    const kind =
      node.type === 'type_definition'
        ? 'type'
        : isFunction
          ? callable
          : holder
            ? 'property'
            : 'variable';
    const isStatic = !holder && /^static\b(?! inline)/.test(outline.quote(node));
    const initializers =
      isFunction && getChildren(node).find(({ type }) => type === 'field_initializer_list');
    outline.add({
      node: whole,
      name,
      kind,
      body: initializers || body,
      parent: holder,
      isPrivate: isPrivate || isStatic,
    });
  };

  const visit = (node: Node, parent?: string, isPrivate?: boolean, whole = node): void => {
    const { type } = node;
    const kind = TYPES[type];
    if (kind) {
      const body = getField(node, 'body');
      if (!body) return;
      const alias =
        whole.type === 'type_definition' ? unwrap(getField(whole, 'declarator')).name : null;
      const name = outline.add({
        node: whole,
        name: unwrap(getField(node, 'name')).name ?? alias,
        kind,
        body,
        parent,
        isPrivate,
      });
      let isHidden = kind === 'class';
      for (const member of kind === 'enum' ? [] : getChildren(body)) {
        if (member.type === 'access_specifier') isHidden = member.text === 'private';
        else visit(member, name ?? parent, isHidden);
      }
    } else if (/^(function_definition|(field_)?declaration|type_definition)$/.test(type)) {
      const specifier = getField(node, 'type');
      const hasBody = specifier && TYPES[specifier.type] && getField(specifier, 'body');
      if (hasBody) visit(specifier, parent, isPrivate, whole);
      if (hasBody && type === 'type_definition' && !getField(specifier, 'name')) return;
      for (const declarator of getFields(node, 'declarator'))
        addDeclarator(node, whole, declarator, parent, isPrivate);
    } else if (type === 'template_declaration' && node.lastNamedChild) {
      visit(node.lastNamedChild, parent, isPrivate, whole);
    } else if (type === 'alias_declaration') {
      outline.add({ node: whole, name: getField(node, 'name'), kind: 'type', parent, isPrivate });
    } else if (/^preproc_(function_)?def$/.test(type)) {
      // One without a value only guards a header or sets an option.
      const body = getField(node, 'value');
      if (body) outline.add({ node, name: getField(node, 'name'), kind: 'macro', body });
    } else if (type === 'namespace_definition') {
      for (const child of getChildren(getField(node, 'body')))
        visit(child, parent, isPrivate || !getField(node, 'name'));
    } else if (TRANSPARENT.test(type)) {
      for (const child of getChildren(node)) visit(child, parent, isPrivate);
    }
  };
  visit(root);

  // From the text, since a macro that the grammar misreads can swallow the lines after it.
  const imports = [...text.matchAll(INCLUDES)].flatMap(([, quote, target]): Import | [] =>
    target ? { target: target.replaceAll('\\', '/'), ...(quote === '<' && { form: 'angle' }) } : [],
  );
  const { symbols } = outline;
  return {
    symbols,
    imports,
    isMain: symbols.some(({ name, kind }) => name === 'main' && kind === 'function'),
  };
}

/** Finds the name inside pointers, arrays, parameters and qualifiers. */
function unwrap(declarator: Node | null): {
  name: Node | null;
  owner: Node | null;
  isFunction: boolean;
} {
  let [name, owner, isFunction] = [declarator, null as Node | null, false];
  while (name && /_declarator$|^(qualified_identifier|template_(type|function))$/.test(name.type)) {
    if (name.type === 'function_declarator') isFunction = true;
    // `(*run)(void)` is a pointer.
    if (name.type === 'parenthesized_declarator') isFunction = false;
    owner = getField(name, 'scope') ?? owner;
    name = getField(name, 'declarator') ?? getField(name, 'name') ?? name.lastNamedChild;
  }
  return { name, owner, isFunction };
}

/** Include paths are in build scripts, which are not run. The nearest file that fits stands in. */
export function createCResolver(project: Codebase, sources: ParsedFile[]): Resolver {
  const byName = new Map<string, string[]>();
  for (const { path } of sources) append(byName, getName(path), path);

  function resolve({ target, form }: Import, path: string): string | undefined {
    const beside = joinPath(getParent(path), target);
    if (form !== 'angle' && project.has(beside)) return beside;
    const tail = `/${target.replace(/^(\.\.?\/)+/, '')}`;
    const fitting = (byName.get(getName(target)) ?? []).filter(
      (each) => each !== path && each.endsWith(tail),
    );
    const isPublic = (each: string) => /\/(include|inc)$/.test(each.slice(0, -tail.length));
    // A folder above the file, or an `include` folder, is far more often on the path than another.
    const likely = fitting.filter(
      (each) => isPublic(each) || path.startsWith(each.slice(0, 1 - tail.length)),
    );
    return keepNearest(likely.length > 0 ? likely : fitting, path)[0];
  }

  return {
    link({ path, imports }, links) {
      for (const each of imports) {
        const { target, form } = each;
        const isStandard =
          C_HEADERS.has(target.replace(/\.h$/, '')) ||
          /^(sys|arpa|net|netinet|linux|mach|bits)\/|^\w+$/.test(target);
        if (isStandard && form === 'angle') continue;
        const found = resolve(each, path);
        if (found) links.addImport(found, {});
        else if (form === 'angle') links.addPackage(target.replace(/[/.].*/, ''));
      }
    },
  };
}
