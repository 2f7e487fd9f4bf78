import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { attempt } from '../../../common/attempt';
import { isFolder, isInside, readText, resolveExisting } from './policy';

/** The variables that a sandboxed command inherits. None of them holds a credential. */
const INHERITED =
  /^(PATH|HOME|USER|LOGNAME|LANG|LANGUAGE|LC_[A-Z]+|TZ|CI|NODE_ENV|NODE_PATH|NVM_DIR|VOLTA_HOME|COREPACK_HOME|VIRTUAL_ENV|CONDA_PREFIX|PYTHONPATH|PYENV_(ROOT|VERSION)|RBENV_(ROOT|VERSION)|GEM_(HOME|PATH)|ASDF_(DATA_)?DIR|CARGO_HOME|RUSTUP_(HOME|TOOLCHAIN)|GO(ROOT|PATH|MODCACHE|FLAGS)|JAVA_HOME|DOTNET_ROOT|DEVELOPER_DIR|SDKROOT|LD_LIBRARY_PATH|CC|CXX)$/;

/** What the programs in `bin` need from beside it. Settings and credentials lie elsewhere. */
const BESIDE_PROGRAMS = [
  ...['bin', 'lib', 'lib64', 'libexec', 'include', 'share', 'pyvenv.cfg'],
  ...['Cellar', 'opt', 'Frameworks', 'etc/openssl@3', 'etc/gitconfig'],
];
/** A folder with one of these is a toolchain and nothing else: Go, a JDK, conda, pyenv or Volta. */
const TOOLCHAIN_MARKS = ['pkg/tool', 'lib/modules', 'conda-meta', 'shims', 'tools/image'];
/** Shown already, or on Windows as seen from WSL. */
const NOT_SEARCHED = /^\/(usr\/)?s?bin$|^\/mnt\/[a-z]\//;

export interface Toolchains {
  readable: string[];
  /** Secret files that lie among the programs. */
  hidden: string[];
}

/** The shell and the programs on `PATH`, with their libraries and downloaded packages. */
export function findToolchains(
  shell: string,
  env: NodeJS.ProcessEnv,
  home: string,
  isSecretName: (name: string) => boolean,
): Toolchains {
  const homes = [home, ...resolveExisting([home])];
  const shared = homes.flatMap((path) =>
    ['', '.local', '.local/share', '.config', '.cache'].map((name) => join(path, name)),
  );
  const isShared = (path: string) =>
    ['/tmp', '/var', '/run', '/etc', '/opt', ...shared].some((each) => isInside(path, each));
  const widen = (folder: string): string[] => {
    const prefix = dirname(folder);
    if (!/^(s?bin|shims|condabin)$/.test(basename(folder))) return [folder];
    if (isShared(prefix))
      return basename(prefix) === '.local' ? [folder, `${prefix}/lib`] : [folder];
    if (TOOLCHAIN_MARKS.some((mark) => existsSync(join(prefix, mark)))) return [prefix];
    return [folder, ...BESIDE_PROGRAMS.map((name) => join(prefix, name))];
  };
  const shells = [shell, ...resolveExisting([shell])].filter(isAbsolute).map(dirname);
  const onPath = [...splitPath(env), ...shells].filter((folder) => !NOT_SEARCHED.test(folder));
  const folders = [...new Set([...onPath, ...resolveExisting(onPath)])].filter((f) => !isShared(f));
  const entries = folders.flatMap((folder) =>
    (attempt(() => readdirSync(folder)) ?? []).map((name) => join(folder, name)),
  );
  // As pipx and npm leave them. A link to a lone script shows only that script.
  const targets = entries.flatMap(followLinks).filter((path) => !isFolder(path));
  const packages = targets.map(
    (path) => /^.*\/(bin(?=\/[^/]+$)|node_modules)/.exec(path)?.[0] ?? path,
  );
  const readable = [...new Set([...folders, ...packages])].flatMap(widen);
  return {
    readable: [...new Set([...readable, ...listStores(env, home)])].filter((path) =>
      resolveExisting([path]).some((real) => !isShared(real)),
    ),
    hidden: resolveExisting(
      [...entries, ...targets].filter((path) => isSecretName(basename(path))),
    ),
  };
}

export function splitPath(env: NodeJS.ProcessEnv): string[] {
  return (env.PATH ?? '')
    .split(':')
    .filter(isAbsolute)
    .map((folder) => resolve(folder));
}

function followLinks(path: string): string[] {
  // A link that leads nowhere, or in a circle, does not exist.
  if (!existsSync(path) || !lstatSync(path).isSymbolicLink()) return [];
  const next = resolve(realpathSync(dirname(path)), readlinkSync(path));
  return [next, ...followLinks(next)];
}

/** Where toolchains keep compilers and packages, apart from their programs. */
function listStores(env: NodeJS.ProcessEnv, home: string): string[] {
  const cargo = env.CARGO_HOME ?? join(home, '.cargo');
  const cargoConfig = join(cargo, 'config.toml');
  return [
    ...[env.RUSTUP_HOME ?? join(home, '.rustup'), join(cargo, 'registry'), join(cargo, 'git')],
    // It names the mirror under which the packages are stored, but it may also hold a token.
    ...(/token|password|:\/\/[^/\s]*@|^\[env/im.test(readText(cargoConfig)) ? [] : [cargoConfig]),
    env.GOMODCACHE ?? join(env.GOPATH?.split(':')[0] ?? join(home, 'go'), 'pkg/mod'),
    env.COREPACK_HOME ?? join(home, '.cache/node/corepack'),
    ...[env.JAVA_HOME ?? [], env.GOROOT ?? []].flat(),
    ...['.local/share/uv/python', '.pyenv/versions', '.tool-versions', '.m2/repository'].map(
      (name) => join(home, name),
    ),
  ].filter(isAbsolute);
}

/** The listed variables, and those that send the tools' caches to the temporary folder. */
export function buildEnvironment(
  env: NodeJS.ProcessEnv,
  temporary: string,
  canWrite: boolean,
): NodeJS.ProcessEnv {
  const cache = join(temporary, 'cache');
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => INHERITED.test(name))),
    TMPDIR: temporary,
    XDG_CACHE_HOME: cache,
    COREPACK_HOME: env.COREPACK_HOME ?? join(env.HOME ?? '/', '.cache/node/corepack'),
    npm_config_cache: join(cache, 'npm'),
    npm_config_offline: 'true',
    npm_config_update_notifier: 'false',
    GOCACHE: join(cache, 'go'),
    GOPROXY: 'off',
    CARGO_NET_OFFLINE: 'true',
    GIT_OPTIONAL_LOCKS: '0',
    // The workspace and a repository above it are separate mounts.
    GIT_DISCOVERY_ACROSS_FILESYSTEM: '1',
    ...(!canWrite && {
      CARGO_TARGET_DIR: join(cache, 'cargo'),
      PYTEST_ADDOPTS: `-o cache_dir=${join(cache, 'pytest')}`,
      RUFF_CACHE_DIR: join(cache, 'ruff'),
      MYPY_CACHE_DIR: join(cache, 'mypy'),
    }),
  };
}
