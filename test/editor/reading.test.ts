import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import * as vscode from 'vscode';
import { encode } from '../../src/files/encoding';
import { ReadTracker } from '../../src/files/read-tracker';
import { analyzeCodeTool } from '../../src/tools/code/analyze-code';
import type { FileToolContext } from '../../src/tools/context';
import { readFileTool } from '../../src/tools/read/read-file';
import { searchTool } from '../../src/tools/read/search';
import { openTestWindow } from '../support/editor-window';

describe('reading in a real editor', function () {
  this.timeout(120_000);
  const { reader, editor } = openTestWindow().files();
  const folder = join(reader.roots[0].path, 'reading');
  const write = () => Promise.reject(new Error('Read-only.'));
  const context: FileToolContext = {
    workspace: () => ({ ...reader, write }),
    readings: new ReadTracker(),
    maxResultChars: 20_000,
  };
  const { signal } = new AbortController();
  const run = async (tool: typeof searchTool, input: object) =>
    (await tool(context).run(input, { callId: '1', signal, output() {}, untimed: (it) => it }))
      .text;
  const put = (name: string, content: string | Uint8Array) => {
    writeFileSync(join(folder, name), content);
    return reader.resolve(join(folder, name));
  };
  const type = async (path: string, text: string) => {
    const shown = await vscode.window.showTextDocument(vscode.Uri.file(path));
    await shown.edit((edit) => edit.insert(new vscode.Position(0, 0), text));
    return shown;
  };
  const tabs = () =>
    vscode.window.tabGroups.all.flatMap((group) => group.tabs.map((tab) => tab.label));
  const setEncoding = (encoding?: string) =>
    vscode.workspace.getConfiguration('files').update('encoding', encoding, true);

  before(() => mkdirSync(folder));
  afterEach(async () => {
    for (let open = tabs().length; open > 0; open--) {
      await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
    }
  });
  after(() => rmSync(folder, { recursive: true, force: true }));

  describe('text', () => {
    for (const [encoding, hex] of Object.entries({
      utf8: '68c3a90a',
      utf8bom: 'efbbbf68c3a90a',
      utf16le: 'fffe6800e9000a00',
      utf16be: 'feff006800e9000a',
    })) {
      it(`reads ${encoding} without its BOM and encodes it back to the same bytes`, async () => {
        const file = await reader.read(await put(`${encoding}.txt`, Buffer.from(hex, 'hex')));
        assert.deepEqual([file?.text, file?.encoding], ['hé\n', encoding]);
        assert.equal(Buffer.from(encode('hé\n', encoding)).toString('hex'), hex);
      });
    }

    it('names the settings for a GBK file, and reads and searches it once one is set', async () => {
      const { shown: path } = await put('gbk.txt', Buffer.from('2320d6d0cec40a', 'hex'));
      assert.match(
        await run(readFileTool, { path }),
        /files\.encoding or files\.autoGuessEncoding/,
      );
      await setEncoding('gbk');
      try {
        assert.equal(await run(readFileTool, { path }), '1|# 中文');
        assert.equal(await run(searchTool, { pattern: '中文', path }), `${path}:1:# 中文`);
      } finally {
        await setEncoding(undefined);
      }
    });

    it('searches a file in the encoding that the editor guesses, or has for its language', async () => {
      const comment = '# 这是一个用中文写的注释，它说明了购物车的总价是怎样计算出来的。';
      await put('guessed.py', iconv.encode(`a\r${comment}\r`, 'gbk'));
      await put('dos.bat', iconv.encode('rem Größe', 'cp850'));
      const files = vscode.workspace.getConfiguration('files');
      const batch = vscode.workspace.getConfiguration('files', { languageId: 'bat' });
      const find = (pattern: string) => run(searchTool, { pattern, path: 'reading' });
      try {
        await files.update('autoGuessEncoding', true, true);
        assert.equal(await run(readFileTool, { path: 'reading/guessed.py' }), `1|a\n2|${comment}`);
        assert.equal(await find('购物车'), `reading/guessed.py:2:${comment}`);
        await files.update('autoGuessEncoding', undefined, true);
        await batch.update('encoding', 'cp850', true, true);
        assert.equal(await run(readFileTool, { path: 'reading/dos.bat' }), '1|rem Größe');
        assert.equal(await find('Größe'), 'reading/dos.bat:1:rem Größe');
      } finally {
        await files.update('autoGuessEncoding', undefined, true);
        await batch.update('encoding', undefined, true, true);
      }
    });

    it('refuses a binary file whatever it is called', async () => {
      const place = await put('image.txt', Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex'));
      await assert.rejects(reader.read(place), /binary file/);
    });

    it('sees unsaved text that was typed through a link', async () => {
      const place = await put('target.txt', 'saved\n');
      symlinkSync(place.real, join(folder, 'link.txt'));
      await type(join(folder, 'link.txt'), 'typed\n');
      assert.deepEqual(editor.unsavedFiles(), [realpathSync.native(place.path)]);
      assert.match(
        await run(readFileTool, { path: place.shown }),
        /^1\|typed\n2\|saved\n\[With unsaved/,
      );
      assert.equal(await run(searchTool, { pattern: 'typed' }), `${place.shown}:1:typed`);
    });

    it('edits an unsaved document around the cursor, in its own line ends, and saves when asked', async () => {
      const { real, path } = await put('crlf.txt', 'a\r\nb\r\nc');
      const shown = await type(path, 'typed\n');
      shown.selection = new vscode.Selection(2, 1, 2, 1);
      const before = 'typed\r\na\r\nb\r\nc';
      assert.equal(await editor.editUnsaved(real, 'outdated', 'x'), false);
      assert.equal(await editor.editUnsaved(real, before, 'typed\nA\nA\nb\nC'), true);
      assert.equal(editor.unsavedText(real), 'typed\r\nA\r\nA\r\nb\r\nC');
      assert.equal(shown.document.lineAt(shown.selection.active).text, 'b');
      assert.equal(readFileSync(real, 'utf8'), 'a\r\nb\r\nc');
      assert.equal(await editor.save(real), true);
      assert.equal(readFileSync(real, 'utf8'), 'typed\r\nA\r\nA\r\nb\r\nC');
    });

    it('reads the unsaved cells of a notebook and refuses to edit them', async () => {
      const cells = [{ cell_type: 'markdown', metadata: {}, source: ['saved'] }];
      const place = await put(
        'n.ipynb',
        JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 2 }),
      );
      const notebook = await vscode.workspace.openNotebookDocument(vscode.Uri.file(place.path));
      await vscode.window.showNotebookDocument(notebook);
      const edit = new vscode.WorkspaceEdit();
      edit.insert(notebook.cellAt(0).document.uri, new vscode.Position(0, 0), 'un');
      await vscode.workspace.applyEdit(edit);
      while (!notebook.isDirty) await new Promise((resolve) => setTimeout(resolve, 20));
      assert.match(await run(readFileTool, { path: place.shown }), /2\|unsaved\n\[With unsaved/);
      await assert.rejects(editor.editUnsaved(place.real, '', ''), /must be saved first/);
    });
  });

  describe('language servers', () => {
    const analyze = (input: object) => run(analyzeCodeTool, input);
    const SHAPE = 'export class Shape {\n  area(side: number) {\n    return side * side;\n  }\n}\n';
    // One answer has a bounded wait, which a loaded machine can miss.
    const checked = async (path: string): Promise<string> => {
      const text = await analyze({ action: 'problems', path });
      return text.startsWith('Not checked') ? checked(path) : text;
    };

    before(async () => {
      await put(
        'tsconfig.json',
        '{ "compilerOptions": { "strict": true, "lib": ["es5"], "types": [] } }',
      );
      await put('shape.ts', SHAPE);
      await put('use.ts', "import { Shape } from './shape';\n// area\nnew Shape().area(2);\n");
      await checked('reading/shape.ts');
    });

    it('finds references across files by name alone, and opens no tab', async () => {
      assert.equal(
        await analyze({ action: 'references', symbol: 'Shape.area' }),
        'reading/shape.ts:2:  area(side: number) {\nreading/use.ts:3:new Shape().area(2);',
      );
      assert.deepEqual(tabs(), []);
    });

    it('takes a CommonJS function, its export and its import for one, and misses no use', async () => {
      await put('sum.js', 'function total() {}\nmodule.exports = { total };\n');
      await put('tax.js', 'exports.flatRate = () => 2;\n');
      await put(
        'main.js',
        "const { total } = require('./sum');\ntotal(require('./tax').flatRate());\n",
      );
      assert.equal(
        await analyze({ action: 'definition', symbol: 'total' }),
        'reading/sum.js:1:function total() {}',
      );
      for (const symbol of ['total', 'flatRate'])
        assert.match(await analyze({ action: 'references', symbol }), /^reading\/main\.js:2:/m);
    });

    it('aims at the name of an assigned function, and not at its parameter', async () => {
      await put('utils.js', 'const utils = {};\nutils.double = n => n * 2;\nutils.double(2);\n');
      assert.match(await analyze({ action: 'references', symbol: 'double' }), /utils\.js:3:/);
    });

    it('takes overloads, and a getter with its setter, for one thing', async () => {
      const overloads = ['number', 'string'].map(
        (type) => `export function show(a: ${type}): void;\n`,
      );
      const accessors = 'export class Box {\n  get depth() { return 1; }\n  set depth(_) {}\n}\n';
      await put('show.ts', `${overloads.join('')}export function show() {}\n${accessors}`);
      const { shown: path } = await put(
        'both.ts',
        "import { show } from './show';\nshow(1), show('a');\n",
      );
      assert.match(
        await analyze({ action: 'references', symbol: 'show', path, line: 2 }),
        /show\.ts:3:/,
      );
      assert.match(await analyze({ action: 'references', symbol: 'depth' }), /:5:.*\n.*:6:/);
    });

    it('asks which is meant of a key and a variable, or of a function and a member', async () => {
      await put(
        'keys.ts',
        'export const settings = { retries: 3 };\nconst { retries } = settings;\n',
      );
      await put('store.js', 'function load() {}\nconst store = {};\nstore.load = () => load();\n');
      for (const symbol of ['retries', 'load'])
        await assert.rejects(
          analyze({ action: 'rename', symbol, new_name: 'z' }),
          /2 things/,
          symbol,
        );
    });

    it('leaves out a file that has been deleted', async () => {
      const place = await put('kept.ts', 'export const kept = 1;\n');
      const gone = await put('gone.ts', "import { kept } from './kept';\nexport default kept;\n");
      await checked(gone.shown);
      rmSync(gone.real);
      const files = await reader.language.rename(place, { line: 1, column: 14 }, 'held');
      assert.deepEqual(
        files?.map(({ path }) => path),
        [place.path],
      );
      assert.doesNotMatch(await analyze({ action: 'references', symbol: 'kept' }), /gone/);
    });

    it('outlines a file', async () => {
      const outline = await analyze({ action: 'outline', path: 'reading/shape.ts' });
      assert.equal(outline, 'class Shape 1-5\n  area(side: number) 2-4');
    });

    it('finds a definition from a use, passing over a comment', async () => {
      const found = await analyze({ action: 'definition', symbol: 'area', path: 'reading/use.ts' });
      assert.equal(found, 'reading/shape.ts:2:  area(side: number) {');
    });

    it('reports on a file as it is just after a write', async () => {
      const { shown } = await put('fresh.ts', 'export const n: number = 1;\n');
      assert.equal(await checked(shown), `No problems in ${shown}.`);
      await put('fresh.ts', "export const n: number = 'one';\n");
      assert.match(await checked(shown), /fresh\.ts:1:14 error: Type 'string' is not assignable/);
    });

    it('works out a rename from files as they are on disk, and changes nothing itself', async () => {
      await put('use.ts', "import { Shape } from './shape';\n\n\n\nnew Shape().area(2);\n");
      const place = await reader.resolve('reading/shape.ts');
      const files = await reader.language.rename(place, { line: 2, column: 3 }, 'size');
      assert.deepEqual(files?.map(({ edits }) => edits[0].start.line).sort(), [2, 5]);
      assert.equal(readFileSync(place.real, 'utf8'), SHAPE);
    });

    it('checks JSON in a background tab, which it closes, and leaves the active editor alone', async () => {
      const { path } = await put('mine.txt', '');
      await type(path, 'typing');
      const moves: unknown[] = [];
      const watch = vscode.window.onDidChangeActiveTextEditor((now) => moves.push(now));
      const { shown } = await put('data.json', '{ "a": 1 "b": 2 }');
      assert.match(await checked(shown), /data\.json:1:10 error: Expected comma/);
      await put('data.json', '{ "a": 1, "b": 2 }');
      assert.equal(await checked(shown), `No problems in ${shown}.`);
      watch.dispose();
      assert.deepEqual([tabs(), moves], [['mine.txt'], []]);
    });

    it('says that a file with no server was not checked', async () => {
      const { shown } = await put('broken.lua', 'function (');
      assert.match(await analyze({ action: 'problems', path: shown }), /^Not checked/);
    });
  });
});
