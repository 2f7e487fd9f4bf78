import assert from 'node:assert/strict';
import fc from 'fast-check';
import type { Diagram } from '../../src/protocol/diagram';
import { descend, divide, MAX_BOXES } from '../../src/webview/map/drawing/boxes';
import { exportMermaid } from '../../src/webview/map/drawing/export-mermaid';
import { buildGraph } from '../../src/webview/map/drawing/graph';
import { layOut } from '../../src/webview/map/drawing/layout';
import { toPath } from '../../src/webview/map/drawing/routes';

const SEEDED = { seed: 20, numRuns: 12 };

function createDiagram(imports: Record<string, string[]>, more: Partial<Diagram> = {}): Diagram {
  const paths = Object.keys(imports);
  const files = paths.map((path, i) => ({
    path,
    language: 'Python',
    role: 'source' as const,
    rank: 1 / (i + 1),
    lines: 10,
    packages: [],
    uses: imports[path].map((to) => paths.indexOf(to)),
  }));
  const skipped = { broken: 0, minified: 0, huge: 0 };
  return {
    name: 'shop',
    files,
    entryPoints: [],
    cycles: [],
    packages: [],
    skipped,
    complete: true,
    ...more,
  };
}

const anyDiagram = fc
  .array(
    fc.tuple(
      fc.array(fc.constantFrom('a/', 'b/', 'ab/', 'c/'), { maxLength: 3 }),
      fc.uniqueArray(fc.nat(), { maxLength: 4 }),
    ),
    { minLength: 1, maxLength: 150, size: 'max' },
  )
  .map((files) => {
    const paths = files.map(([folders], i) => `${folders.join('')}${i}.py`);
    return createDiagram(
      Object.fromEntries(
        files.map(([, uses], i) => [paths[i], uses.map((n) => paths[n % paths.length])]),
      ),
    );
  });

describe('The diagram of a map', () => {
  it('puts each file in one of at most 20 boxes, and opening boxes leads to it', () => {
    fc.assert(
      fc.property(anyDiagram, ({ files }) => {
        for (const file of [files[0], files.at(-1)!]) {
          const levels = descend(files, (boxes) => boxes.find((box) => box.files.includes(file)));
          assert.ok(levels.at(-1)!.boxes.some(({ id }) => id === file.path));
          for (const { opened, boxes } of levels) {
            assert.ok(boxes.length <= MAX_BOXES);
            assert.equal(new Set(boxes.map(({ id }) => id)).size, boxes.length);
            assert.equal(boxes.flatMap((box) => box.files).length, opened.files.length);
          }
        }
      }),
      SEEDED,
    );
  });

  it('keeps boxes apart and in the picture, and leaves none without an arrow that has one', () => {
    fc.assert(
      fc.property(anyDiagram, (diagram) => {
        const graph = buildGraph(diagram, divide(diagram.files));
        const { frames, routes, width, height } = layOut(graph, ({ id }) => 96 + 4 * id.length);
        for (const arrow of graph.arrows) {
          assert.doesNotMatch(toPath(routes.get(arrow)!), /NaN/);
          for (const box of [arrow.from, arrow.to]) {
            assert.ok(graph.main.some(({ from, to }) => from === box || to === box));
          }
        }
        assert.equal(frames.size, graph.boxes.length);
        for (const a of frames.values()) {
          assert.ok(a.x >= a.width / 2 && a.x + a.width / 2 <= width);
          assert.ok(a.y >= a.height / 2 && a.y + a.height / 2 <= height);
          const overlapping = [...frames.values()].filter(
            (b) => Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < a.height,
          );
          assert.deepEqual(overlapping, [a]);
        }
      }),
      SEEDED,
    );
  });

  it('opens a folder that holds most of the code', () => {
    const parts = [...'abcdefgh'].flatMap((name) => [`src/${name}/x.py`, `src/${name}/y.py`]);
    const { files } = createDiagram(
      Object.fromEntries(['setup.py', ...parts].map((it) => [it, []])),
    );
    assert.deepEqual(
      divide(files).map(({ id }) => id),
      ['setup.py', ...[...'abcdefgh'].map((name) => `src/${name}/`)],
    );
  });

  it('opens that folder also beside many loose files', () => {
    const parts = [...'abcdefgh'].flatMap((name) => [...'12345'].map((n) => `src/${name}/${n}.go`));
    const loose = Array.from({ length: 25 }, (_, n) => `${n}.go`);
    const { files } = createDiagram(Object.fromEntries([...parts, ...loose].map((it) => [it, []])));
    const boxes = divide(files);
    assert.equal(boxes.filter(({ kind }) => kind === 'folder').length, 8);
    assert.equal(boxes.at(-1)!.files.length, 14);
  });

  it('leaves a long list of files closed, where it would only become leftovers', () => {
    const rules = Array.from({ length: 100 }, (_, n) => `rules/${n}.js`);
    const paths = [...[...'abcdef'].map((name) => `${name}.js`), ...rules];
    const { files } = createDiagram(Object.fromEntries(paths.map((it) => [it, []])));
    assert.equal(divide(files).length, 7);
  });

  it('counts the imports between boxes, marks cycles and keeps names as text in Mermaid', () => {
    const odd = '__a__"]<b>.py';
    const diagram = createDiagram(
      { [odd]: ['db/a.py', 'db/b.py'], 'db/a.py': ['db/b.py', odd], 'db/b.py': [] },
      { cycles: [[odd, 'db/a.py']], entryPoints: [odd] },
    );
    const [file, ...others] = diagram.files;
    const graph = buildGraph(diagram, [
      { id: odd, kind: 'file', path: odd, files: [file] },
      { id: 'db/', kind: 'folder', path: 'db', files: others },
    ]);
    assert.deepEqual(exportMermaid(graph).split('\n'), [
      '```mermaid',
      'flowchart TD',
      '  n0(["#95;#95;a#95;#95;#34;#93;#60;b#62;.py"])',
      '  n1["db/"]',
      '  n0 -.->|2| n1',
      '  n1 -.->|1| n0',
      '```',
      '',
    ]);
  });
});
