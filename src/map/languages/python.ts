import type { Node } from '@vscode/tree-sitter-wasm';
import type { SyntaxProblem } from '../types';
import type { Facts, Import, Resolver, ParsedFile } from './language';
import { findTokens, getChildren, getField, getFields, isInside, Outline } from './outline';
import {
  getName,
  getParent,
  keepNearest,
  memoize,
  toStrings,
  toTable,
  type Codebase,
} from './codebase';
import { PYTHON_MODULES } from './standard-libraries';

/** Statements whose insides still belong to the module or the class. */
const TRANSPARENT = /^(block|ERROR|(if|try|with)_statement|(elif|else|except|finally)_clause)$/;
const PROJECT_FILES = ['pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt', 'manage.py'];

export function readPython(root: Node, text: string): Facts {
  const outline = new Outline(text);
  const isMainGuard = (node: Node) =>
    /^__name__\s*==/.test(outline.quote(getField(node, 'condition')));
  let isMain = false;
  const visit = (node: Node, parent?: string): void => {
    const inner =
      node.type === 'decorated_definition' ? (getField(node, 'definition') ?? node) : node;
    const { type } = inner;
    const add = (name: Node | null, kind: 'class' | 'function' | 'variable', body: Node | null) => {
      const word = outline.quote(name);
      const kinds = {
        class: 'class',
        function: !parent ? 'function' : word === '__init__' ? 'constructor' : 'method',
        variable: parent ? 'property' : word === word.toUpperCase() ? 'constant' : 'variable',
      } as const;
      const isPrivate = word.startsWith('_') && !word.endsWith('__');
      return outline.add({
        node,
        name,
        kind: kinds[kind],
        body,
        from: inner.startIndex,
        parent,
        isPrivate,
      });
    };
    if (type === 'function_definition') {
      const body = getField(inner, 'body');
      const name = add(getField(inner, 'name'), 'function', body);
      const doc = body?.firstNamedChild?.firstNamedChild;
      if (name && doc?.type === 'string')
        outline.symbols.at(-1)!.docLines = doc.endPosition.row - doc.startPosition.row;
    } else if (type === 'class_definition') {
      const name = add(getField(inner, 'name'), 'class', getField(inner, 'body'));
      for (const member of getChildren(getField(inner, 'body'))) visit(member, name);
    } else if (type === 'expression_statement') {
      const assignment = inner.firstNamedChild;
      const left = assignment?.type === 'assignment' ? getField(assignment, 'left') : null;
      if (left?.type === 'identifier') add(left, 'variable', getField(assignment, 'right'));
    } else if (type === 'type_alias_statement') {
      outline.add({
        node,
        name: getField(node, 'left')?.descendantsOfType('identifier')[0],
        kind: 'type',
        parent,
      });
    } else if (type === 'if_statement' && isMainGuard(inner)) {
      isMain = true;
    } else if (TRANSPARENT.test(type)) {
      for (const child of getChildren(inner)) visit(child, parent);
    }
  };
  for (const statement of getChildren(root)) visit(statement);
  return { symbols: outline.symbols, imports: readImports(root, text), isMain };
}

/** The grammar takes an empty block, and a statement that is out of line with the one before it. */
export function checkIndentation(root: Node, text: string): SyntaxProblem[] {
  const lines = text.split('\n');
  const report = ({ startPosition: { row, column } }: Node, fault: string) => ({
    line: row + 1,
    column: column + 1,
    message: `Syntax error: ${fault}`,
  });
  const startsLine = ({ startPosition: { row, column } }: Node) =>
    lines[row]!.search(/\S/) === column && !/\\\r?$/.test(lines[row - 1] ?? '');
  return [root, ...(root.descendantsOfType('block') as Node[])].flatMap((block) => {
    const statements = getChildren(block).filter(({ isExtra }) => !isExtra);
    if (block !== root && statements.length === 0)
      return report(block.parent ?? block, 'expected an indented block');
    const indent = block === root ? 0 : statements[0]!.startPosition.column;
    const stray = statements.find(
      (each) => each.startPosition.column !== indent && startsLine(each),
    );
    return stray ? report(stray, 'unexpected indentation') : [];
  });
}

function readImports(root: Node, text: string): Import[] {
  const isDeferred = (node: Node) =>
    node.type === 'function_definition' ||
    (node.type === 'if_statement' &&
      /TYPE_CHECKING$|^__name__/.test(getField(node, 'condition')?.text ?? ''));
  const getPath = (node: Node | null) =>
    (getField(node, 'name') ?? node)?.text.replace(/[\s\\]/g, '') ?? '';
  const imports: Import[] = [];
  for (const token of findTokens(root, text, /\bimport\b/g)) {
    const node = token.type === 'import' ? token.parent : null;
    if (!node) continue;
    const lazy = node.startPosition.column > 0 && isInside(node, isDeferred);
    const names = getFields(node, 'name').map(getPath);
    if (node.type === 'import_statement')
      imports.push(...names.map((target) => ({ target, lazy })));
    if (node.type === 'import_from_statement')
      imports.push({ target: getPath(getField(node, 'module_name')), names, lazy });
  }
  for (const token of findTokens(root, text, /\b(import_module|__import__)\(/g)) {
    const call = text.slice(token.endIndex, token.endIndex + 300);
    const [, target, base = ''] =
      /^\(\s*['"]([\w.]+)['"]\s*(?:\)|,\s*(?:(?:package=)?['"]([\w.]+)['"])?)/.exec(call) ?? [];
    if (token.type !== 'identifier' || !target) continue;
    imports.push({ target: /^\.\w/.test(target) ? base + target : target, lazy: true });
  }
  return imports;
}

export function createPythonResolver(project: Codebase, sources: ParsedFile[]): Resolver {
  const isPackage = memoize((folder) => project.has(`${folder}/__init__.py`));
  const isProject = memoize((folder) =>
    PROJECT_FILES.some((name) => project.has(`${folder}/${name}`)),
  );
  const findModule = memoize((base) =>
    ['/__init__.py', '.py', '/__init__.pyi', '.pyi']
      .map((ending) => base + ending)
      .find((path) => project.has(path)),
  );
  const folders = new Set(sources.flatMap(({ path }) => project.climb(getParent(path))));

  /** The folders that may be on `sys.path` for a file in `folder`, nearest first. */
  const listRoots = memoize((folder) => [
    ...project
      .climb(folder)
      .flatMap((each) => [...(isPackage(each) && !isProject(each) ? [] : [each]), `${each}/src`]),
    // The workspace folder may itself be a package.
    ...(isPackage(project.root) ? [getParent(project.root), project.root] : []),
  ]);
  const topPackages = [...folders].filter(
    (folder) => isPackage(folder) && !project.climb(folder).slice(1).some(isPackage),
  );
  /** Other projects of the same repository are taken to be installed. */
  const installed = [...folders].filter(isProject).flatMap((folder) => [folder, `${folder}/src`]);
  const listOtherRoots = memoize((top) => [
    ...topPackages.filter((folder) => getName(folder) === top),
    ...installed
      .map((root) => `${root}/${top}`)
      .filter((base) => folders.has(base) || findModule(base)),
  ]);

  /** Where a dotted name leads, without an ending. It may be a folder without `__init__.py`. */
  function locate({ target, names = [] }: Import, path: string): string | undefined {
    const folder = getParent(path);
    const dots = /^\.*/.exec(target)![0].length;
    const parts = target.slice(dots).split('.').filter(Boolean);
    if (dots > 0)
      return [folder.split('/').slice(0, 1 - dots || undefined), parts].flat().join('/');
    const [top = ''] = parts;
    const isStandard = PYTHON_MODULES.has(top);
    if (isStandard && project.climb(folder).some(isPackage)) return undefined;
    const others = isStandard ? [] : keepNearest(listOtherRoots(top), path).map(getParent);
    return [...(isStandard ? [folder] : listRoots(folder)), ...others]
      .map((root) => `${root}/${parts.join('/')}`)
      .find(
        (base) =>
          (findModule(base) ?? path) !== path ||
          (folders.has(base) && names.some((name) => findModule(`${base}/${name}`))),
      );
  }

  return {
    link({ path, imports }, links) {
      for (const each of imports) {
        const { target, names = [], lazy } = each;
        const base = locate(each, path);
        if (base === undefined) {
          const [top = ''] = target.split('.');
          const isOwn = top.startsWith('_') || listOtherRoots(top).length > 0;
          if (!isOwn && !PYTHON_MODULES.has(top)) links.addPackage(top);
          continue;
        }
        // `from a import b` names the module `a.b` if there is one, and else `a`.
        const modules = names.map((name) =>
          folders.has(base) ? findModule(`${base}/${name}`) : undefined,
        );
        for (const module of modules) if (module) links.addImport(module, { lazy });
        const rest = names.filter((_, index) => !modules[index]);
        const module = rest.length > 0 || names.length === 0 ? findModule(base) : undefined;
        if (module) links.addImport(module, { names: rest, lazy });
      }
    },
    listEntryPoints() {
      const scripts = project.findAll('pyproject.toml').flatMap((path) => {
        const manifest = project.readManifest(path);
        return toStrings([
          toTable(manifest, 'project', 'scripts'),
          toTable(manifest, 'tool', 'poetry', 'scripts'),
        ])
          .map((script) => locate({ target: script.replace(/:.*/, '') }, path))
          .flatMap((base) => (base && findModule(base)) ?? []);
      });
      const programs = sources.filter(
        ({ name, symbols }) =>
          /(^|\/)(__main__|manage)\.py$/.test(name) ||
          (/(^|\/)[aw]sgi\.py$/.test(name) &&
            symbols.some((it) => /^app(lication)?$/.test(it.name))),
      );
      const fronts = topPackages
        .map((folder) => `${folder}/__init__.py`)
        .filter((path) => project.sources.get(path)?.imports[0]);
      return [...scripts, ...fronts, ...programs.map(({ path }) => path)];
    },
  };
}
