import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import type { EditQuestion } from '../../../src/changes/change';
import { diffFile } from '../../../src/changes/file-diff';
import type { LanguageService } from '../../../src/files/language-service';
import { findDependents } from '../../../src/map/code-map';
import { writeFileTool } from '../../../src/tools/edit/edit-tools';
import { outcomes, useProjects } from '../../support/editing';
import { noLanguageServers, toolContext } from '../../support/fake-editor';

const edit = (path: string, old_text: string, new_text: string) =>
  ['edit_file', { path, old_text, new_text }] as const;

describe('The edits of one step', () => {
  const project = useProjects();

  it('get one question and one check, build on each other, and can be denied by file', async () => {
    const p = project({ a: '1\n', b: '1\n' });
    p.permission = 'ask';
    p.answer = () => ({ allow: true, except: ['b'], reason: 'Not b.' });
    const results = await p.step(
      edit('a', '1', '2'),
      edit('missing', '1', '2'),
      ['write_file', { path: 'c', content: 'x\n' }],
      edit('c', 'x', 'y'),
      edit('a', '2', '3'),
      edit('b', '1', '2'),
    );
    assert.deepEqual(
      results.map(({ status }) => status),
      ['ok', 'error', 'ok', 'ok', 'ok', 'denied'],
    );
    assert.match(results[5]!.text, /Not b\./);
    assert.deepEqual(
      results.map(({ text }) => /checked/.test(text)),
      [false, false, false, false, true, false],
    );
    assert.deepEqual(
      p.asked.map(({ question }) =>
        (question as EditQuestion).files.map(({ diff }) => diff.split('\n').slice(1)),
      ),
      [[['-1', '+3'], ['+y'], ['-1', '+2']]],
    );
    assert.deepEqual([...'abc'].map(p.text), ['3\n', '1\n', 'y\n']);
  });

  it('do not wait for a call with bad input', async () => {
    const p = project({ a: '1' });
    const results = await p.step(['edit_file', {}], edit('a', '1', '2'));
    assert.deepEqual(
      results.map(({ status }) => status),
      ['error', 'ok'],
    );
  });

  it('are applied around a save that came while the card waited', async () => {
    const p = project({ f: `a\n${'-\n'.repeat(40)}b\n` });
    p.permission = 'ask';
    p.answer = () => (p.put('f', p.text('f').replace('b', 'mine')), { allow: true });
    await p.edit('f', 'a', 'A');
    await p.undo();
    await p.redo();
    assert.equal(p.text('f'), `A\n${'-\n'.repeat(40)}mine\n`);
  });

  it('are checked in the files that import them, also through an index', async () => {
    const problems: LanguageService['problems'] = async ({ shown }) =>
      /use|far/.test(shown) && p.text('lib.ts').includes('rate')
        ? [{ line: 2, column: 1, severity: 'error', message: 'Expected 1 argument.' }]
        : [];
    const files = {
      'lib.ts': 'export function tax() {}\n',
      'use.ts': "import { tax } from './lib';\ntax();\n",
      'index.ts': "export * from './lib';\n",
      'far.ts': "import { tax } from './index';\ntax();\n",
    };
    const p = project(files, { language: { ...noLanguageServers, problems } });
    // The first map of a process may outlast the check's patience on a busy machine.
    await findDependents(
      p.files.reader,
      [await p.files.reader.resolve('lib.ts')],
      toolContext().signal,
    );
    assert.match(
      (await p.edit('lib.ts', '()', '(rate)')).text,
      /New errors \(2\):\nuse\.ts:2:1 Expected.*\nfar\.ts:2:1 Expected/,
    );
  });

  it('are checked in a file whose own edit was denied', async () => {
    const problems: LanguageService['problems'] = async ({ shown }) =>
      shown === 'use.ts' && p.text('lib.ts') === '2'
        ? [{ line: 1, column: 1, severity: 'error', message: 'Broken.' }]
        : [];
    const p = project(
      { 'lib.ts': '1', 'use.ts': '1' },
      { language: { ...noLanguageServers, problems } },
    );
    Object.assign(p, { permission: 'ask', answer: () => ({ allow: true, except: ['use.ts'] }) });
    const [result] = await p.step(
      ['edit_file', { path: 'lib.ts', old_text: '1', new_text: '2' }],
      ['edit_file', { path: 'use.ts', old_text: '1', new_text: '2' }],
    );
    assert.match(result!.text, /New errors \(1\):\nuse\.ts:1:1 Broken/);
  });

  it('show the real hunks of thousands of replacements among repeated lines', () => {
    const lines = Array.from({ length: 30_000 }, (_, n) =>
      n % 7 === 3 ? 'old\n' : `${n % 3}\n`,
    ).join('');
    const { added, removed } = diffFile('f', lines, lines.replaceAll('old', '0'));
    assert.deepEqual([added, removed], [4286, 4286]);
  });
});

describe('The edit tools', () => {
  const project = useProjects();

  it("follow the editor's line end and read-only settings", async () => {
    const p = project({ lf: 'a\n', locked: 'a' });
    p.editor.eol = '\r\n';
    p.editor.readOnlyFiles.add(p.path('locked'));
    await p.write('new', 'a\nb\n');
    await p.edit('lf', 'a', 'a\nb');
    assert.deepEqual(['new', 'lf'].map(p.text), ['a\r\nb\r\n', 'a\nb\n']);
    for (const change of [
      () => p.edit('locked', 'a', 'b'),
      () => p.delete('locked'),
      () => p.move('locked', 'x'),
    ])
      await assert.rejects(change(), /files\.readonlyInclude/);
  });

  it('fill an empty file, and take a value for a JSON file', async () => {
    const p = project({ empty: '' });
    await p.edit('empty', '', 'a\n');
    await writeFileTool(p.context).run({ path: 'a.json', content: { a: [1] } }, toolContext());
    assert.deepEqual([p.text('empty'), JSON.parse(p.text('a.json'))], ['a\n', { a: [1] }]);
  });

  it('take one look-alike match, and keep the characters that they do not change', async () => {
    const p = project({ f: 'The total\u00a0due is 1\n', g: 'zero\u200bwidth here\n' });
    await p.edit('f', 'total due is 1', 'total due is 2');
    assert.equal(p.text('f'), 'The total\u00a0due is 2\n');
    await assert.rejects(p.edit('g', 'zerowidth here', 'x'), /U\+200B/);
  });

  it('do not bring back a workspace that was deleted', async () => {
    const p = project({ f: 'a' });
    p.permission = 'ask';
    p.answer = () => (fs.rmSync(p.path('.'), { recursive: true }), { allow: true });
    await assert.rejects(p.write('sub/new', 'x'), /no longer exists/);
    assert.equal(fs.existsSync(p.path('.')), false);
  });

  it('add and remove notebook cells, and keep the outputs of the others', async () => {
    const cell = (source: string) => ({
      cell_type: 'code',
      metadata: {},
      outputs: [source],
      source: [source],
    });
    const notebook = { cells: [cell('a'), cell('b'), cell('c')], nbformat: 4, nbformat_minor: 4 };
    const p = project({ 'n.ipynb': JSON.stringify(notebook, null, 1) });
    await p.edit('n.ipynb', '--- cell 2 (code, outputs not shown) ---\nb\n', '');
    await p.edit('n.ipynb', '---\na', '---\na\n--- cell (markdown) ---\n# Title\nText');
    const added = { cell_type: 'markdown', metadata: {}, source: ['# Title\n', 'Text'] };
    assert.equal(
      p.text('n.ipynb'),
      JSON.stringify({ ...notebook, cells: [cell('a'), added, cell('c')] }, null, 1),
    );
  });

  it('do not split a cell at a line of its own that reads like a header', async () => {
    const cells = [{ cell_type: 'raw', source: 'a\n--- cell (code) ---\nb' }];
    const p = project({ 'n.ipynb': JSON.stringify({ cells }) });
    await assert.rejects(p.edit('n.ipynb', '\nb', '\nb\n--- cell (raw) ---\nc'), /Cell 1 holds/);
  });
});

describe('move_file and delete_file', () => {
  const project = useProjects();

  it('ask, and are undone with ignored files and empty folders', async () => {
    const p = project({ '.gitignore': '*.log', 'a/f': '1', 'a/x.log': '2', 'b/g': '3', c: '4' });
    fs.mkdirSync(p.path('a/empty'));
    const before = p.tree();
    p.permission = 'ask';
    await p.step(
      ['move_file', { from: 'a', to: 'deep/a' }],
      ['delete_file', { path: 'b' }],
      ['delete_file', { path: 'c' }],
    );
    assert.deepEqual(Object.keys(p.tree()), [
      '.gitignore',
      'deep',
      'deep/a',
      'deep/a/empty',
      'deep/a/f',
      'deep/a/x.log',
    ]);
    assert.equal(p.asked.length, 2);
    await p.undo();
    assert.deepEqual(p.tree(), before);
  });

  it('act on a link, not on its target', async function () {
    if (process.platform === 'win32') this.skip();
    const p = project({ 'd/f': '1' });
    fs.symlinkSync('d', p.path('link'));
    await p.move('link', 'other');
    assert.equal(fs.readlinkSync(p.path('other')), 'd');
    await p.delete('other');
    assert.deepEqual(Object.keys(p.tree()), ['d', 'd/f']);
  });

  it('never lose unsaved text, a secret, a repository or a file in the way', async () => {
    const p = project({ 'd/f': '1', 'e/.env': 'KEY', 'r/.git/HEAD': '', g: '2' });
    p.editor.buffers.set(p.path('d/f'), 'typed');
    await assert.rejects(p.delete('d'), /d\/f has unsaved changes/);
    for (const path of 'er') await assert.rejects(p.delete(path), /repository or a secret/);
    await assert.rejects(p.delete('.'), /workspace folder/);
    await assert.rejects(p.move('d/f', 'g'), /already exists/);
    await p.move('d/f', 'h');
    assert.deepEqual(outcomes(await p.undo()), ['conflict']);
    assert.equal(p.editor.unsavedText(p.path('h')), 'typed');
  });

  it('always ask about a file that is too large to keep, and copy none of it', async () => {
    const p = project({ big: '' });
    fs.truncateSync(p.path('big'), 2 ** 30);
    await p.delete('big');
    assert.match((p.asked[0]!.question as EditQuestion).warning!, /does not cover big/);
    assert.deepEqual([p.tree(), (await p.status())?.uncovered], [{}, ['big']]);
  });
});
