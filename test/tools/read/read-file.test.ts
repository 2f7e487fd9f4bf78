import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { MAX_FILE_BYTES } from '../../../src/files/types';
import { readFileTool } from '../../../src/tools/read/read-file';
import { workspacesFor } from '../../support/read-tools';

describe('read_file', () => {
  const open = workspacesFor(readFileTool);

  it('numbers lines with a separator that is not a tab, whatever their ends', async () => {
    const { run } = open({ 'a.ts': '\t\treturn 1\r\nb\rc\n' });
    assert.equal(await run({ path: 'a.ts' }), '1|\t\treturn 1\n2|b\n3|c');
    assert.equal(
      await run({ path: 'a.ts', offset: 2, limit: 1 }),
      '2|b\n[Lines 2-2 of 3. Read on with offset=3.]',
    );
  });

  it('decides by content what is text, and shows no BOM', async () => {
    const hex = (text: string) => Buffer.from(text, 'hex');
    const { run } = open({
      wide: hex('fffe68006900'),
      bom: '\uFEFF\uFEFFhi',
      'png.ts': hex('89504e470000'),
    });
    assert.equal(await run({ path: 'wide' }), '1|hi');
    assert.equal(await run({ path: 'bom' }), '1|hi');
    await assert.rejects(run({ path: 'png.ts' }), /png.ts is a binary file \(6 bytes\)/);
  });

  it('takes a PDF for binary though it starts in ASCII, and a coloured log for text', async () => {
    const pdf = `%PDF-1.4\n${'1 0 obj << /Type /Page >> endobj\n'.repeat(30)}`;
    const { run } = open({ 'a.pdf': pdf, log: '\x1b[1mok\x1b[0m\n' });
    await assert.rejects(run({ path: 'a.pdf' }), /a.pdf is a binary file/);
    assert.equal(await run({ path: 'log' }), '1|\x1b[1mok\x1b[0m');
  });

  it('takes data after a long text header for binary', async () => {
    const data = Buffer.from(Array.from({ length: 2000 }, (_, n) => n * 37));
    const { run } = open({ 'a.ply': Buffer.concat([Buffer.from('comment\n'.repeat(200)), data]) });
    await assert.rejects(run({ path: 'a.ply' }), /binary file/);
  });

  it('delivers an image, whatever it is called', async () => {
    const base64 = 'UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==';
    const { context, call } = open({ shot: Buffer.from(base64, 'base64') });
    assert.deepEqual(await readFileTool(context).run({ path: 'shot' }, call()), {
      text: 'shot is an image of 1×1 pixels.',
      images: [{ type: 'image', mediaType: 'image/webp', base64 }],
    });
  });

  it('reads at most eight files at once, and stops the clock of those that wait', async () => {
    const { context, call, editor } = open({ a: 'é' });
    let [running, most, waits] = [0, 0, 0];
    editor.getEncoding = async () => {
      most = Math.max(most, ++running);
      await setTimeout(20);
      running--;
      return 'utf8';
    };
    const untimed = <T>(waiting: Promise<T>) => waiting.finally(() => waits++);
    const read = () => readFileTool(context).run({ path: 'a' }, call({ untimed }));
    await Promise.all(Array.from({ length: 40 }, read));
    assert.ok(most > 1 && most <= 8, `${most} at once`);
    assert.equal(waits, 40);
  });

  it('says what is wrong with an empty file, a folder, a missing file and a bad offset', async () => {
    const { run } = open({ empty: '', 'src/app.ts': 'x\n', ['한글.md'.normalize('NFD')]: '' });
    assert.equal(await run({ path: 'empty' }), 'empty is empty.');
    await assert.rejects(run({ path: 'src' }), /is a folder/);
    await assert.rejects(run({ path: 'app.js' }), /Did you mean src\/app.ts\?/);
    await assert.rejects(run({ path: 'other.py' }), /Find the file with search/);
    await assert.rejects(run({ path: 'x/한글.md' }), /Did you mean/);
    await assert.rejects(run({ path: 'src/app.ts', offset: 2 }), /ends at line 1/);
    await assert.rejects(run({ path: 'src/app.ts', offset: -1 }), /count from 1/);
  });

  it('answers a wrong path with a folder of that name, or what the nearest one holds', async () => {
    const { run } = open({
      '.gitignore': 'dist',
      '.env': '',
      'dist/a.js': '',
      'src/Util/format.ts': '',
    });
    await assert.rejects(run({ path: 'util' }), /Did you mean src\/Util\/\?/);
    await assert.rejects(run({ path: 'src/Util/x/formatter.ts' }), /src\/Util holds format\.ts\. /);
    await assert.rejects(run({ path: 'dist/b.js' }), /dist holds a\.js\. /);
    await assert.rejects(
      run({ path: 'b.js' }),
      /The workspace holds \.gitignore, dist\/, src\/\. /,
    );
  });

  it('names the top of the workspace for a path that is like none, without secrets', async () => {
    const few = open({ 'src/a/b.ts': '', 'src/c.ts': '', 'README.md': '', '.env': '' });
    await assert.rejects(few.run({ path: 'x.py' }), /holds README\.md, src\/\. Find/);
    const many = open(Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`f${n + 10}`, ''])));
    await assert.rejects(many.run({ path: 'x.py' }), /holds f10, .*, f29, …\. Find/);
  });

  it('reads unsaved text and says so', async () => {
    const { run, editor, path } = open({ a: 'saved' });
    editor.buffers.set(path('a'), 'typed');
    assert.equal(await run({ path: 'a' }), '1|typed\n[With unsaved changes from the editor.]');
  });

  it('reaches every character, within the cap, for whoever follows its notes', async () => {
    const { run, put } = open({}, { maxResultChars: 400 });
    const line = fc.string({
      unit: fc.constantFrom('a', '😀', '中', '\t'),
      maxLength: 300,
      size: 'max',
    });
    const property = fc.asyncProperty(fc.array(line, { minLength: 1 }), async (lines) => {
      put('a', `${lines.join('\n')}\n`);
      const seen = lines.map(() => '');
      for (let next: object | undefined = {}; next;) {
        const page = await run({ path: 'a', ...next });
        assert.ok(page.length <= 400 && page.isWellFormed());
        for (const [, at, text] of page.matchAll(/^(\d+)\|(.*)/gm)) seen[Number(at) - 1] += text;
        const [, offset, column] = /offset=(\d+)(?: column=(\d+))?/.exec(page) ?? [];
        next = offset ? { offset, column } : undefined;
      }
      assert.deepEqual(seen, lines);
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });

  it('counts a file as read only once all of the same text has been shown', async () => {
    const { run, context, reader } = open({ a: '1\n2\n3\n', long: 'x'.repeat(30_000) });
    const isCurrent = async (name: string, text: string) =>
      context.readings.isCurrent(await reader.resolve(name), text);
    await run({ path: 'a', offset: 3 });
    await run({ path: 'a', limit: 1 });
    assert.equal(await isCurrent('a', '1\n2\n3\n'), false);
    await run({ path: 'a', offset: 2, limit: 1 });
    assert.equal(await isCurrent('a', '1\n2\n3\n'), true);
    assert.equal(await isCurrent('a', '1\n2\n4\n'), false);
    await run({ path: 'long' });
    await run({ path: 'long', column: 29_000 });
    assert.equal(await isCurrent('long', 'x'.repeat(30_000)), false);
  });

  it('reads a notebook as cells without outputs, and a broken one as text', async () => {
    const outputs = [{ data: { 'image/png': 'A'.repeat(100_000) } }];
    const cells = [
      { cell_type: 'markdown', source: '# Plot' },
      { cell_type: 'code', source: ['x = 1\n', 'plot(x)'], outputs },
    ];
    const { run, context, reader } = open({
      'n.ipynb': JSON.stringify({ cells }),
      'bad.ipynb': '{',
    });
    assert.equal(
      await run({ path: 'n.ipynb' }),
      '1|--- cell 1 (markdown) ---\n2|# Plot\n3|--- cell 2 (code, outputs not shown) ---\n4|x = 1\n5|plot(x)',
    );
    assert.ok(
      context.readings.isCurrent(await reader.resolve('n.ipynb'), JSON.stringify({ cells })),
    );
    assert.equal(await run({ path: 'bad.ipynb' }), '1|{');
  });

  for (const encoding of ['utf8', 'utf16le', 'utf16be', 'gbk']) {
    it(`pages through a very large ${encoding} file`, async () => {
      // In UTF-16, the bytes of these characters hold a false line feed.
      const text = `${encoding === 'gbk' ? '中文' : '\u0a15一\u0a15'}${'x'.repeat(1000)}`;
      const count = Math.ceil(MAX_FILE_BYTES / 1000);
      const log = Array.from({ length: count }, (_, index) => `${index + 1} ${text}\r\n`).join('');
      const { run, editor } = open({ log: iconv.encode(log, encoding, { addBOM: true }) });
      if (encoding === 'gbk') editor.encoding = encoding;
      assert.equal(
        await run({ path: 'log', limit: 1 }),
        `1|1 ${text}\n[Lines 1-1 of a very large file. Read on with offset=2.]`,
      );
      assert.equal(await run({ path: 'log', offset: count, column: 7 }), `${count}|${text}`);
      await assert.rejects(
        run({ path: 'log', offset: count + 1 }),
        new RegExp(`ends at line ${count}`),
      );
    });
  }

  it('reaches the end of one enormous line', async () => {
    const { run } = open({ line: `${'é'.repeat(MAX_FILE_BYTES)}end` });
    assert.match(
      await run({ path: 'line' }),
      /é\n\[Line 1 is cut. Read on with offset=1 column=\d+/,
    );
    assert.equal(await run({ path: 'line', column: MAX_FILE_BYTES }), '1|éend');
  });
});
