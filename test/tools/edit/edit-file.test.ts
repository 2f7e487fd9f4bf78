import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { LanguageService, Problem } from '../../../src/files/language-service';
import { Registry } from '../../../src/kernel/registry';
import { renameSymbol } from '../../../src/tools/code/rename-symbol';
import type { ToolDetails } from '../../../src/tools/details';
import { writeFileTool } from '../../../src/tools/edit/edit-tools';
import { toTool } from '../../../src/tools/table';
import { hex, outcomes, useProjects } from '../../support/editing';
import { noLanguageServers, toolContext } from '../../support/fake-editor';

const serving = (parts: Partial<LanguageService>) => ({
  language: { ...noLanguageServers, ...parts },
});

describe('edit_file', () => {
  const project = useProjects();

  const cases: [title: string, file: string, old: string, replacement: string, result: string][] = [
    ['keeps mixed line ends', 'a\r\nb\r\nc\n', 'a\nb', 'a\nB', 'a\r\nB\r\nc\n'],
    ['ends new lines like their neighbour', 'a\nb\r\nc\n', 'b', 'b\nx', 'a\nb\r\nx\r\nc\n'],
    ['takes CRLF in the call for an LF file', 'a\nb\n', 'a\r\nb', 'x\r\ny', 'x\ny\n'],
    ['keeps lone carriage returns', 'a\rb\r', 'a\nb', 'a\nx\nb', 'a\rx\rb\r'],
    ['keeps one final newline', 'a\n', 'a', 'b', 'b\n'],
    ['adds no final newline', 'a', 'a', 'b', 'b'],
    ['keeps two final newlines', 'a\n\n', 'a', 'b', 'b\n\n'],
    ['never trims its arguments', 'a b', ' b', '  b \n', 'a  b \n'],
    ['keeps trailing spaces that the quote left out', 'a  \nb \n', 'a\nb', 'a\nB', 'a  \nB \n'],
    ['drops line numbers copied from a reading', 'a\nb\n', '1|a\n2|b', '1|a\nx\n2|B', 'a\nx\nB\n'],
    ['drops line numbers that only the quote has', 'a\nb\n', '2|b\n', 'B\n', 'a\nB\n'],
    ['keeps numbers that the file really has', '1|a\n', '1|a', '2|b', '2|b\n'],
    ['writes dollar signs literally', 'X', 'X', "$$ $& $'", "$$ $& $'"],
    [
      'keeps tabs when quoted with spaces',
      '\t\treturn 1\n',
      '        return 1',
      '        return 2',
      '\t\treturn 2\n',
    ],
    [
      'keeps tabs when quoted with one too many',
      '\t\treturn 1\n',
      '\t\t\treturn 1\n',
      '\t\t\treturn 2\n',
      '\t\treturn 2\n',
    ],
    [
      'indents deeper new lines with tabs',
      '\tif a:\n\t\tb\n',
      '  if a:\n    b',
      '  if a:\n    if c:\n      b\nd',
      '\tif a:\n\t\tif c:\n\t\t\tb\nd\n',
    ],
    [
      'turns quoted tabs into the spaces of the file',
      '  if a:\n    b\n',
      '\tif a:\n\t\tb',
      '\tif a:\n\t\tif c:\n\t\t\tb',
      '  if a:\n    if c:\n      b\n',
    ],
    [
      'scales to the step of the file',
      '    if a:\n        b\n',
      'if a:\n  b',
      'if a:\n  if c:\n    b',
      '    if a:\n        if c:\n            b\n',
    ],
    [
      'takes a quote from mid-line to mid-line',
      '\tf(\n\t\ta, b)\n',
      'f(\n        a,',
      'g(\n        z,',
      '\tg(\n\t\tz, b)\n',
    ],
  ];
  for (const [title, file, old, replacement, result] of cases) {
    it(title, async () => {
      const p = project({ f: file });
      await p.edit('f', old, replacement);
      assert.equal(p.text('f'), result);
    });
  }

  it('refuses an ambiguous match with its lines, unless told to replace all', async () => {
    const p = project({ f: 'x\r\ny\nx\n' });
    await assert.rejects(p.edit('f', 'x', 'z'), /2 times: line 1, line 3.*replace_all/);
    await p.edit('f', 'x', 'x\nx', true);
    assert.equal(p.text('f'), 'x\r\nx\r\ny\nx\nx\n');
  });

  it('accepts a loose match only if it is unique and has the same shape', async () => {
    const p = project({ twice: '\ta\n\t\ta\n', nested: '\tif a:\n\t\tb\n\tc\n' });
    await assert.rejects(p.edit('twice', '  a', '  b', true), /2 times.*exact indentation/);
    await assert.rejects(p.edit('nested', '  if a:\n  b\n  c', 'x'), /nearest text/);
  });

  it('shows the nearest real text after a miss', async () => {
    const p = project({ f: 'one\ntwo\nthree\n\tconst name = "x";\nfive\nsix\n' });
    await assert.rejects(
      p.edit('f', "const name = 'x';", ''),
      /line 3:\nthree\n\tconst name = "x";\nfive$/,
    );
  });

  it('shows a short file after a miss that is like nothing in it, but not a long one', async () => {
    const p = project({ short: 'port: 3000\n', long: 'port: 3000\n'.repeat(200) });
    await assert.rejects(p.edit('short', '7341', ''), /file's text:\nport: 3000\n$/);
    await assert.rejects(p.edit('long', '7341', ''), /Read the file again\.$/);
  });

  it('offers a file of a like name for one that is missing', async () => {
    const p = project({ 'app.ts': 'a' });
    await assert.rejects(p.edit('app.js', 'a', 'b'), /Did you mean app\.ts\?/);
  });

  it('shows where the text is when the path is invented, but not in a secret file', async () => {
    const p = project({ 'lib/rates.py': 'x\nRATE = f(1)\n', '.env': 'KEY=1\n' });
    await assert.rejects(
      p.edit('config.js', '{\n  RATE = f(1)\n}', 'b'),
      /path:\nlib\/rates\.py:2:RATE = f\(1\)$/,
    );
    await assert.rejects(p.edit('config.js', 'KEY=', 'b'), /or with list_directory\.$/);
  });

  it('refuses a missing file, an empty quote and an edit that changes nothing', async () => {
    const p = project({ f: 'a' });
    await assert.rejects(p.edit('g', '', 'b'), /use write_file/);
    await assert.rejects(p.edit('f', '', 'b'), /old_text is empty/);
    await assert.rejects(p.edit('f', 'a', 'a'), /Nothing to do/);
  });

  for (const bom of ['', 'EF BB BF']) {
    it(`keeps ${bom ? 'one' : 'no'} BOM through edits and an overwrite`, async () => {
      const p = project({ f: hex(bom, 'x=1\n') });
      await p.see('f');
      await p.edit('f', '1', '2');
      await p.edit('f', '2', '3');
      assert.deepEqual(p.bytes('f'), hex(bom, 'x=3\n'));
      await p.write('f', '\uFEFFy\n');
      assert.deepEqual(p.bytes('f'), hex(bom, 'y\n'));
    });
  }

  const legacy = {
    windows1252: '63 61 66 E9 0A',
    gbk: '23 20 D6 D0 CE C4 0A',
    shiftjis: '23 20 95 5C 0A',
  };
  for (const [encoding, digits] of Object.entries(legacy)) {
    it(`edits ${encoding} once that is set, and never loses a byte of it`, async () => {
      const p = project({ f: hex(digits, 'x=1\n') });
      p.permission = 'ask';
      await assert.rejects(p.edit('f', '1', '2'), /files\.encoding.*files\.autoGuessEncoding/);
      p.editor.encoding = encoding;
      await assert.rejects(p.edit('f', '1', '😀'), /cannot hold "😀"/);
      assert.deepEqual(p.asked, []);
      await p.edit('f', '1', '2');
      assert.deepEqual(p.bytes('f'), hex(digits, 'x=2\n'));
    });
  }

  it('edits UTF-16, and refuses binary data and half a character', async () => {
    const p = project({
      f: hex('FF FE 68 00 69 00'),
      png: hex('89 50 4E 47 0D 0A 1A 0A 00 00'),
      g: 'a',
    });
    await p.edit('f', 'i', 'o');
    assert.deepEqual(p.bytes('f'), hex('FF FE 68 00 6F 00'));
    await assert.rejects(p.edit('png', 'PNG', 'GIF'), /binary/);
    await assert.rejects(p.edit('g', 'a', '\ud83d'), /cannot hold/);
  });

  it('edits an unsaved buffer, leaves the disk alone and says so', async () => {
    const p = project({ f: 'a\n' });
    p.editor.buffers.set(p.path('f'), 'a\ntyped\n');
    assert.match((await p.edit('f', 'a', 'b')).text, /not yet on disk/);
    assert.equal(p.editor.unsavedText(p.path('f')), 'b\ntyped\n');
    assert.equal(p.text('f'), 'a\n');
  });

  it('changes only the source of a notebook cell', async () => {
    const notebook = (source: string) =>
      `{"cells": [\r\n {"cell_type": "markdown", "source": "x = 0"},\r\n {"cell_type": "code", "outputs": [{"image/png": "${'x = 1'.repeat(9999)}"}], "n": 1.0, "source": [\r\n   "# caf\\u00e9\\n",\r\n   ${source}\r\n ]}]}`;
    const p = project({ 'n.ipynb': notebook('"x = 1"') });
    await assert.rejects(p.edit('n.ipynb', 'x =', 'y ='), /cell 1 line 1, cell 2 line 2/);
    await p.edit('n.ipynb', 'x = 1', 'x = "a"\ny');
    assert.equal(p.text('n.ipynb'), notebook('"x = \\"a\\"\\n",\r\n   "y"'));
    await assert.rejects(p.write('n.ipynb', '{"cells": []}'), /would lose its outputs/);
    await assert.rejects(p.write('new.ipynb', '{"cells": ['), /not be a valid notebook/);
  });

  it('lists only the errors that it caused, and never calls unchecked code clean', async () => {
    const problems: LanguageService['problems'] = async ({ real }) =>
      readFileSync(real, 'utf8')
        .split('\n')
        .flatMap((message, at): Problem[] =>
          message.startsWith('bad')
            ? [{ severity: 'error', message, line: at + 1, column: 1 }]
            : [],
        );
    const p = project({ f: 'a\nbad old\n' }, serving({ problems }));
    assert.match((await p.edit('f', 'a\n', 'x\ny\n')).text, /No new errors/);
    assert.match((await p.edit('f', 'y', 'bad new')).text, /New errors \(1\):\nf:2:1 bad new$/);
    assert.match((await project({ f: 'a' }).edit('f', 'a', 'b')).text, /Not checked/);
  });

  it('edits around what the user typed while it was being prepared', async () => {
    const typing = ['typed\na\n'];
    const problems: LanguageService['problems'] = async ({ real }) => {
      for (const text of typing.splice(0)) p.editor.buffers.set(real, text);
      return [];
    };
    const p = project({ f: 'a\n' }, serving({ problems }));
    assert.match((await p.edit('f', 'a', 'b')).text, /\(\+1 -1\)/);
    assert.deepEqual([p.editor.unsavedText(p.path('f')), p.text('f')], ['typed\nb\n', 'a\n']);
  });

  it('tells what a formatter then did, and can still be undone', async () => {
    const problems: LanguageService['problems'] = async ({ real }) => {
      const text = readFileSync(real, 'utf8');
      if (text.includes('new')) writeFileSync(real, text.replaceAll("'", '"'));
      return [];
    };
    const p = project({ f: "a('kept')\nb('old')\n" }, serving({ problems }));
    assert.match((await p.edit('f', 'old', 'new')).text, /formatter[^]*\+b\("new"\)/);
    assert.deepEqual(outcomes(await p.undo()), ['restored']);
    assert.equal(p.text('f'), `a("kept")\nb('old')\n`);
  });

  it('stores a bounded diff with the true counts', async () => {
    const p = project({ f: 'some line\n'.repeat(20_000) });
    const { details } = await p.edit('f', 'some', 'other', true);
    const [file] = (details as Extract<ToolDetails, { kind: 'edit' }>).files;
    assert.deepEqual([file?.added, file?.removed], [20_000, 20_000]);
    assert.ok(file!.diff.length < 21_000);
  });
});

describe('write_file', () => {
  const project = useProjects();

  it('creates a file and its folders, exactly as given', async () => {
    const p = project();
    assert.match((await p.write('a/b/c', ' x\r\n\n')).text, /Created a\/b\/c \(\+2 -0\)/);
    assert.equal(p.text('a/b/c'), ' x\r\n\n');
  });

  it('overwrites only what was read in full as it is now, and keeps line ends', async () => {
    const p = project({ f: 'a\r\nb\n' });
    await p.edit('f', 'b', 'c');
    await assert.rejects(p.write('f', 'x'), /Read it first/);
    await p.see('f');
    p.put('f', 'a\r\nb\nc\r\n');
    await assert.rejects(p.write('f', 'x'), /Read it first/);
    await p.see('f');
    await p.write('f', 'a\nB\nc\nd\n');
    assert.equal(p.text('f'), 'a\r\nB\nc\r\nd\r\n');
  });

  it('stops a big shrink with a placeholder for review, even in auto', async () => {
    const long = Array.from({ length: 300 }, (_, n) => `line(${n});\n`).join('');
    const p = project({ f: long });
    p.answer = () => ({ allow: false });
    await p.see('f');
    await assert.rejects(p.write('f', 'line(0);\n// the rest is unchanged\n'), /denied/);
    assert.match(JSON.stringify(p.asked[0]?.question), /"warning":"This removes 299 lines/);
    assert.equal(p.text('f'), long);
    await p.write('f', 'line(0);\n');
    assert.equal(p.asked.length, 1);
  });

  it('is not run for a call that the token limit cut', async () => {
    const p = project();
    const input = '{"path": "f", "content": "half';
    const registry = new Registry([toTool('write_file', writeFileTool(p.context))]);
    const call = registry.prepare({
      type: 'tool_call',
      id: '1',
      name: 'write_file',
      input,
      cut: true,
    });
    const [result] = await registry.run([call], new AbortController().signal, () => undefined);
    assert.match(result.text, /smaller pieces/);
    assert.equal(existsSync(p.path('f')), false);
  });
});

describe('Renaming a symbol', () => {
  const project = useProjects();

  function renaming(content: Record<string, string>, paths: string[]) {
    const edits = [{ start: { line: 2, column: 1 }, end: { line: 2, column: 4 }, text: 'fresh' }];
    const p = project(
      content,
      serving({ rename: async () => paths.map((name) => ({ path: p.path(name), edits })) }),
    );
    const rename = async () =>
      renameSymbol(
        p.context,
        toolContext(),
        await p.files.reader.resolve('a'),
        edits[0]!.start,
        'fresh',
      );
    return Object.assign(p, { rename });
  }

  it('asks once for all the files, and is undone as one', async () => {
    const p = renaming({ a: '\r\nold()\n', b: 'x\nold' }, ['a', 'b']);
    p.permission = 'ask';
    await p.rename();
    assert.deepEqual([p.asked.length, p.text('a'), p.text('b')], [1, '\r\nfresh()\n', 'x\nfresh']);
    assert.deepEqual(outcomes(await p.undo()), ['restored', 'restored']);
  });

  it('names in its question all that the server replaces', async () => {
    const p = renaming({ a: '\na-b' }, ['a']);
    p.permission = 'ask';
    await p.rename();
    assert.deepEqual(p.asked[0]!.question.rename, { from: 'a-b', to: 'fresh' });
  });

  it('shows where the server left the old name', async () => {
    const content = { a: '\nold()', b: '\nold()', c: 'older', '.env': 'old' };
    assert.match(
      (await renaming(content, ['a']).rename()).text,
      /old is still written.*\nb:2:old\(\)$/,
    );
    assert.doesNotMatch((await renaming(content, ['a', 'b']).rename()).text, /still/);
  });

  it('changes nothing if a file is out of reach, or the server is behind', async () => {
    const outside = renaming({ a: '\nold' }, ['a', '../b']);
    await assert.rejects(outside.rename(), /outside the workspace/);
    const stale = renaming({ a: '\nold', b: '\nmoved\nold' }, ['a', 'b']);
    await assert.rejects(stale.rename(), /behind the files/);
    assert.deepEqual([outside.text('a'), stale.text('a')], ['\nold', '\nold']);
  });
});
