import assert from 'node:assert/strict';
import { rmSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { findDependents, mapCode } from '../../src/map/code-map';
import { getRole } from '../../src/map/roles';
import { readSymbols } from '../../src/map/source-text';
import type { CodeMap } from '../../src/map/types';
import { stopWorker } from '../../src/map/worker-client';
import { FIXTURES } from '../fixtures/map-projects';
import { workspacesFor } from '../support/read-tools';

const listImports = ({ files }: CodeMap) =>
  Object.fromEntries(files.map(({ path, imports }) => [path, imports]));

describe('The code map', () => {
  const make = workspacesFor();
  const { signal } = new AbortController();
  const open = (...settings: Parameters<typeof make>) => {
    const scratch = make(...settings);
    const map = async (folder = '.', options = {}) =>
      mapCode(scratch.reader, await scratch.reader.resolve(folder), { signal, ...options });
    return { ...scratch, map };
  };

  for (const [name, { files, imports }] of Object.entries(FIXTURES)) {
    it(`resolves the imports of the ${name} project, however its files are saved`, async () => {
      assert.deepEqual(listImports(await open(files).map()), imports);
      const asOnWindows = Object.entries(files).map(([path, text]) => [
        path,
        `\uFEFF${text.replaceAll('\n', '\r\n')}`,
      ]);
      assert.deepEqual(listImports(await open(Object.fromEntries(asOnWindows)).map()), imports);
    });
  }

  it('names entry points and outside dependencies, without the standard library', async () => {
    const expected = {
      workspaces: [
        ['packages/core/src/index.ts', 'packages/core/src/money.ts', 'packages/ui/lib/button.jsx'],
        ['left-pad'],
      ],
      python: [['src/shop/__init__.py', 'src/shop/cli.py'], ['redis']],
      go: [['main.go'], ['github.com/lib/pq']],
      java: [['src/main/java/com/example/App.java'], ['org.slf4j']],
      c: [['src/main.c'], ['zlib']],
      rust: [['cli/src/main.rs', 'core/src/lib.rs'], ['serde']],
      'c-sharp': [['Web/Program.cs'], ['Newtonsoft.Json']],
    };
    for (const [name, answer] of Object.entries(expected)) {
      const { entryPoints, packages } = await open(FIXTURES[name].files).map();
      assert.deepEqual([entryPoints.sort(), packages.map((each) => each.name)], answer);
    }
  });

  it('maps a subfolder by the manifests above it', async () => {
    for (const [name, folder] of [
      ['workspaces', 'app'],
      ['python', 'src/shop'],
      ['rust', 'core/src/db'],
    ]) {
      const inside = (paths: string[]) =>
        paths
          .filter((path) => path.startsWith(`${folder}/`))
          .map((path) => path.slice(folder.length + 1));
      const { files, imports } = FIXTURES[name];
      const expected = inside(Object.keys(imports)).map((path) => [
        path,
        inside(imports[`${folder}/${path}`]),
      ]);
      assert.deepEqual(listImports(await open(files).map(folder)), Object.fromEntries(expected));
    }
  });

  it('reads no configuration outside the workspace, through a link or not', async () => {
    const { map, path } = open(
      {
        'base.json': '{"compilerOptions":{"paths":{"b":["./app/src/b.ts"]}}}',
        'app/tsconfig.json': '{"extends":["../base.json","./link.json","./tsconfig.json"]}',
        'app/src/a.ts': "import 'b';",
        'app/src/b.ts': '',
      },
      { roots: ['app'] },
    );
    symlinkSync(path('base.json'), path('app/link.json'));
    assert.deepEqual(listImports(await map('src')), { 'a.ts': [], 'b.ts': [] });
  });

  it('survives manifests that hold anything', async () => {
    const { map, put } = open({
      'a.ts': "import 'p/x'; import '#x';",
      'src/lib.rs': 'use p::x;',
      'a.py': '',
    });
    const keys = fc.constantFrom(
      ...'name exports imports main bin extends references compilerOptions paths baseUrl * . ./x'.split(
        ' ',
      ),
    );
    const property = fc.asyncProperty(
      fc.object({ key: keys, values: [fc.constantFrom('p', '*', '**', '', 1, null)] }),
      async (value) => {
        for (const name of ['package.json', 'tsconfig.json', 'Cargo.toml', 'pyproject.toml'])
          put(name, JSON.stringify(value));
        assert.equal((await map()).files.length, 3);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });

  it('ranks the core above a small helper that everything uses, and tests below both', async () => {
    const body = (count: number) =>
      Array.from(
        { length: count },
        (_, n) => `export function f${n}() {\n  return ${n};\n}\n`,
      ).join('');
    const { files } = await open({
      'helper.ts': body(1),
      'core.ts': `import { f0 as a } from './helper';\n${body(40)}`,
      'a.ts': `import { f1 } from './core';\nimport './helper';`,
      'b.ts': `import { f1, f2 } from './core';\nimport './helper';`,
      'core.test.ts': `import './core';\n${body(200)}`,
      'schema.ts': `// Code generated by a tool. DO NOT EDIT.\n${body(200)}`,
    }).map();
    assert.deepEqual([files[0].path, files[0].usedNames], ['core.ts', ['f1', 'f2']]);
    assert.deepEqual(
      files
        .slice(-2)
        .map(({ role }) => role)
        .sort(),
      ['generated', 'test'],
    );
  });

  it('tells tests, examples, and generated and vendored code by their paths', () => {
    const paths = {
      source:
        'src/flask/testing.py src/main/java/a/test/B.java com/example/A.java cmd/dist/build.go src/Latest.cs',
      test: 'tests/a.py a_test.go a.spec.tsx src/test/java/A.java Shop.Tests/A.cs test_a.py',
      example: 'examples/a.rs docs/conf.py a.stories.tsx',
      generated: 'a.pb.go a_pb2.py dist/a.js Form.Designer.cs',
      vendored: 'vendor/a/b.go src/third_party/z.c pip/_vendor/a.py',
    };
    for (const [role, all] of Object.entries(paths))
      for (const path of all.split(' ')) assert.equal(getRole(path), role, path);
  });

  it('finds exactly the groups of files that reach each other', async () => {
    const { map, put } = open();
    const nodes = [0, 1, 2, 3, 4, 5, 6];
    const graphs = fc.array(fc.subarray(nodes, { maxLength: 2 }), { minLength: 7, maxLength: 7 });
    const property = fc.asyncProperty(graphs, async (graph) => {
      graph.forEach((targets, n) =>
        put(`${n}.ts`, targets.map((to) => `import './${to}';`).join('')),
      );
      const reach = graph.map((targets) => new Set(targets));
      for (const reached of reach)
        for (const n of reached) graph[n].forEach((to) => reached.add(to));
      const groups = nodes
        .map((a) => nodes.filter((b) => reach[a].has(b) && reach[b].has(a)))
        .filter((group) => group.length > 1);
      const expected = new Set(groups.map((group) => group.map((n) => `${n}.ts`).join()));
      assert.deepEqual(new Set((await map()).cycles.map((cycle) => cycle.sort().join())), expected);
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });

  it('tells the files of a Go package that are used from those that only come with it', async () => {
    const { files } = await open({
      'go.mod': 'module a.test/shop',
      'cart.go': 'package shop\nfunc Total() {}',
      'tax.go': 'package shop\nfunc Tax() {}',
      'cmd/main.go': 'package main\nimport "a.test/shop"\nfunc main() { shop.Tax() }',
    }).map();
    const { imports, uses } = files.find(({ path }) => path === 'cmd/main.go')!;
    assert.deepEqual([imports, uses], [['cart.go', 'tax.go'], ['tax.go']]);
  });

  it('leads from a package to its source, also where a bundle is kept beside it', async () => {
    const { files, entryPoints } = await open({
      'package.json': '{ "name": "shop", "main": "dist/shop.js" }',
      'dist/shop.js': '',
      'src/index.js': '',
      'cli.js': "require('shop');",
    }).map();
    assert.deepEqual(files.find(({ path }) => path === 'cli.js')!.imports, ['src/index.js']);
    assert.deepEqual(entryPoints, ['src/index.js']);
  });

  it('counts no Java import that only a comment needs', async () => {
    const map = await open({
      'a/A.java': 'package a; import b.B; import b.C; /** See {@link B}. */ class A {}',
      'b/B.java': 'package b; public class B {}',
      'b/C.java': 'package b; public class C {}',
    }).map();
    assert.deepEqual(listImports(map)['a/A.java'], ['b/C.java']);
  });

  it('sees no cycle in imports of types, or in those that happen later', async () => {
    const { cycles, files } = await open({
      'a.ts': "import './b'; import './c'; import './d';",
      'b.ts': "import type { A } from './a';",
      'c.ts': "export const load = () => import('./a');",
      'd.ts': "import { type A } from './a';",
      'g.ts': "import { h } from './h'; export interface G {}",
      'h.ts': "import { G } from './g'; export const h: G = {};",
      'i.d.ts': "import { J } from './j'; export class I {}",
      'j.d.ts': "import { I } from './i'; export class J {}",
      'e.py': 'import f',
      'f.py': 'def run():\n    import e',
    }).map();
    assert.deepEqual([cycles, files.flatMap(({ imports }) => imports).length], [[], 12]);
  });

  it('leaves out ignored and secret files, and counts those that it skips', async () => {
    const { files, skipped, complete } = await open(
      {
        '.gitignore': 'ignored.ts',
        'ignored.ts': '',
        'keys.ts': '',
        'a.ts': "import './ignored'; import './keys'; import './packed';",
        'half.py': 'def whole():\n    pass\n\ndef half(:\n',
        'wide.py': Buffer.from('\uFEFFimport half\n', 'utf16le'),
        'video.ts': Buffer.from([0x47, 0, 0x11, 0xff]),
        'nonsense.go': '}}} ((( ???',
        'packed.js': 'var a=1;'.repeat(1000),
        'data.py': 'x = 1\n'.repeat(200_000),
      },
      { secretFiles: ['keys.ts'] },
    ).map();
    assert.deepEqual(listImports({ files } as CodeMap), {
      'a.ts': [],
      'half.py': [],
      'wide.py': ['half.py'],
    });
    assert.deepEqual([skipped, complete], [{ broken: 2, minified: 1, huge: 1 }, true]);
  });

  it('follows unsaved text, a change of the same size, and a deletion', async () => {
    const { map, put, path, editor } = open({ 'a.ts': "import './b';", 'b.ts': '', 'c.ts': '' });
    const read = async () => listImports(await map())['a.ts'];
    assert.deepEqual(await read(), ['b.ts']);
    editor.buffers.set(path('a.ts'), "import './b'; import './c';");
    assert.deepEqual(await read(), ['b.ts', 'c.ts']);
    editor.buffers.clear();
    put('a.ts', "import './c';");
    assert.deepEqual(await read(), ['c.ts']);
    rmSync(path('c.ts'));
    assert.deepEqual(await read(), []);
  });

  it('reports progress, can be cancelled, and works again after that or a stopped worker', async () => {
    const { map } = open(
      Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`${n}.py`, `x = ${n}`])),
    );
    const controller = new AbortController();
    await assert.rejects(
      map('.', { signal: controller.signal, onProgress: () => controller.abort() }),
      { name: 'AbortError' },
    );
    const steps: number[][] = [];
    await map('.', { onProgress: (...step: number[]) => steps.push(step) });
    assert.deepEqual(
      [steps[0], steps.at(-1)],
      [
        [0, 200],
        [200, 200],
      ],
    );
    const interrupted = assert.rejects(readSymbols('a.py', ''), /stopped/);
    await stopWorker();
    await interrupted;
    assert.equal((await map()).files.length, 200);
  });

  it('finds the dependents of a file, those of its own Go package too', async () => {
    const { reader } = open(FIXTURES.go.files);
    const { direct } = await findDependents(reader, [await reader.resolve('store/row.go')], signal);
    assert.deepEqual(direct.map(({ shown }) => shown).sort(), [
      'main.go',
      'store/open.go',
      'store/open_test.go',
    ]);
  });
});
