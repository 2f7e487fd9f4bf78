import { isBuiltin } from 'node:module';
import { createPathsMatcher } from 'get-tsconfig';
import { resolve as resolveExports } from 'resolve.exports';
import { attempt } from '../../common/attempt';
import { getRole } from '../roles';
import type { Resolver } from './language';
import {
  append,
  getParent,
  joinPath,
  keepNearest,
  memoize,
  toStrings,
  toTable,
  type Codebase,
} from './codebase';

const TYPED = ['.ts', '.tsx', '.d.ts', '.js', '.jsx', '.mjs', '.cjs', '.mts', '.cts'];
const UNTYPED = ['.js', '.jsx', '.mjs', '.cjs', '.ts', '.tsx', '.d.ts', '.mts', '.cts'];
/** TypeScript is imported by the name of what it compiles to. */
const COMPILED_FROM: Record<string, string[]> = {
  '.js': ['.ts', '.tsx', '.js', '.jsx', '.d.ts'],
  '.jsx': ['.tsx', '.jsx'],
  '.mjs': ['.mts', '.mjs', '.d.mts'],
  '.cjs': ['.cts', '.cjs', '.d.cts'],
};
const CONDITIONS = [
  { conditions: ['source', 'development'] },
  { require: true },
  { conditions: ['types'] },
];
/** More of them would crowd out the main one among the entry points. */
const MAX_EXPORTS = 4;
const DECLARATION_FILE = /\.d\.[cm]?ts$/;
const PACKAGE_NAME = /^(@[\w.-]+\/)?\w[\w.-]*(?=\/|$)/;
const BUILD_FOLDER = /^(\.\/)?(dist|build|out|lib|esm?|cjs)(\/(esm\d*|es|cjs|types|src))?\//;
const TYPED_FILE = /\.[cm]?tsx?$/;

interface JavaScriptResolver extends Resolver {
  resolve(target: string, from: string): string | undefined;
}

/** Resolves as TypeScript and Node do, and finds the source of a package that is not built. */
export function createJavaScriptResolver(project: Codebase): JavaScriptResolver {
  const manifests = project.findAll('package.json');
  const packages = new Map<unknown, string[]>();
  for (const path of manifests) append(packages, project.readManifest(path).name, path);
  const findManifest = memoize((folder) => project.findAbove(folder, 'package.json'));
  const isSource = (path: string) => getRole(path.slice(project.folder.length + 1)) === 'source';
  const matchAliases = createAliasMatcher(
    project,
    (name, from) => keepNearest(packages.get(name) ?? [], from)[0],
  );

  function findFile(base: string, isTyped: boolean): string | undefined {
    const ending = /\.[cm]?jsx?$/.exec(base)?.[0] ?? '';
    const stem = base.slice(0, base.length - ending.length);
    const endings = isTyped ? TYPED : UNTYPED;
    const tryEndings = (start: string, all: string[]) => {
      const found = all.find((each) => project.has(start + each));
      return found === undefined ? undefined : start + found;
    };
    return (
      tryEndings(stem, [
        ...(isTyped && ending ? [] : [ending]),
        ...(COMPILED_FROM[ending] ?? []),
      ]) ??
      tryEndings(base, endings) ??
      tryEndings(`${base}/index`, endings)
    );
  }

  function findModule(base: string, isTyped: boolean): string | undefined {
    const manifest = `${base}/package.json`;
    return (
      findFile(base, isTyped) ?? (project.has(manifest) ? findInPackage(manifest, '.') : undefined)
    );
  }

  /** A manifest names built files, which are often absent, and never the ones to read. */
  function findSource(folder: string, target: string): string | undefined {
    const stem = target.replace(/(\.d)?\.[cm]?[jt]s$/, '');
    const guesses = BUILD_FOLDER.test(target)
      ? ['src/', 'source/'].map((source) => stem.replace(BUILD_FOLDER, source))
      : [];
    const last = stem.replace(BUILD_FOLDER, '');
    return findFirst([...guesses, target, last], (each) => findFile(joinPath(folder, each), false));
  }

  /** `entry` is `.`, `./part` or `#name`. */
  function findInPackage(path: string, entry: string): string | undefined {
    const manifest = project.readManifest(path);
    const mapped = CONDITIONS.flatMap(
      (options) => attempt(() => resolveExports({ name: '', ...manifest }, entry, options)) ?? [],
    );
    const { source, main, module, types } = manifest;
    const targets =
      entry === '.'
        ? [...toStrings([source, mapped, main, module, types]), 'src/index', 'index']
        : [...mapped, entry, `src/${entry}`];
    const found = targets.flatMap((target) => findSource(getParent(path), target) ?? []);
    const isBuilt = (file: string) => getRole(file.slice(getParent(path).length)) === 'generated';
    return found.find((file) => !isBuilt(file)) ?? found[0];
  }

  function resolve(target: string, from: string): string | undefined {
    const isTyped = TYPED_FILE.test(from);
    const folder = getParent(from);
    if (/^\.\.?(\/|$)/.test(target)) {
      const base = joinPath(folder, target);
      const isFolder = /(^|\/)\.{0,2}$/.test(target);
      return (
        (isFolder ? findFile(`${base}/index`, isTyped) : undefined) ?? findModule(base, isTyped)
      );
    }
    const aliased = findFirst(matchAliases(folder, target), (base) => findModule(base, isTyped));
    if (aliased || isBuiltin(target)) return aliased;
    const own = findManifest(folder);
    if (target.startsWith('#')) return own && findInPackage(own, target);
    // Bundlers are set up in code, which is not run, but nearly all give these the same meaning.
    if (/^[@~]\//.test(target)) {
      const base = own ? getParent(own) : project.root;
      return findFirst(['src', '.'], (top) =>
        findFile(joinPath(base, top, target.slice(2)), isTyped),
      );
    }
    const name = PACKAGE_NAME.exec(target)?.[0] ?? '';
    // A fixture may borrow the name of a real dependency.
    const candidates = (packages.get(name) ?? []).filter(
      (path) => isSource(path) || !isSource(from),
    );
    const [manifest] = keepNearest(candidates, from);
    return manifest && findInPackage(manifest, `.${target.slice(name.length)}`);
  }

  /** The names that are only types. The compiler drops an import that takes nothing else. */
  const listTypes = memoize((path) => {
    const symbols = project.sources.get(path)?.symbols.filter(({ parent }) => !parent) ?? [];
    const types = new Set(symbols.map(({ name }) => name));
    for (const { name, kind } of symbols)
      if (kind !== 'type' && kind !== 'interface') types.delete(name);
    return types;
  });

  const resolved = new Map<string, string | undefined>();
  return {
    resolve,
    link({ path, imports }, links) {
      const isTyped = TYPED_FILE.test(path);
      const isDeclaration = DECLARATION_FILE.test(path);
      const prefix = `${getParent(path)}\0${isTyped}\0`;
      for (const each of imports) {
        const key = prefix + each.target;
        if (!resolved.has(key)) resolved.set(key, resolve(each.target.replace(/\?.*/, ''), path));
        const found = resolved.get(key);
        const name =
          found || isBuiltin(each.target) ? undefined : PACKAGE_NAME.exec(each.target)?.[0];
        if (found) {
          const { names = [] } = each;
          const takesTypes = isTyped && names[0] && names.every((it) => listTypes(found).has(it));
          links.addImport(found, takesTypes || isDeclaration ? { names, lazy: true } : each);
        } else if (name) links.addPackage(name);
      }
    },
    listEntryPoints: () =>
      manifests.flatMap((path) => {
        const { bin, main, exports } = project.readManifest(path);
        const start = main || exports ? findInPackage(path, '.') : undefined;
        const isMinor = start && Object.keys(toTable(exports)).length > MAX_EXPORTS;
        const others = toStrings([bin, isMinor ? [] : exports]).map((each) =>
          findSource(getParent(path), each),
        );
        return [start, ...others].flatMap((file) =>
          file && !DECLARATION_FILE.test(file) ? file : [],
        );
      }),
  };
}

/** Follows `extends` itself, so that it reads nothing outside the workspace and survives a missing base. */
function createAliasMatcher(
  project: Codebase,
  findPackage: (name: string, from: string) => string | undefined,
) {
  function findConfig(target: string, from: string): string | undefined {
    const name = PACKAGE_NAME.exec(target)?.[0];
    const manifest = name && findPackage(name, from);
    const base = manifest
      ? joinPath(getParent(manifest), target.slice(name.length))
      : joinPath(getParent(from), target);
    return [base, `${base}.json`, `${base}/tsconfig.json`].find(
      (path) => path.endsWith('.json') && project.has(path),
    );
  }

  /** The config and those that it extends, strongest first. */
  function listChain(path: string, seen = new Set<string>()): string[] {
    if (seen.has(path)) return [];
    seen.add(path);
    const bases = toStrings(project.readManifest(path).extends).flatMap(
      (each) => findConfig(each, path) ?? [],
    );
    return [path, ...bases.reverse().flatMap((base) => listChain(base, seen))];
  }

  const createMatcher = memoize((config) => {
    const chain = listChain(config).map((path) => ({
      path,
      options: toTable(project.readManifest(path), 'compilerOptions'),
    }));
    const based = chain.find(({ options }) => typeof options.baseUrl === 'string');
    const aliased = chain.find(({ options }) => options.paths);
    const path = (based ?? aliased)?.path;
    const paths = Object.entries(toTable(aliased?.options.paths)).map(([alias, targets]) => {
      const within = toStrings(targets).map((each) =>
        each.replace('${configDir}', getParent(config)),
      );
      return [alias, within] as const;
    });
    const compilerOptions = {
      baseUrl: based?.options.baseUrl as string | undefined,
      paths: Object.fromEntries(paths),
    };
    return path
      ? attempt(() => createPathsMatcher({ path, config: { compilerOptions } }))
      : undefined;
  });

  /** The nearest config may only refer to the real ones, as Vite's does. */
  const listMatchers = memoize((folder) => {
    const nearest = project
      .climb(folder)
      .flatMap((each) =>
        ['tsconfig.json', 'jsconfig.json', 'tsconfig.base.json'].map((name) => `${each}/${name}`),
      )
      .find((path) => project.has(path));
    if (!nearest) return [];
    const referred = toStrings(project.readManifest(nearest).references).flatMap(
      (each) => findConfig(each, nearest) ?? [],
    );
    const configs = [
      nearest,
      ...referred.filter((path) => `${folder}/`.startsWith(`${getParent(path)}/`)),
    ];
    return configs.flatMap((path) => createMatcher(path) ?? []);
  });

  return (folder: string, target: string) => listMatchers(folder).flatMap((match) => match(target));
}

function findFirst(inputs: string[], find: (input: string) => string | undefined) {
  for (const input of inputs) {
    const found = find(input);
    if (found) return found;
  }
  return undefined;
}
