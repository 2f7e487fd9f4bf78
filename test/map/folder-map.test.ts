import assert from 'node:assert/strict';
import fc from 'fast-check';
import { buildTree, drawTree } from '../../src/map/file-tree';
import { describeSurvey, describeFolder } from '../../src/map/folder-map';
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
    const overview = await describeFolder(reader, await reader.resolve('app'), { signal });
    const { code, ...map } = overview.map;
    assert.equal(code?.files, 3);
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
    assert.match(
      describeSurvey(overview, 2000),
      /TypeScript \(2 files, 1 KB\)[^]*start each path with app\//,
    );
  });

  it('spends a small budget on the top levels', () => {
    const tree = buildTree(['a/b/a-rather-long-name.ts', 'z.ts']);
    assert.equal(drawTree(tree, 40), 'a/ (1 file)\n  b/ (1 file)\nz.ts');
  });

  it('keeps any tree within its budget', () => {
    const folders = fc.array(fc.constantFrom('a/', 'b/', 'c/'), { maxLength: 4 });
    const property = fc.property(
      fc.array(folders, { size: 'medium' }),
      fc.nat(400),

      (trails, budget) => {
        const paths = trails.map((trail, index) => trail.join('') + index);
        assert.ok(drawTree(buildTree(paths), budget).length <= budget);
      },
    );
    fc.assert(property, { seed: 1 });
  });
});
