import assert from 'node:assert/strict';
import { parseCitation, parseCodeSpan, parseLink, splitCitations } from '../../src/citations/find';

const found = (prose: string) =>
  splitCitations(prose).flatMap((part) => (typeof part === 'string' ? [] : part.citation));

describe('Citations', () => {
  it('are found in prose, and the text around them is kept', () => {
    const cases = {
      'See src/a.ts:12.': ['src/a.ts:12'],
      '(a.py:3-9, b.py:4–5)': ['a.py:3-9', 'b.py:4-5'],
      'at C:\\src\\a.cs:7:21': ['C:\\src\\a.cs:7'],
      'app/(shop)/[id]/page.tsx:2': ['app/(shop)/[id]/page.tsx:2'],
      'app/[[...path]]/page.tsx:2': ['app/[[...path]]/page.tsx:2'],
      '.gitignore:1 Makefile:2 bin/run:3': ['.gitignore:1', 'Makefile:2', 'bin/run:3'],
      '入口在src/main.ts:10，见 文档/说明.md:3。': ['src/main.ts:10', '文档/说明.md:3'],
    };
    for (const [prose, citations] of Object.entries(cases)) {
      assert.deepEqual(found(prose), citations);
      assert.equal(
        splitCitations(prose)
          .map((part) => (typeof part === 'string' ? part : part.text))
          .join(''),
        prose,
      );
    }
  });

  it('are not times, hosts, ratios or image tags', () => {
    assert.deepEqual(
      found(
        '12:30 localhost:3000 127.0.0.1:80 example.com:443 ws://a.b:1 1.5:1 node:20 library/python:3.11',
      ),
      [],
    );
  });

  it('may hold spaces when they stand alone', () => {
    assert.equal(parseCitation('my notes.md:4'), 'my notes.md:4');
    assert.equal(parseCitation('src/a.ts#L4-L9'), 'src/a.ts:4-9');
  });

  it('may be a path without a line, in a link or a code span', () => {
    assert.deepEqual(parseLink('a.txt', 'the file'), { citation: 'a.txt', text: 'the file' });
    assert.equal(parseLink('docs/a b.md#usage', 'usage')?.citation, 'docs/a b.md');
    assert.equal(parseLink('file:///C:/a.ts#L3', 'a')?.citation, 'C:/a.ts:3');
    for (const target of ['#top', 'command:run', 'javascript:go()', '//host/a.ts', '']) {
      assert.equal(parseLink(target, 'text'), undefined, target);
    }
    assert.deepEqual(parseCodeSpan('src/'), { citation: 'src/', text: 'src/', unsure: true });
    for (const code of ['total', 'src/**/*.ts', 'a.b()', 'cat -n a.ts', 'https://a.b/c.ts']) {
      assert.equal(parseCodeSpan(code), undefined, code);
    }
  });
});
