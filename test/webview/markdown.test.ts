import assert from 'node:assert/strict';
import fc from 'fast-check';
import { highlight } from '../../src/webview/markdown/highlight';
import {
  parse,
  plainText,
  type Markup,
  type ParsedMarkdown,
} from '../../src/webview/markdown/markdown';

const TAGS =
  /^(?:p|h[1-6]|ul|ol|li|blockquote|hr|br|table|thead|tbody|tr|th|td|em|strong|s|code|a|span)$/;
const PIECES = [
  ...['\n', '\n\n', '\r\n', ' ', '    ', 'word', '# ', '- ', '1. ', '> ', '---', '===', '[ ] '],
  ...['__a__', '*', '**', '~~', '`', '```', '```html\n', '|a|b|\n', '|-|:-:|\n', '\\', '&lt;', '"'],
  ...['[', '![', '](', ')', ']', '<', '>', '[a]: ', '[a]', 'a.ts:1', 'https://example.com/a.png'],
  ...['<script>', '<img src=x onerror=y>', '[x](javascript:y)', '[x](command:y)', '<data:x>'],
  ...['![x](https://example.com)', '[x](//example.com)', '[x](mailto:a@example.com)'],
];
const pieces = fc.array(fc.constantFrom(...PIECES), { maxLength: 50, size: 'max' });

function nodesOf(text: string): Exclude<Markup, string>[] {
  const walk = (node: Markup): Exclude<Markup, string>[] =>
    typeof node === 'string'
      ? []
      : [node, ...('children' in node ? node.children.flatMap(walk) : [])];
  return parse(text).blocks.flatMap(({ markup }) => walk(markup));
}

describe('Markdown', () => {
  it('never yields raw HTML, a remote load, or a link that is not for the web or mail', () => {
    const property = fc.property(pieces, (parts) => {
      for (const node of nodesOf(parts.join(''))) {
        if (node.kind !== 'element') continue;
        assert.match(node.tag, TAGS);
        for (const name of Object.keys(node.attributes))
          assert.match(name, /^(?:href|title|start|class)$/);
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
      node.kind === 'task' ? node.done : node.kind === 'citation' ? node.citation : [],
    );
    assert.deepEqual(read, [true, 'a.ts:1', false, 'my b.ts:2', 'c.ts:3', 'd.ts:4', '说 明.md:5']);
    assert.ok(!nodes.some((node) => node.kind === 'element' && node.tag === 'a'));
  });

  it("keeps the underscores of Python's special names", () => {
    const nodes = nodesOf('See pkg/__init__.py:2 and __two words__.');
    assert.deepEqual(
      nodes.map((node) => ('citation' in node ? node.citation : 'tag' in node && node.tag)),
      ['p', 'pkg/__init__.py:2', 'strong'],
    );
  });

  it('is read aloud without its marks', () => {
    assert.equal(plainText('# Hi\n\n**Use** `x` <b>'), 'Hi\nUse x <b>');
  });
});
