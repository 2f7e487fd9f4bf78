import assert from 'node:assert/strict';
import fc from 'fast-check';
import { countTokens } from 'gpt-tokenizer';
import { prepareAnalysis } from '../../src/agents/analysis';
import { divideFolder } from '../../src/map/divide';
import type { CodeMap } from '../../src/map/types';
import { workspacesFor } from '../support/read-tools';

describe('The analysis of a folder', () => {
  const open = workspacesFor();
  const { signal } = new AbortController();
  const prepare = async (files: Record<string, string>, contextWindow = 200_000) => {
    const { reader } = open(files);
    const { entry, request } = await prepareAnalysis(reader, await reader.resolve('.'), {
      contextWindow,
      signal,
    });
    const texts = request.blocks.map((block) => (block.type === 'text' ? block.text : ''));
    return { ...entry, text: texts[0], advice: texts[2] };
  };
  const repeat = <T>(count: number, make: (n: number) => T) =>
    Array.from({ length: count }, (_, n) => make(n));

  it('gives a small project whole, with line numbers', async () => {
    const { text, advice } = await prepare({
      'README.md': '# Shop',
      'a.py': 'import b\n',
      'b.py': '\nX = 1\n',
    });
    assert.match(text, /README\.md:\n1\|# Shop/);
    assert.match(text, /b\.py:\n1\|\n2\|X = 1/);
    assert.match(advice, /Write the report now/);
  });

  it('starts at the core and not at a small main file, in about 3,000 tokens', async () => {
    const methods = repeat(
      60,
      (n) =>
        `    def handle_request_${n}(self, request: Request) -> Response:\n        return ${n}\n`,
    ).join('');
    const files = {
      'shop/__init__.py': 'from .app import App',
      'shop/__main__.py': 'from .app import App\nApp()',
      'shop/app.py': `class App:\n${methods}`,
      ...Object.fromEntries(
        repeat(40, (n) => [
          `shop/part${n}.py`,
          `from .app import App\nclass Part${n}:\n${methods}`,
        ]),
      ),
    };
    const { text, advice } = await prepare(files);
    assert.match(advice, /read_file for shop\/app\.py,/);
    assert.match(
      text,
      /\nshop\/app\.py \(121 lines; imported by 42\)\n 1 class App\n {2}2 def handle_request_0\(self, request: Request\) -> Response\n/,
    );
    assert.ok(countTokens(text) > 2000 && countTokens(text) < 3500, `${countTokens(text)}`);
    assert.ok((await prepare(files, 4096)).text.length <= 4096);
  });

  it('quotes what the README says, without its badges', async () => {
    const badge = '[![Build](https://a.test/b.svg)](https://a.test)\n';
    const readme = `<p align="center"><img src="a.png"></p>\n${badge.repeat(40)}<b>Shop</b> sells.`;
    const { text } = await prepare({ 'README.md': readme, 'a.py': '' });
    assert.match(text, /README\.md:\n42\|Shop sells\.\n/);
  });

  it('gives no analyser only tests', () => {
    const sources = repeat(300, (n) => `src/${n}.rb`).concat(repeat(300, (n) => `lib/${n}.rb`));
    const names = [...sources, ...repeat(100, (n) => `tests/${n}.rb`)];
    const parts = divideFolder(names, { files: [] } as unknown as CodeMap, 6);
    assert.deepEqual(parts.map(({ paths }) => paths.join()).sort(), ['lib,tests', 'src']);
  });

  it('keeps the listing for another language', async () => {
    const { map, text, advice } = await prepare({ 'lib/shop.rb': '', 'main.rb': '', Gemfile: '' });
    assert.equal(map.code, undefined);
    assert.match(text, /Tree:\nlib\/ \(1 file\)\n {2}shop\.rb/);
    assert.match(advice, /main\.rb, Gemfile/);
  });

  it('does not take one script for the whole of a project in another language', async () => {
    const { advice } = await prepare({ 'lib/shop.rb': '', 'main.rb': '', 'menu.js': 'open();' });
    assert.match(advice, /read_file for main\.rb,/);
  });

  it('keeps folders that import each other with one analyser, who gets their part of the map', async () => {
    const imports = { a: 'h', b: 'c', c: 'b', d: 'f', e: 'g', f: 'd', g: 'e', h: 'a' };
    const files = Object.entries(imports).flatMap(([from, to]) =>
      repeat(70, (n) => [
        `${from}/${n}.ts`,
        `import '../${to}/0';\nexport function ${from}${n}() {}`,
      ]),
    );
    const { parts, partMaps, advice } = await prepare(Object.fromEntries(files));
    assert.deepEqual(parts!.map((paths) => paths.toSorted().join('')).sort(), [
      'ah',
      'bc',
      'df',
      'eg',
    ]);
    parts!.forEach((paths, index) => {
      const listed = new Set(partMaps![index].match(/^\w(?=\/)/gm));
      assert.deepEqual(listed, new Set(paths));
    });
    assert.equal(advice, undefined);
  });

  it('puts every file under exactly one path of one part', () => {
    const folders = fc.array(fc.constantFrom('a/', 'b/', 'tests/'), { maxLength: 3 });
    const property = fc.property(
      fc.array(fc.tuple(folders, fc.nat(200))),
      fc.integer({ min: 1, max: 6 }),
      (groups, max) => {
        const names = groups.flatMap(([trail, count], group) =>
          repeat(count, (n) => `${trail.join('')}${group}-${n}`),
        );
        const parts = divideFolder(names, { files: [] } as unknown as CodeMap, max);
        assert.ok(parts.length <= max);
        const paths = parts.flatMap((part) => part.paths);
        const known = new Set(paths);
        assert.equal(known.size, paths.length);
        for (const name of names) {
          const holders = name.split('/').map((_, index, all) => all.slice(0, index + 1).join('/'));
          assert.equal(['.', ...holders].filter((path) => known.has(path)).length, 1);
        }
      },
    );
    fc.assert(property, { seed: 1, numRuns: 40 });
  });
});
