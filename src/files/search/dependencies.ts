import { access } from 'node:fs/promises';
import { join, posix } from 'node:path';

/** Names that mean installed packages or their caches, wherever they are. */
export const DEPENDENCY_FOLDERS = [
  'node_modules',
  'bower_components',
  'jspm_packages',
  'site-packages',
  '__pycache__',
  '.venv',
  '.tox',
  '.mypy_cache',
  '.pytest_cache',
  '.ruff_cache',
];

/** Names that people also give to their own folders, so a file of the installer's must be there. */
const MARKERS = [
  'vendor/autoload.php',
  'vendor/modules.txt',
  'venv/pyvenv.cfg',
  'env/pyvenv.cfg',
  'target/CACHEDIR.TAG',
];

/** Every name that may be taken for a dependency folder. */
export const DEPENDENCY_NAMES = [
  ...DEPENDENCY_FOLDERS,
  ...MARKERS.map((path) => posix.dirname(path)),
];

/** Ignore rules that a root starts with, so that its own ignore files can overrule them. */
export async function findDependencyRules(root: string): Promise<string[]> {
  const marked = MARKERS.map((marker) =>
    access(join(root, marker)).then(
      () => `/${marker.replace(/[^/]+$/, '')}`,
      () => [],
    ),
  );
  return [...DEPENDENCY_FOLDERS.map((name) => `${name}/`), ...(await Promise.all(marked)).flat()];
}
