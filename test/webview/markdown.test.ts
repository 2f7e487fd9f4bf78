import assert from 'node:assert/strict';
import fc from 'fast-check';
import { highlight } from '../../src/webview/markdown/highlight';
import {
  parse,
  plainText,
  type Markup,
  type ParsedMarkdown,
} from '../../src/webview/markdown/markdown';
import { PART_CHARS, readPart, START, type Cut } from '../../src/webview/markdown/parts';

const TAGS =
  /^(?:p|h[1-6]|ul|ol|li|blockquote|hr|br|table|thead|tbody|tr|th|td|em|strong|s|code|a|span)$/;
const PIECES = [
  ...['\n', '\n\n', '\r\n', ' ', '    ', 'word', '# ', '- ', '1. ', '> ', '---', '===', '[ ] '],
  ...['__a__', '*', '**', '~~', '`', '```', '```html\n', '|a|b|\n', '|-|:-:|\n', '\\', '&lt;', '"'],
  ...['[', '![', '](', ')', ']', '<', '>', '[a]: ', '[a]', 'a.ts:1', 'https://example.com/a.png'],
  ...['<script>', '<img src=x onerror=y>', '[x](javascript:y)', '[x](command:y)', '<data:x>'],
  ...['![x](https://example.com)', '[x](//example.com)', '[x](mailto:a@example.com)'],
];
PIECES.push('$', '$$', '$$\n', '\\[', '\\]', '\\(', '~~~mermaid\n', '~~~\n', '<br>');
const pieces = fc.array(fc.constantFrom(...PIECES), { maxLength: 50, size: 'max' });

function nodesOf(text: string): Exclude<Markup, string>[] {
  const walk = (node: Markup): Exclude<Markup, string>[] =>
    typeof node === 'string'
      ? []
      : [node, ...('children' in node ? node.children.flatMap(walk) : [])];
  return parse(text).blocks.flatMap(({ markup }) => walk(markup));
}

/** The tree in short, without its paragraphs. */
function sketch(text: string): string {
  const write = (node: Markup): string => {
    if (typeof node === 'string') return node;
    if (node.kind === 'math') return `${node.display ? 'display' : 'math'}{${node.tex.trim()}}`;
    if (node.kind === 'task') return '';
    if (node.kind === 'code' || node.kind === 'diagram') return `${node.kind}{${node.text}}`;
    const inner = node.children.map(write).join('');
    if (node.kind === 'citation') return `cite ${node.cited.citation}{${inner}}`;
    return node.tag === 'p' ? inner : `${node.tag}{${inner}}`;
  };
  return parse(text)
    .blocks.map(({ markup }) => write(markup))
    .join(' ');
}

function split(text: string): string[] {
  const parts: string[] = [];
  for (let cut: Cut | undefined = START; cut;) {
    const part = readPart(text, cut);
    parts.push(part.text);
    cut = part.next;
  }
  return parts;
}

describe('Markdown', () => {
  it('shows paths, globs, names, arithmetic and prices as they were written', () => {
    const texts = String.raw`
      C:\work\.cache and C:\Users\_me\[old]\$data\
      \\server\share\*.txt and .\.venv\Scripts and src\__init__.py and %APPDATA%\.config
      src\*.ts and lib\*.js and src\_private.py
      ^\d+\.\d+$ and \.ts$ and a\-b
      src/**/*.ts and lib/**/*.js
      **/*.ts and **/*.js
      **/node_modules/** and src/*/test/*
      *.test.* and test_*.py and foo_*.js and *_test.go and log-*
      a*b*c and 2*3*4 and x**2 + y**2 and (a+b)*(c+d)*e
      f(*args, **kwargs) and g(*args, **kwargs)
      /* a comment */ and .* or .*?
      __init__ and __FILE__ and src/__tests__/a and snake_case_name and src/_app/_x_
      _private and class_, or _id, _rev and type_
      replace < with &lt; and ' with &#39;, not &amp;lt; or &nbsp;
      handlers[name](event) and grid[0][1](x)
      [run](command:x) and <T> and a <br> tag
      $5 and $10, $5-$10, US$5 or US$6, 5$ and 6$, $1,000.50/$2,000, 价格$5，优惠$3
      $HOME/$USER and $a/$(pwd) and "$A","$B" and $? or $# and $$ is the id, as $$ says
      \(see the note\) and s/\(.*\)/x/ and \(name\)
      >= 18 and COUNT(*) or SUM(*) and ..\..\_x and $10/$; 100$
      It costs $5 per seat, or 6$.`;
    for (const text of texts.trim().split(/\n */)) assert.equal(sketch(text), text);
  });

  it('still reads emphasis and escapes, in Chinese too', () => {
    const cases = {
      '**注意：**先': 'strong{注意：}先',
      '用API**接口**和**“引号”**的*斜体*。': '用APIstrong{接口}和strong{“引号”}的em{斜体}。',
      '*a*, _b_. **c**. ***d*** (*e*) ~~f~~ *g*.':
        'em{a}, em{b}. strong{c}. em{strong{d}} (em{e}) s{f} em{g}.',
      '**src/** and **.env** and **/api/users** and **a**/**b**':
        'strong{src/} and strong{.env} and strong{/api/users} and strong{a}/strong{b}',
      '_Note: it is slow._ and __very bold__': 'em{Note: it is slow.} and strong{very bold}',
      '**src/**/*.ts**': 'strong{src/**/*.ts}',
      '**[a](https://example.com)**': 'strong{a{a}}',
      '\\*not\\* snake\\_case \\[1\\] \\$x\\$': '*not* snake_case [1] $x$',
      '1\\. a': '1. a',
      'a\nb\\\nc': 'abr{}b\\br{}c',
    };
    for (const [text, expected] of Object.entries(cases)) assert.equal(sketch(text), expected);
  });

  it('keeps line breaks, bars in code and extra cells in a table', () => {
    assert.equal(
      sketch('|a|b|\n|-|-|\n|1<br>2|x|\n|`p || q`|y|\n|1|2|3|'),
      'table{thead{tr{th{a}th{b}}}tbody{tr{td{1br{}2}td{x}}tr{td{code{p || q}}td{y}}tr{td{1}td{2|3}}}}',
    );
  });

  it('keeps the numbers of a list, and links files and images', () => {
    const values = nodesOf('2. a\n7. b').map((node) => 'attributes' in node && node.attributes);
    assert.deepEqual(values, [{ start: 2, dir: 'auto' }, {}, { value: 7 }]);
    assert.equal(sketch('[the file](a.txt)'), 'cite a.txt{the file}');
    assert.equal(sketch('![](https://example.com/a.png)'), 'a{https://example.com/a.png}');
  });

  it('reads maths and diagrams, once they are whole', () => {
    const cases = {
      '$x*y + z*w$ and \\(a_1\\), $2n$。': 'math{x*y + z*w} and math{a_1}, math{2n}。',
      '$$a_1$$ \\[b^2\\]': 'display{a_1} display{b^2}',
      'So:\n$$\na\n- b\n$$\nThen': 'So: display{a\n- b} Then',
      '$$a =\nb\n$$': 'display{a =\nb}',
      '\\[\na\n\\]': 'display{a}',
      '$$\na *': 'code{$$\na *}',
      '`$x$`': 'code{$x$}',
      '```math\nx\n```': 'display{x}',
      '```mermaid\ngraph TD\n```': 'diagram{graph TD}',
      '```mermaid\ngraph TD\n': 'code{graph TD}',
    };
    for (const [text, expected] of Object.entries(cases)) assert.equal(sketch(text), expected);
  });

  it('is cut into parts that lose nothing and leave code whole', () => {
    const code = `\`\`\`\n${'a\n\n# b\n'.repeat(5000)}\`\`\`\n`;
    const blocks = fc.constantFrom(
      code,
      'word '.repeat(5000),
      '😀'.repeat(7001),
      '- a\n'.repeat(4000),
      'a',
      '\n'.repeat(13_000),
    );
    const property = fc.property(fc.array(blocks, { maxLength: 4 }), (chosen) => {
      const parts = split(chosen.join('\n\n'));
      assert.equal(parts.join(''), chosen.join('\n\n'));
      for (const part of parts) {
        assert.doesNotMatch(part, /\p{Surrogate}/u);
        assert.ok(part.includes('```') ? part.includes(code) : part.length <= PART_CHARS);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });

  it('gives each part of a long table its header, and each row to one part', () => {
    const rows = Array.from({ length: 5000 }, (_, i) => `|${i}|row|`);
    const parts = split(`Before\n\n|n|text|\n|-|-|\n${rows.join('\n')}\n\nAfter`);
    const numbers = parts.flatMap((part) => sketch(part).match(/(?<=tr{td{)\d+/g) ?? []);
    assert.ok(parts.length > 4);
    assert.deepEqual(numbers.map(Number), [...rows.keys()]);
  });

  it('never yields raw HTML, a remote load, or a link that is not for the web or mail', () => {
    const property = fc.property(pieces, (parts) => {
      for (const node of nodesOf(parts.join(''))) {
        if (node.kind !== 'element') continue;
        assert.match(node.tag, TAGS);
        for (const name of Object.keys(node.attributes))
          assert.match(name, /^(?:href|title|start|value|class|dir)$/);
        if (node.tag === 'a') assert.match(node.attributes.href!, /^(?:https?:\/\/|mailto:)/);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  it('is highlighted with spans and nothing else', () => {
    const property = fc.property(
      pieces,
      fc.constantFrom('html', 'js', 'sh', 'yaml'),
      (parts, language) => {
        const html = highlight(parts.join(''), language)!;
        assert.doesNotMatch(html.replace(/<span class="[\w -]+">|<\/span>/g, ''), /[<>]/);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 200 });
    for (const unknown of ['cobol', 'constructor', '__proto__'])
      assert.equal(highlight('x', unknown), undefined);
  });

  it('parses to the same tree in pieces as whole', () => {
    const property = fc.property(pieces, (parts) => {
      const whole = parts.join('');
      let parsed: ParsedMarkdown | undefined;
      for (let end = 0; end <= whole.length; end++) parsed = parse(whole.slice(0, end), parsed);
      assert.deepEqual(parsed, parse(whole));
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('keeps finished blocks as the text grows', () => {
    const before = parse('a\n\nb\n\nc');
    assert.equal(parse('a\n\nb\n\ncd', before).blocks[0], before.blocks[0]);
  });

  it('reads task lists, and citations in prose, code spans and links', () => {
    const nodes = nodesOf(
      '- [x] a.ts:1\n- [ ] `my b.ts:2` `c.ts:3, d.ts:4` [e](<说 明.md#L5>) README.md',
    );
    const read = nodes.flatMap((node): unknown =>
      node.kind === 'task' ? node.done : node.kind === 'citation' ? node.cited.citation : [],
    );
    assert.deepEqual(read, [true, 'a.ts:1', false, 'my b.ts:2', 'c.ts:3', 'd.ts:4', '说 明.md:5']);
    assert.ok(!nodes.some((node) => node.kind === 'element' && node.tag === 'a'));
  });

  it('keeps the stars of pointers', () => {
    assert.equal(sketch('char *p and int* q'), 'char *p and int* q');
    assert.equal(sketch('an int *really* is'), sketch('an it *really* is').replace('it', 'int'));
  });

  it("keeps the underscores of Python's special names", () => {
    const nodes = nodesOf('See pkg/__init__.py:2 and __two words__.');
    assert.deepEqual(
      nodes.map((node) => ('cited' in node ? node.cited.citation : 'tag' in node && node.tag)),
      ['p', 'pkg/__init__.py:2', 'strong'],
    );
  });

  it('is read aloud without its marks', () => {
    assert.equal(plainText('# Hi\n\n**Use** `x` <b>'), 'Hi\nUse x <b>');
  });
});
