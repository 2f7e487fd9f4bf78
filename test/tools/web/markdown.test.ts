import assert from 'node:assert/strict';
import { convertHtml } from '../../../src/tools/web/markdown';

const convert = (html: string) => convertHtml(html, new URL('https://docs.test/guide/a.html')).text;

describe('A web page as Markdown', () => {
  it('is the part that the page marks as its content, under its title', () => {
    const html = `<title>Guide</title><header>Shop</header><main><nav>Home</nav><script>x()</script>
      <h2>Use <a href="#use">#</a></h2><p>Call snake_case[0].<p hidden>Unseen</main><footer>Legal`;
    assert.equal(convert(html), '# Guide\n\n## Use\n\nCall snake_case[0].');
  });

  it('loses what surrounds unmarked content, but never the content or an example', () => {
    const html = `<div id=sidebar><a href=b>Other pages</a></div><div class="has-sidebar">
      <p>The text of the page, which is most of its text.</div><aside><pre>a()</pre></aside>
      <div class=site-footer>Legal</div>`;
    const text = 'The text of the page, which is most of its text.\n\n```\na()\n```';
    assert.equal(convert(html), text);
  });

  it('keeps a page that a script would unhide', () => {
    assert.equal(convert('<main></main><div hidden><h1>Guide</h1>Text</div>'), '# Guide\n\nText');
  });

  it('adds no mark of emphasis inside code', () => {
    assert.equal(
      convert('<em>See</em> <code>python<em>X</em><b>Y</b>.zip</code>'),
      '_See_ `pythonXY.zip`',
    );
  });

  it('keeps code line for line, however it is highlighted', () => {
    const blocks = [
      '<pre><code class="language-py">if a &lt; b:\n\n    <b>go</b>()\n</code><button>Copy</button></pre>',
      '<div class="highlight-py"><div><pre><span class=linenos>1</span>if a &lt; b:\n\n    go()</pre></div></div>',
      '<pre class="lang-py"><span>if a &lt; b:<br></span><span><br></span><span>    go()<br></span></pre>',
      '<pre class="lang-py"><div>if a &lt; b:</div><div></div><div>    go()</div></pre>',
      '<div role=tabpanel hidden><pre class="lang-py">if a &lt; b:\n\n    go()</pre></div>',
      '<table><tr><td class=linenos><pre>1</pre><td><pre class="lang-py">if a &lt; b:\n\n    go()</pre></table>',
    ];
    for (const html of blocks)
      assert.equal(convert(html), '```py\nif a < b:\n\n    go()\n```', html);
    assert.equal(convert('<pre>```\nx\n```</pre>'), '````\n```\nx\n```\n````');
  });

  it('gives whole addresses for links, and no data for pictures', () => {
    const html = `<a href="../b?x=1#c">B</a> <a href="javascript:go()">Go</a> <a href="http://[">Bad</a>
      <img alt="A chart" src="data:image/png;base64,AAAA"><img src="dot.gif">`;
    assert.equal(convert(html), '[B](https://docs.test/b?x=1#c) Go Bad [Image: A chart]');
    assert.equal(convert('<base href="/v2/"><a href="b">B</a>'), '[B](https://docs.test/v2/b)');
  });

  it('keeps the columns of a table', () => {
    const html = '<table><tr><th>Name<th>Default<th>Type<tr><td>a<td><td><p>x | y<p>or z</table>';
    const rows = ['| Name | Default | Type |', '| --- | --- | --- |', '| a |  | x \\| y or z |'];
    assert.equal(convert(html), rows.join('\n'));
  });

  it('finds where a fragment points, and reads the same with one as without', () => {
    const html = '<h1>A</h1><p>One <a name=mid></a>two</p><h2 id="用法">B</h2><p>Three</p>';
    const from = (hash: string) => {
      const { text, start } = convertHtml(html, new URL(`https://docs.test/${hash}`));
      assert.equal(text, convert(html));
      return text.slice(start);
    };
    assert.equal(from('#用法'), '## B\n\nThree');
    assert.equal(from('#mid'), 'One two\n\n## B\n\nThree');
    assert.equal(from('#%none'), convert(html));
  });
});
