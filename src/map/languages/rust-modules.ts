import type { Import, Resolver, ParsedFile } from './language';
import {
  append,
  getName,
  getParent,
  joinPath,
  keepNearest,
  memoize,
  toStrings,
  toTable,
  type Codebase,
} from './codebase';

const TARGET_FOLDERS = ['src/bin', 'tests', 'examples', 'benches'];
const DEPENDENCY_TABLES = ['dependencies', 'dev-dependencies', 'build-dependencies'];

const toIdentifier = (name: string) => name.replaceAll('-', '_');

/** A module is known by the folder that would hold its children: `src/a` for `src/a.rs`. */
export function createRustResolver(project: Codebase, sources: ParsedFile[]): Resolver {
  const libraries = new Map<string, string[]>();
  /** The files at which crates start, by folder. */
  const roots = new Map<string, string[]>();
  const entryPoints: string[] = [];
  const isRoot = (path: string) => roots.get(getParent(path))?.includes(path) ?? false;
  const addRoot = (path: string) => project.has(path) && append(roots, getParent(path), path);
  for (const path of project.findAll('Cargo.toml')) {
    const { lib, bin, package: about } = project.readManifest(path);
    const locate = (name: string) => joinPath(getParent(path), name);
    const [name] = toStrings([toTable(lib).name, toTable(about).name]);
    const library = locate(toStrings(toTable(lib).path)[0] ?? 'src/lib.rs');
    const programs = ['src/main.rs', ...toStrings(bin).filter((each) => each.endsWith('.rs'))].map(
      locate,
    );
    if (name) append(libraries, toIdentifier(name), library);
    [library, ...programs, locate('build.rs')].forEach(addRoot);
  }
  const findManifest = memoize((folder) => project.findAbove(folder, 'Cargo.toml'));
  for (const { path } of sources) {
    const folder = getParent(path);
    const crate = getParent(findManifest(folder) ?? '');
    const isTarget =
      getName(path) !== 'mod.rs' && TARGET_FOLDERS.some((each) => folder === `${crate}/${each}`);
    if (isTarget || /^(lib|main)\.rs$/.test(getName(path))) addRoot(path);
    if (isRoot(path) && !path.endsWith('/build.rs')) entryPoints.push(path);
  }

  /** Modules that `#[path]` puts in another file. */
  const movedFiles = new Map<string, string>();
  const movedModules = new Map<string, string>();
  const getModule = (path: string) =>
    movedModules.get(path) ??
    (isRoot(path) || path.endsWith('/mod.rs') ? getParent(path) : path.slice(0, -3));
  for (const { path, imports } of sources) {
    for (const { target, alias, within = [] } of imports) {
      if (!alias) continue;
      const [module, file] = [
        [getModule(path), ...within, target].join('/'),
        joinPath(getParent(path), ...within, alias),
      ];
      movedFiles.set(module, file);
      if (!file.endsWith('/mod.rs')) movedModules.set(file, module);
    }
  }
  const findFile = memoize(
    (module) =>
      movedFiles.get(module) ??
      [`${module}.rs`, `${module}/mod.rs`].find((path) => project.has(path)),
  );

  /** A library and a program can share a folder. The file belongs to the one that declares it. */
  function findRoot(path: string): string | undefined {
    if (isRoot(path)) return path;
    const module = getModule(path);
    const folder = project.climb(module).find((each) => roots.has(each));
    if (!folder) return undefined;
    const [top] = module.slice(folder.length + 1).split('/');
    const declares = (root: string) =>
      project.sources
        .get(root)
        ?.imports.some(({ form, target }) => form === 'mod' && target === top);
    return roots.get(folder)!.find(declares) ?? roots.get(folder)![0];
  }

  /** The names of a crate's dependencies in its code, each with the package that it stands for. */
  const readDependencies = memoize((manifest) => {
    const table = project.readManifest(manifest);
    const sections = [table, ...Object.values(toTable(table.target))];
    const entries = sections.flatMap((each) =>
      DEPENDENCY_TABLES.flatMap((name) => Object.entries(toTable(each, name))),
    );
    return new Map(entries.map(([name, value]) => [toIdentifier(name), toTable(value)]));
  });

  return {
    link({ path, imports }, links) {
      const root = findRoot(path);
      const crate = root && getParent(root);
      const dependencies = readDependencies(findManifest(getParent(path)) ?? '');
      const findOwner = (module: string): string | undefined =>
        module === crate
          ? root
          : module.length > project.root.length
            ? (findFile(module) ?? findOwner(getParent(module)))
            : undefined;

      /** The module that a path starts in, its file, and how many of its parts that takes. */
      const findStart = (
        first: string,
        here: string,
        form: Import['form'],
      ): [string, string | undefined, number] | undefined => {
        if (first === 'crate') return crate === undefined ? undefined : [crate, root, 1];
        if (first === 'self' || first === 'super') return [here, path, first === 'self' ? 1 : 0];
        const declaresChild = imports.some((each) => each.form === 'mod' && each.target === first);
        if (declaresChild) return [here, undefined, 0];
        const dependency = dependencies.get(first);
        const [library] = keepNearest(
          libraries.get(toIdentifier(toStrings(dependency?.package)[0] ?? first)) ?? [],
          path,
        );
        if (
          library &&
          (dependency ||
            !form ||
            getParent(library).startsWith(getParent(findManifest(getParent(path)) ?? '')))
        ) {
          return [getParent(library), library, 1];
        }
        if (dependency) links.addPackage(first);
        // Before Rust 2018, `use` started at the crate's root.
        return dependency || form || !crate || /^(std|core|alloc)$/.test(first)
          ? undefined
          : [crate, undefined, 0];
      };

      for (const { target, form, alias, within = [] } of imports) {
        const parts = target.split('::');
        const start = findStart(parts[0]!, [getModule(path), ...within].join('/'), form);
        if (!start) continue;
        let [module, file] = start;
        let names = parts.slice(start[2]);
        for (const part of parts.slice(start[2])) {
          module = part === 'super' ? getParent(module) : `${module}/${part}`;
          const found = part === 'super' ? findOwner(module) : findFile(module);
          if (found) [file, names] = [found, names.slice(names.indexOf(part) + 1)];
        }
        if (alias) file = joinPath(getParent(path), ...within, alias);
        // A parent declares its children and they use its items, which is no cycle worth the name.
        const isKin =
          file !== undefined && (path.startsWith(`${getModule(file)}/`) || form === 'mod');
        if (file) links.addImport(file, { names, lazy: isKin });
      }
    },
    listEntryPoints: () => entryPoints,
  };
}
