import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Review } from '../../src/app/review/review';
import { EditorReview } from '../../src/hosts/vscode/review/editor-review';
import { renameSymbol } from '../../src/tools/code/rename-symbol';
import { agentOver, hex, outcomes } from '../support/editing';
import { toolContext } from '../support/fake-editor';
import { openTestWindow } from '../support/editor-window';
import { listNews, listNotices } from '../support/transcript';

describe('Editing in the real editor', function () {
  this.timeout(180_000);
  const { commands, window, workspace, Uri } = vscode;
  const root = workspace.workspaceFolders![0]!.uri.fsPath;
  let [count, folder] = [0, ''];
  let agent: ReturnType<typeof agentOver>;

  const path = (name: string) => join(folder, name);
  const put = (name: string, content: string | Buffer) => fs.writeFileSync(path(name), content);
  const text = (name: string) => fs.readFileSync(path(name), 'utf8');
  const setting = (key: string, value: unknown) =>
    workspace.getConfiguration('files').update(key, value, vscode.ConfigurationTarget.Global);
  const tabs = () => window.tabGroups.all.flatMap((group) => group.tabs);

  async function until(condition: () => unknown) {
    for (let tries = 0; !(await condition()); tries++) {
      assert.ok(tries < 600, `Never came true: ${condition}`);
      await delay(100);
    }
  }

  beforeEach(() => {
    fs.mkdirSync((folder = join(root, `editing-${count++}`)));
    agent = agentOver(openTestWindow().files());
  });

  afterEach(async () => {
    await workspace.saveAll();
    await commands.executeCommand('workbench.action.closeAllEditors');
    agent.remove();
    fs.rmSync(folder, { recursive: true });
  });

  it('keeps BOMs, UTF-16 and mixed line ends, through undo too, and opens no tab', async () => {
    const forms = {
      'bom.txt': (n: number) => hex('EF BB BF', `é\r\nx=${n}\n`),
      'le.txt': (n: number) => Buffer.from(`\uFEFF中\r\nx=${n}`, 'utf16le'),
      'be.txt': (n: number) => Buffer.from(`\uFEFF中\nx=${n}`, 'utf16le').swap16(),
      'mixed.txt': (n: number) => Buffer.from(`a\r\nx=${n}\r\nc\n`),
    };
    for (const [name, form] of Object.entries(forms)) {
      put(name, form(1));
      await agent.edit(path(name), 'x=1', 'x=2');
      assert.deepEqual(fs.readFileSync(path(name)), form(2), name);
    }
    assert.deepEqual(tabs(), []);
    await agent.undo();
    for (const [name, form] of Object.entries(forms))
      assert.deepEqual(fs.readFileSync(path(name)), form(1));
  });

  const legacy = {
    windows1252: '63 61 66 E9 0A',
    gbk: '23 20 D6 D0 CE C4 0A',
    shiftjis: '23 20 95 5C 0A',
  };
  for (const [encoding, digits] of Object.entries(legacy)) {
    it(`refuses ${encoding} until the setting names it, then edits the same file`, async () => {
      put('f.txt', hex(digits, 'x=1\n'));
      await assert.rejects(agent.edit(path('f.txt'), '1', '2'), /files\.encoding/);
      await setting('encoding', encoding);
      try {
        await assert.rejects(agent.edit(path('f.txt'), '1', '😀'), /cannot hold/);
        await agent.edit(path('f.txt'), '1', '2');
        assert.deepEqual(fs.readFileSync(path('f.txt')), hex(digits, 'x=2\n'));
      } finally {
        await setting('encoding', undefined);
      }
    });
  }

  it('keeps a guessed encoding', async () => {
    const chinese = 'D5E2CAC7D2BBB8F6D6D0CEC4B5C4B2E2CAD4CEC4BCFE0A'.repeat(8);
    await setting('autoGuessEncoding', true);
    try {
      put('f.txt', hex(chinese, 'x=1\n'));
      await agent.edit(path('f.txt'), 'x=1', 'x=中');
      assert.deepEqual(fs.readFileSync(path('f.txt')), hex(`${chinese}783DD6D00A`));
    } finally {
      await setting('autoGuessEncoding', undefined);
    }
  });

  it('edits and undoes around unsaved typing, and never saves it', async () => {
    put('f.txt', 'a\r\nb\r\n');
    const editor = await window.showTextDocument(Uri.file(path('f.txt')));
    await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), 'typed\n'));
    await agent.edit(path('f.txt'), 'b', 'B\nC');
    assert.equal(editor.document.getText(), 'typed\r\na\r\nB\r\nC\r\n');
    assert.deepEqual(outcomes(await agent.undo()), ['unsaved']);
    assert.equal(editor.document.getText(), 'typed\r\na\r\nb\r\n');
    assert.equal(text('f.txt'), 'a\r\nb\r\n');
  });

  it('keeps both the edit and a key pressed before the editor has loaded it', async () => {
    put('f.txt', 'a\nb\n');
    const { document } = await window.showTextDocument(Uri.file(path('f.txt')));
    const editing = agent.edit(path('f.txt'), 'b', 'longer');
    while (!text('f.txt').includes('longer')) await delay(1);
    await commands.executeCommand('type', { text: 'x' });
    await editing;
    await until(() => document.getText() === 'xa\nlonger\n');
    await until(
      () => text('f.txt') === 'a\nb\n' || fs.statSync(path('f.txt')).mtimeMs < Date.now() - 1000,
    );
    assert.equal(await document.save(), true);
    assert.equal(text('f.txt'), 'xa\nlonger\n');
    await agent.undo();
    assert.equal(text('f.txt'), 'xa\nb\n');
  });

  it('keeps both the edit and later typing in a file that the editor does not watch', async () => {
    put('f.txt', 'a\nb\n');
    await setting('watcherExclude', { '**': true });
    try {
      const { document } = await window.showTextDocument(Uri.file(path('f.txt')));
      await delay(500);
      await agent.edit(path('f.txt'), 'b', 'longer');
      await delay(1500);
      await commands.executeCommand('type', { text: 'x' });
      await until(() => document.getText() === 'xa\nlonger\n');
      await delay(500);
      assert.equal(await document.save(), true);
      assert.equal(text('f.txt'), 'xa\nlonger\n');
    } finally {
      await setting('watcherExclude', undefined);
    }
  });

  it('follows files.eol and files.readonlyInclude', async () => {
    put('locked.txt', 'a');
    await Promise.all([
      setting('eol', '\r\n'),
      setting('readonlyInclude', { '**/locked.*': true }),
    ]);
    try {
      await agent.write(path('new.txt'), 'a\n');
      assert.equal(text('new.txt'), 'a\r\n');
      await assert.rejects(agent.edit(path('locked.txt'), 'a', 'b'), /readonlyInclude/);
    } finally {
      await Promise.all([setting('eol', undefined), setting('readonlyInclude', undefined)]);
    }
  });

  it('reports the TypeScript error that it caused, and leaves the active editor', async () => {
    put('mine.txt', '');
    put('a.ts', "export const old: number = 'a';\nexport const flag: boolean = true;\n");
    const { document } = await window.showTextDocument(Uri.file(path('mine.txt')));
    const { reader } = agent.files;
    await until(
      async () => (await reader.language.problems(await reader.resolve(path('a.ts'))))?.length,
    );
    const result = await agent.edit(path('a.ts'), 'true', '1');
    assert.match(result.text, /New errors \(1\):\n.*a\.ts:2:14 .*'boolean'/);
    assert.equal(window.activeTextEditor?.document, document);
  });

  it("records a server's edits after a move, and none of the typing in the same file", async () => {
    put('lib.txt', '');
    put('use.txt', 'notes\n-\nsee lib.txt\n');
    const { document } = await window.showTextDocument(Uri.file(path('use.txt')));
    const type = (text: string) => commands.executeCommand('type', { text });
    const server = workspace.onDidRenameFiles(async () => {
      await type('x');
      const edit = new vscode.WorkspaceEdit();
      edit.replace(document.uri, new vscode.Range(2, 4, 2, 7), 'moved');
      await workspace.applyEdit(edit);
      await type('y');
    });
    const watch = agent.files.editor.watchFollowUps();
    try {
      await agent.files.editor.move(path('lib.txt'), path('moved.txt'));
      await until(() => document.getText() === 'xynotes\n-\nsee moved.txt\n');
      assert.deepEqual(await watch.finish(), [
        { real: fs.realpathSync(path('use.txt')), before: 'xynotes\n-\nsee lib.txt\n' },
      ]);
    } finally {
      server.dispose();
      watch.dispose();
    }
  });

  it('moves TypeScript with its tab and its imports, and the editor adds nothing', async () => {
    const scripts = workspace.getConfiguration('typescript');
    const setUpdates = (value?: string) =>
      scripts.update('updateImportsOnFileMove.enabled', value, vscode.ConfigurationTarget.Global);
    put('tsconfig.json', '{}');
    put('one.ts', 'export const one = 1;\n');
    put('math.ts', "import { one } from './one';\nexport const two = one + 1;\n");
    for (const name of ['use.ts', 'open.ts', 'typed.ts'])
      put(name, "import { two } from './math';\r\ntwo;\r\n");
    const show = (name: string) =>
      window.showTextDocument(Uri.file(path(name)), { preview: false });
    await show('math.ts');
    await show('open.ts');
    const typed = await show('typed.ts');
    await typed.edit((edit) => edit.insert(new vscode.Position(0, 0), '// mine\n'));
    const { reader } = agent.files;
    await until(async () => reader.language.problems(await reader.resolve(path('use.ts'))));
    // Whatever the editor would ask about, it now does unasked.
    await setUpdates('always');
    try {
      const results = await agent.step(
        ['move_file', { from: path('math.ts'), to: path('lib/math.ts') }],
        ['move_file', { from: path('lib'), to: path('core') }],
      );
      assert.match(results[1]!.text, /Updated imports:[^]*No new errors/);
      await delay(3000);
    } finally {
      await setUpdates();
    }
    const updated = "import { two } from './core/math';\r\ntwo;\r\n";
    assert.deepEqual(['use.ts', 'open.ts'].map(text), [updated, updated]);
    assert.equal(typed.document.getText(), `// mine\r\n${updated}`);
    assert.match(text('core/math.ts'), /'\.\.\/one'/);
    assert.deepEqual(
      tabs().map(({ input, isDirty }) => [(input as vscode.TabInputText).uri.fsPath, isDirty]),
      [
        [path('core/math.ts'), false],
        [path('open.ts'), false],
        [path('typed.ts'), true],
      ],
    );
    await assert.rejects(agent.move(path('typed.ts'), path('other.ts')), /has unsaved changes/);
    await agent.undo();
    assert.match(text('math.ts'), /'\.\/one'/);
    assert.match(typed.document.getText(), /mine[^]*'\.\/math'/);
  });

  it('renames across files as one change that can be undone', async () => {
    put('tsconfig.json', '{}');
    put('a.ts', '\uFEFFexport function old() {}\r\n');
    put('b.ts', "import { old } from './a';\r\n/* 😀 */ old();\n");
    const place = await agent.files.reader.resolve(path('a.ts'));
    await until(() => agent.files.reader.language.problems(place));
    await renameSymbol(agent.context, toolContext(), place, { line: 1, column: 17 }, 'fresh');
    assert.equal(text('a.ts'), '\uFEFFexport function fresh() {}\r\n');
    assert.equal(text('b.ts'), "import { fresh } from './a';\r\n/* 😀 */ fresh();\n");
    assert.deepEqual(outcomes(await agent.undo()), ['restored', 'restored']);
  });

  it('renames the definition from a use, but only the alias from an alias', async () => {
    put('tsconfig.json', '{}');
    put('tax.ts', 'export const rate = 1;\n');
    put('use.ts', "import { rate } from './tax';\nrate;\n");
    put('alias.ts', "import { rate as part } from './tax';\npart;\n");
    const renameUse = async (name: string, newName: string) => {
      const place = await agent.files.reader.resolve(path(name));
      await until(() => agent.files.reader.language.problems(place));
      await renameSymbol(agent.context, toolContext(), place, { line: 2, column: 1 }, newName);
    };
    await renameUse('alias.ts', 'share');
    await renameUse('use.ts', 'levy');
    assert.deepEqual(['tax.ts', 'use.ts', 'alias.ts'].map(text), [
      'export const levy = 1;\n',
      "import { levy } from './tax';\nlevy;\n",
      "import { levy as share } from './tax';\nshare;\n",
    ]);
  });

  it('renames the definition from a shorthand property, and says where the name was kept', async () => {
    put('tsconfig.json', '{}');
    put('tax.ts', 'export const rate = 1;\n');
    put('index.ts', "export { rate } from './tax';\n");
    put('use.ts', "import { rate } from './tax';\nexport const all = { rate };\n");
    const place = await agent.files.reader.resolve(path('use.ts'));
    await until(() => agent.files.reader.language.problems(place));
    const result = await renameSymbol(
      agent.context,
      toolContext(),
      place,
      { line: 2, column: 22 },
      'levy',
    );
    assert.deepEqual(['tax.ts', 'index.ts', 'use.ts'].map(text), [
      'export const levy = 1;\n',
      "export { levy as rate } from './tax';\n",
      "import { levy } from './tax';\nexport const all = { rate: levy };\n",
    ]);
    assert.match(result.text, /kept rate as an alias.* in .*index\.ts/);
  });

  describe('Review', () => {
    let project, conversation, review: Review, inEditor: EditorReview;
    const summary = () => review.summarize(conversation);

    beforeEach(async () => {
      project = openTestWindow();
      review = project.review;
      agent.journals = project.journals;
      conversation = project.start({ id: 'chat' });
      conversation.log.append({ type: 'run', id: 'run-1' });
      inEditor = new EditorReview(
        review,
        { getShown: () => conversation, reveal() {}, switchTo() {} },
        'loupeTest',
      );
      put('f.txt', 'x\na\nb\nx\nc\nx\n');
      await agent.edit(path('f.txt'), 'x', 'y', true);
      await review.refresh();
    });

    afterEach(() => {
      inEditor.dispose();
      return project.dispose();
    });

    it('keeps and rejects hunks by CodeLens and by cursor, and tells the model', async () => {
      const uri = Uri.file(path('f.txt'));
      const editor = await window.showTextDocument(uri);
      await until(() => editor.document.getText().startsWith('y'));
      const lenses = () =>
        commands.executeCommand<vscode.CodeLens[]>('vscode.executeCodeLensProvider', uri);
      assert.deepEqual(
        (await lenses()).map(({ range }) => range.start.line),
        [0, 0, 3, 3, 5, 5],
      );
      const keep = (await lenses())[0]!.command!;
      await commands.executeCommand(keep.command, ...keep.arguments!);
      await commands.executeCommand('loupeTest.nextHunk');
      await until(() => editor.selection.active.line === 3);
      await commands.executeCommand('loupeTest.rejectHunk');
      assert.equal(text('f.txt'), 'y\na\nb\nx\nc\ny\n');
      assert.match(listNews(conversation).join(), /rejected[^]*-y\n\+x/);
      assert.deepEqual(
        summary().changes.map(({ added, removed }) => [added, removed]),
        [[1, 1]],
      );

      await until(() => editor.document.getText() === text('f.txt'));
      await editor.edit((edit) => edit.insert(new vscode.Position(2, 0), 'typed\n'));
      await until(async () => (await lenses())[0]?.range.start.line === 6);
      await commands.executeCommand('loupeTest.keepFile');
      assert.deepEqual([summary().changes, await lenses()], [[], []]);
    });

    it('shows the changes again when they come back to the file', async () => {
      const editor = await window.showTextDocument(Uri.file(path('f.txt')));
      await until(() => editor.document.getText().startsWith('y'));
      const all = new vscode.Range(0, 0, 6, 0);
      await editor.edit((edit) => edit.replace(all, 'x\na\nb\nx\nc\nx\n'));
      await until(() => summary().changes.length === 0);
      await editor.edit((edit) => edit.replace(all, 'y\na\nb\ny\nc\ny\nmine\n'));
      await until(() => summary().changes[0]?.added === 3);
      await review.reject({}, conversation);
      assert.match(listNotices(conversation)[0]!, /left unsaved/);
    });

    it('follows a file that is renamed in the editor', async () => {
      const rename = new vscode.WorkspaceEdit();
      rename.renameFile(Uri.file(path('f.txt')), Uri.file(path('g.txt')));
      await workspace.applyEdit(rename);
      await until(() => summary().changes[0]?.path.endsWith('g.txt'));
      await review.reverse('undo');
      assert.equal(text('g.txt'), 'x\na\nb\nx\nc\nx\n');
    });

    it('opens one diff, all of them, or a preview, only when asked', async () => {
      await agent.write(path('new.txt'), 'new\n');
      await review.refresh();
      assert.deepEqual(tabs(), []);
      await inEditor.open(summary().changes[0]!.path);
      await until(() => tabs()[0]?.input instanceof vscode.TabInputTextDiff);
      const { original } = tabs()[0]!.input as vscode.TabInputTextDiff;
      assert.equal((await workspace.openTextDocument(original)).getText(), 'x\na\nb\nx\nc\nx\n');
      await inEditor.open();
      await until(() => tabs().some(({ label }) => label.startsWith('Changes by Loupe')));
      await inEditor.diffs.showPreview({ path: 'p.txt', before: 'a', after: 'b' });
      await until(() => tabs().some(({ label }) => label === 'p.txt (proposed edit)'));
    });

    it('shows a conflict and overwrites nothing', async () => {
      put('f.txt', 'mine\na\nb\ny\nc\ny\n');
      await review.reverse('undo');
      const [{ path: shown, reason }] = summary().blocked!.obstacles;
      assert.match(reason, /conflicts/);
      await inEditor.handle({ type: 'review', action: 'compare', path: shown });
      assert.deepEqual([text('f.txt'), listNews(conversation)], ['mine\na\nb\ny\nc\ny\n', []]);
      await until(() => tabs().some(({ label }) => label.includes('conflict')));
    });
  });
});
