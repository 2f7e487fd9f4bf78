import { isBuiltin } from 'node:module';
import { relative } from 'node:path';
import { createPacer } from '../../common/pace';
import { isScript } from '../../files/file-kinds';
import { Codebase, getName, getParent, joinPath, withSlashes } from '../languages/codebase';
import { createJavaScriptResolver } from '../languages/javascript-modules';
import type { BrokenPaths, FolderRequest, MovesRequest } from '../messages';

/** Besides scripts, these often name other files. */
const NAMES_FILES = /\.(astro|mdx|html|s?css)$|\/(package|[jt]sconfig[^/]*)\.json$/;
const QUOTED = /(\b(?:from|import|require|path=)[\s(]*)?(['"`])([^'"`\n?]+)(?=\2|\?)/g;
const RELATIVE = /^\.\.?(\/|$)/;
const ENDING = /(\.d)?\.([cm]?)[jt]sx?$/;
/** Node never adds these to a path. */
const EXPLICIT_ENDING = /\.[cm][jt]s$/;
/** Node and bundlers add these, and the map does not. */
const IMPLIED_ENDINGS = ['.json', '.vue', '/index.vue'];

/** Finds the quoted paths that the moves would break. It parses nothing, so no file is too odd. */
export async function findBrokenPaths(
  request: MovesRequest,
  signal: AbortSignal,
): Promise<BrokenPaths> {
  const disk = new Codebase(request);
  const repair = createRepairer(request, disk);
  const pace = createPacer(signal);
  const found: BrokenPaths = new Map();
  for (const name of request.names) {
    const path = disk.locate(name);
    if (!isScript(path) && !NAMES_FILES.test(path)) continue;
    await pace();
    const text = disk.tryReadText(path);
    const repairs = new Map<string, string | undefined>();
    for (const [, keyword, , target = ''] of text?.matchAll(QUOTED) ?? []) {
      if (!keyword && !target.includes('/')) continue;
      const repaired = repair(target, path, Boolean(keyword));
      if (repaired !== target) repairs.set(target, repaired);
    }
    if (text === undefined && isScript(path)) found.set(name, undefined);
    else if (repairs.size > 0) found.set(name, repairs);
  }
  return found;
}

/** Gives what a path in a file must be after the moves, or undefined if that is not known. */
function createRepairer(request: MovesRequest, disk: Codebase) {
  const moves = request.moves.map((move) => move.map(withSlashes) as [string, string]);
  const relocate = (start: string) =>
    moves.reduce(
      (path, [from, to]) =>
        `${path}/`.startsWith(`${from}/`) ? to + path.slice(from.length) : path,
      start,
    );
  // A moved file may be in another workspace folder.
  const paths = [...disk.listed, ...request.movedFiles.map(withSlashes)];
  const before = new Layout(request, disk, new Map(paths.map((path) => [path, path])));
  const after = new Layout(request, disk, new Map(paths.map((path) => [relocate(path), path])));
  const [oldResolver, newResolver] = [before, after].map(createJavaScriptResolver);
  const movedTails = new Set(paths.filter((path) => relocate(path) !== path).flatMap(listTails));

  /** An alias that is set up in code, such as `$lib/a`, shows only by how it ends. */
  function mayBeAlias(target: string, from: string): boolean {
    const [first, ...rest] = target.replace(ENDING, '').split('/');
    const tail = rest.join('/');
    if (tail === 'index' || !movedTails.has(tail)) return false;
    const manifest = before.findAbove(getParent(from), 'package.json');
    return !before.readText(manifest ?? '').includes(`"${first}`);
  }

  /** Within a package any path will do. From outside, `exports` decides what can be imported. */
  function listCandidates(target: string, from: string, old: string, wanted: string) {
    const forms = listForms(target, old, wanted);
    const relatives = forms.map((form) => toRelative(from, form));
    if (RELATIVE.test(target)) return relatives;
    const manifest = after.findAbove(getParent(wanted), 'package.json');
    const { name, exports } = after.readManifest(manifest ?? '');
    const isByName = typeof name === 'string' && `${target}/`.startsWith(`${name}/`);
    if (isByName && exports && !JSON.stringify(exports).includes('*')) return [];
    const aliased = forms.flatMap((form) => keepAlias(target, old, form) ?? []);
    const isInPackage = manifest === after.findAbove(getParent(from), 'package.json');
    return isInPackage || !isByName ? [...aliased, ...relatives] : aliased;
  }

  return function repair(target: string, oldFrom: string, isImport: boolean): string | undefined {
    const from = relocate(oldFrom);
    const base = joinPath(getParent(oldFrom), target);
    const old = oldResolver!.resolve(target, oldFrom);
    if (old) {
      const wanted = relocate(old);
      const needsEnding = EXPLICIT_ENDING.test(wanted) && !EXPLICIT_ENDING.test(old);
      const fits = (each: string) =>
        newResolver!.resolve(each, from) === wanted && (!needsEnding || ENDING.test(each));
      if (fits(target)) return target;
      // With a `baseUrl`, `util` is a file to a bundler and a module of its own to Node.
      return isBuiltin(target) ? undefined : listCandidates(target, from, old, wanted).find(fits);
    }
    const implied = IMPLIED_ENDINGS.find((each) => oldResolver!.resolve(target + each, oldFrom));
    if (isImport && implied) {
      const full = repair(target + implied, oldFrom, isImport);
      return full?.endsWith(implied) ? full.slice(0, -implied.length) : full;
    }
    if (RELATIVE.test(target)) {
      // What it names may be generated or ignored, and has its place all the same.
      const wanted = relocate(base);
      return joinPath(getParent(from), target) === wanted ? target : toRelative(from, wanted);
    }
    if (isImport && mayBeAlias(target, oldFrom)) return undefined;
    // Manifests and build scripts name files from their own folder or from the top.
    const isLost = (path: string) => before.listed.has(path) && relocate(path) !== path;
    const goesAlong = joinPath(getParent(from), target) === relocate(base);
    return (isLost(base) && !goesAlong) || isLost(joinPath(disk.root, target)) ? undefined : target;
  };
}

/** The ways to name the file `wanted`, first that in which `target` names the file `old`. */
function listForms(target: string, old: string, wanted: string): string[] {
  const stem = wanted.replace(ENDING, '');
  const compiled = wanted.replace(ENDING, '.$2js');
  if (getName(target) === getName(old)) return [wanted];
  const ending = ENDING.exec(target)?.[0];
  if (ending) return [ending === '.jsx' ? stem + ending : compiled, compiled];
  const namesFolder = getName(target) !== getName(old.replace(ENDING, ''));
  return [...(namesFolder ? [getParent(wanted)] : []), stem, compiled];
}

/** `@/a/b` for `src/a/b.ts` shows that `@` stands for `src`. Names `form` in the same way. */
function keepAlias(target: string, old: string, form: string): string | undefined {
  const alias = target.split('/');
  const folder = listForms(target, old, old)[0]!.split('/');
  while (alias.length > 0 && alias.at(-1) === folder.at(-1)) {
    alias.pop();
    folder.pop();
  }
  const start = `${folder.join('/')}/`;
  return form.startsWith(start) ? [...alias, form.slice(start.length)].join('/') : undefined;
}

/** `a/b` and `b` for `a/b.ts` or `a/b/index.ts`. */
function listTails(path: string): string[] {
  const stem = path.replace(ENDING, '');
  return [stem, stem.replace(/\/index$/, '')]
    .flatMap((each) => each.split('/').map((_, at, names) => names.slice(at).join('/')))
    .filter(Boolean);
}

function toRelative(from: string, to: string): string {
  const path = withSlashes(relative(getParent(from), to)) || '.';
  return RELATIVE.test(path) ? path : `./${path}`;
}

/** The files under other names than they have on disk. */
class Layout extends Codebase {
  override readonly listed: ReadonlySet<string>;

  constructor(
    request: FolderRequest,
    private readonly disk: Codebase,
    private readonly origins: Map<string, string>,
  ) {
    super({ ...request, names: [] });
    this.listed = new Set(origins.keys());
  }

  override has(path: string): boolean {
    return this.listed.has(path) || super.has(path);
  }

  override readText(path: string): string {
    return this.disk.readText(this.origins.get(path) ?? path);
  }
}
