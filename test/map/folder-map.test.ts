import assert from 'node:assert/strict';
import fc from 'fast-check';
import { buildTree, divideTree, drawTree } from '../../src/map/file-tree';
import { describeMap, divideFolder, mapFolder } from '../../src/map/folder-map';
import { workspacesFor } from '../support/read-tools';

describe('the folder map', () => {
  const open = workspacesFor();
  const { signal } = new AbortController();
  const manifest = '{"bin":{"go":"./bin/go.js"},"main":"gone.js"}';
  const files = {
    '.gitignore': 'dist',
    'app/package.json': manifest,
    'app/bin/go.js': 'x',
    'app/src/index.ts': 'x'.repeat(100),
    'app/src/b.ts': 'x'.repeat(100),
    'app/.env': 'secret',
    'app/dist/main.js': 'ignored',
    'app/node_modules/p/index.js': 'installed',
  };

  it('gives languages, manifests, entry points and the tree of what the project itself holds', async () => {
    const { reader } = open(files);
    const map = await mapFolder(reader, await reader.resolve('app'), { treeChars: 500, signal });
    assert.deepEqual(map, {
      path: 'app',
      name: 'app',
      files: 4,
      bytes: 201 + manifest.length,
      languages: [
        { name: 'TypeScript', files: 2, bytes: 200 },
        { name: 'JSON', files: 1, bytes: manifest.length },
        { name: 'JavaScript', files: 1, bytes: 1 },
      ],
      manifests: ['app/package.json'],
      entryPoints: ['app/bin/go.js', 'app/src/index.ts'],
      tree: 'bin/ (1 file)\n  go.js\nsrc/ (2 files)\n  b.ts\n  index.ts\npackage.json',
    });
    assert.match(describeMap(map), /TypeScript \(2 files, 1 KB\)[^]*start each path with app\//);
  });

  it('divides a folder into balanced parts', async () => {
    const { reader } = open(files);
    assert.deepEqual(await divideFolder(reader, await reader.resolve('app'), 2, signal), [
      { paths: ['app/src'], files: 2 },
      { paths: ['app/bin', 'app/package.json'], files: 2 },
    ]);
  });

  it('spends a small budget on the top levels', () => {
    const tree = buildTree(['a/b/a-rather-long-name.ts', 'z.ts']);
    assert.equal(drawTree(tree, 40), 'a/ (1 file)\n  b/ (1 file)\nz.ts');
  });

  it('keeps any tree within its budget, and every file in exactly one part', () => {
    const folders = fc.array(fc.constantFrom('a/', 'b/', 'c/'), { maxLength: 4 });
    const property = fc.property(
      fc.array(folders, { size: 'medium' }),
      fc.nat(400),
      fc.integer({ min: 1, max: 6 }),
      (trails, budget, max) => {
        const paths = trails.map((trail, index) => trail.join('') + index);
        assert.ok(drawTree(buildTree(paths), budget).length <= budget);
        const parts = divideTree(buildTree(paths), '.', max);
        assert.ok(parts.length <= max);
        for (const path of paths) {
          const holders = parts
            .flatMap((part) => part.paths)
            .filter((at) => at === '.' || `${path}/`.startsWith(`${at}/`));
          assert.equal(holders.length, 1);
        }
      },
    );
    fc.assert(property, { seed: 1 });
  });
});
