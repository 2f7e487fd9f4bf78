import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { FIXTURES, writeFixture } from '../../../test/fixtures/map-projects';
import { scratchFolder } from '../../programs';
import type { Row } from '../table';
import {
  askGcc,
  askGoList,
  askJdeps,
  askPython,
  copyProject,
  findGoCommands,
  installPeers,
  PEERS,
  remember,
  type Imports,
} from './peers';
import { prepareCruiser, prepareLoupe } from './probes';

/** The map's imports against what each language's own tools say. */
export async function mapImports(): Promise<Row[]> {
  await installPeers();
  const [loupe, cruiser] = [await prepareLoupe(), await prepareCruiser()];
  const saved = join(scratchFolder('imports'), 'imports.json');
  const map = async (root: string): Promise<Imports> => {
    await loupe(root, undefined, saved);
    return JSON.parse(readFileSync(saved, 'utf8'));
  };
  const cruise = async (root: string) => (await cruiser({ root })).imports;
  const rows: Row[] = [];

  for (const [name, from] of Object.entries({ rxjs: 'rxjs/src', eslint: 'eslint/lib' })) {
    const root = copyProject(`npm/node_modules/${from}`, name);
    rows.push(
      ...compare(
        `${name}, dependency-cruiser`,
        await map(root),
        await remember(name, () => cruise(root)),
        2,
        2,
      ),
    );
  }
  const workspaces = writeFixture(FIXTURES.workspaces, scratchFolder('mapped'), { link: true });
  rows.push(
    ...compare(
      'Aliases and workspaces, dependency-cruiser',
      await map(workspaces),
      await cruise(workspaces),
      2,
      2,
    ),
  );

  for (const name of ['scrapy', 'rich']) {
    const root = join(PEERS, 'pypi', name);
    const theirs = await remember(name, async () => (await askPython('grimp', root)).imports);
    rows.push(...compare(`${name}, grimp`, await map(root), theirs, 2, 2));
  }

  const go = await findGoCommands();
  const listed = await remember(go.version, () => askGoList(go.root));
  rows.push(
    ...compare("Go's src/cmd, go list", groupByPackage(await map(go.root), listed), listed, 2, 2),
  );

  rows.push(
    ...compare(
      'jsoup, jdeps',
      await map(join(PEERS, 'jsoup/src')),
      await remember('jsoup', askJdeps),
      10,
      5,
    ),
  );

  for (const [name, from, flags] of [
    ['brotli', 'iltorb/brotli/c', '-Iinclude'],
    ['leveldb', 'leveldown/deps/leveldb/leveldb-1.20', '-I. -Iinclude -DLEVELDB_PLATFORM_POSIX'],
  ] as const) {
    const root = copyProject(`npm/node_modules/${from}`, name);
    const theirs = await remember(name, () => askGcc(root, flags.split(' ')));
    rows.push(...compare(`${name}, gcc -MM`, followImports(await map(root)), theirs, 10, 5));
  }

  for (const name of ['rust', 'c-sharp'] as const) {
    const root = writeFixture(FIXTURES[name], scratchFolder('mapped'));
    rows.push(...compare(`The ${name} fixture`, await map(root), FIXTURES[name].imports, 10, 5));
  }
  return rows;
}

/** Over the source files that the other tool read. One that the map skipped counts against it. */
function compare(
  name: string,
  ours: Imports,
  theirs: Imports,
  mayMiss: number,
  mayErr: number,
): Row[] {
  const isSource = (path: string) =>
    path in ours || (/^(?!\.\.|node_modules).*\.([jt]s|py|h)$/.test(path) && path in theirs);
  const listEdges = (imports: Imports) =>
    new Set(
      Object.keys(theirs)
        .filter(isSource)
        .flatMap((from) =>
          (imports[from] ?? [])
            .filter((to) => to !== from && isSource(to))
            .map((to) => `${from} → ${to}`),
        ),
    );
  const [found, right] = [listEdges(ours), listEdges(theirs)];
  const missed = [...right].filter((edge) => !found.has(edge));
  const wrong = [...found].filter((edge) => !right.has(edge));
  if (process.env.LOUPE_BENCH_VERBOSE) console.log(name, { missed, wrong });
  return [
    {
      measure: `${name}: % of ${right.size} missed`,
      value: (100 * missed.length) / right.size,
      target: mayMiss,
    },
    {
      measure: `${name}: % of ${found.size} wrong`,
      value: (100 * wrong.length) / found.size,
      target: mayErr,
    },
  ];
}

function groupByPackage(ours: Imports, listed: Imports): Imports {
  const folders = new Set([
    ...Object.keys(ours).map(posix.dirname),
    ...Object.keys(listed).map((key) => key.replace('/*', '')),
  ]);
  const listImports = (folder: string) =>
    (listed[`${folder}/*`] ?? []).flatMap((file) => ours[file] ?? []).map(posix.dirname);
  return Object.fromEntries([...folders].map((folder) => [folder, listImports(folder)]));
}

function followImports(imports: Imports): Imports {
  return Object.fromEntries(
    Object.entries(imports).map(([file, direct]) => {
      const reached = new Set(direct);
      for (const each of reached) for (const next of imports[each] ?? []) reached.add(next);
      return [file, [...reached]];
    }),
  );
}
