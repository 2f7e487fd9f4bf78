import { posix } from 'node:path';
import { isUnitTest } from './jobs';

/**
 * For each changed file, the unit tests that reach it through the fewest imports. Nearly every test
 * reaches nearly every file in the end. `sources` has the text of each path.
 */
export function findNearestTests(changed: string[], sources: Map<string, string>): string[] {
  const imports = [...sources].map(([path, text]) => ({
    path,
    modules: [...text.matchAll(/(?:from |import ?\(?)'(\.[^']*)'/g)].map(([, name]) =>
      toModule(posix.join(path, '..', name!)),
    ),
  }));
  const search = (paths: string[], seen: string[]): string[] => {
    const tests = paths.filter(isUnitTest);
    if (tests.length > 0 || paths.length === 0) return tests;
    const wanted = new Set(paths.map(toModule));
    const importers = imports
      .filter(({ path, modules }) => !seen.includes(path) && modules.some((it) => wanted.has(it)))
      .map(({ path }) => path);
    return search(importers, [...seen, ...importers]);
  };
  return [...new Set(changed.flatMap((path) => search([path], [path])))].sort();
}

function toModule(path: string): string {
  return path.replace(/(\/index)?(\.tsx?)?$/, '');
}
