import assert from 'node:assert/strict';
import type { EditQuestion } from '../../../src/changes/change';
import { hex, useProjects } from '../../support/editing';

const calls = (...moves: string[]) =>
  moves.map((move) => {
    const [from, to] = move.split(' ');
    return ['move_file', { from, to }] as const;
  });

describe('move_file and imports', function () {
  this.timeout(30_000);
  const project = useProjects();

  const aliases = '{ "compilerOptions": { "baseUrl": "src", "paths": { "@/*": ["*"] } } }';
  const styles = [
    ['src/a.ts src/lib/b.ts', './a', './lib/b'],
    ['src/a.ts src/lib/b.ts', './a.js', './lib/b.js'],
    ['src/a.ts src/lib/b.ts', './a.ts', './lib/b.ts'],
    ['src/a.ts src/b.mts', './a.js', './b.mjs'],
    ['src/a.ts src/a.cts', './a', './a.cjs'],
    ['src/a.ts src/a/index.ts', './a', './a'],
    ['src/a.ts src/a/index.ts', './a.js', './a/index.js'],
    ['src/a.ts src/d.ts', './d', './d/index'],
    ['src/d src/e', './d', './e'],
    ['src/d src/e', './d/index', './e/index'],
    ['src/d/index.ts src/d/main.ts', './d', './d/main'],
    ['src/s.css src/d/s.css', './s.css?inline', './d/s.css?inline'],
    ['src/n.json src/d/n.json', './n', './d/n'],
    ['src/a.ts src/lib/b.ts', '@/a', '@/lib/b'],
    ['src/d src/lib/e', '@/d', '@/lib/e'],
    ['src/a.ts src/lib/b.ts', 'a', 'lib/b'],
    ['src/a.ts top/a.ts', '@/a', '../top/a'],
  ] as const;
  for (const [move, before, after] of styles) {
    it(`makes ${before} into ${after} for ${move}`, async () => {
      const p = project({
        'tsconfig.json': aliases,
        'src/a.ts': '',
        'src/s.css': '',
        'src/n.json': '',
        'src/d/index.ts': '',
        'src/use.ts': `import '${before}';`,
      });
      const [result] = await p.step(...calls(move));
      assert.equal(p.text('src/use.ts'), `import '${after}';`);
      assert.doesNotMatch(result!.text, /Check these/);
    });
  }

  it('leaves, and names, what may be a module of Node or would need escaping', async () => {
    const use = "import 'util'; import './a';";
    const p = project({
      'tsconfig.json': aliases,
      'src/util.ts': '',
      'src/a.ts': '',
      'src/use.ts': use,
    });
    assert.match((await p.move('src/util.ts', 'src/lib/b.ts')).text, /use\.ts: .*left.*: util/);
    assert.match((await p.move('src/a.ts', "src/it's/a.ts")).text, /use\.ts: .*left.*: \.\/a/);
    assert.equal(p.text('src/use.ts'), use);
  });

  it('rewrites each form of import, also of files that are not there yet', async () => {
    const write = (up: string) => `/// <reference path="${up}b.ts" />
/* 😀 */ import { b } from "${up}b";
import type { B } from '${up}b';
import c = require('${up}b');
export * from '${up}generated/api';
type T = import('${up}b').B;
const later = () => import(/* why */ \`${up}b\`), now = require('${up}b');
import 'react';
'a.b'.split('.');
`;
    const p = project({ 'a.ts': write('./'), 'b.ts': '' });
    const { text } = await p.move('a.ts', 'lib/a.ts');
    assert.equal(p.text('lib/a.ts'), write('../'));
    assert.doesNotMatch(text, /Check these/);
  });

  it('keeps encodings, line ends and unsaved text, and follows into components', async () => {
    const vue = (path: string) =>
      `<template><p>it's</p></template>\n<script setup lang="ts">\nimport a from '${path}';\n</script>\n`;
    const p = project({
      'a.ts': '',
      'bom.ts': hex('EF BB BF', "import './a';\r\n"),
      'typed.ts': '',
      'c.vue': vue('./a'),
    });
    p.editor.buffers.set(p.path('typed.ts'), "// mine\nimport './a';");
    await p.move('a.ts', 'b.ts');
    assert.deepEqual(p.bytes('bom.ts'), hex('EF BB BF', "import './b';\r\n"));
    assert.equal(p.editor.unsavedText(p.path('typed.ts')), "// mine\nimport './b';");
    assert.equal(p.text('c.vue'), vue('./b'));
    await assert.rejects(p.move('typed.ts', 'x.ts'), /typed.ts has unsaved changes/);
  });

  it('names all that it did not update, and nothing else', async () => {
    const p = project({
      'src/a.ts': '',
      'src/util.py': '',
      'main.py': 'import src.util',
      'fine.ts': "import './src/a';",
      'locked.ts': "import './src/a';",
      'mock.ts': "import './src/a';\nvi.mock('./src/a');",
      'page.astro': "---\nimport './src/a';\n---",
      'other.astro': "---\nimport './fine';\n---",
      'package.json': '{ "main": "src/a.ts", "dependencies": { "outside": "1" } }',
      'alias.ts': "import '$lib/a';",
      'package.ts': "import 'outside/a';",
      'huge.js': '\n'.repeat(2 ** 20 + 1),
    });
    p.editor.readOnlyFiles.add(p.path('locked.ts'));
    const { text } = await p.move('src', 'lib');
    assert.deepEqual(text.match(/^\S+(?=: )/gm), [
      'alias.ts',
      'huge.js',
      'locked.ts',
      'mock.ts',
      'package.json',
      'page.astro',
      'main.py',
    ]);
    assert.equal(p.text('mock.ts'), "import './lib/a';\nvi.mock('./src/a');");
  });

  it("does not go around a package's exports", async () => {
    const p = project({
      'lib/package.json': '{ "name": "lib", "exports": { "./a": "./dist/a.js" } }',
      'lib/src/a.ts': '',
      'app/package.json': '{}',
      'app/use.ts': "import 'lib/a';",
    });
    assert.match((await p.move('lib/src/a.ts', 'lib/src/b.ts')).text, /app\/use.ts: .* lib\/a/);
    assert.equal(p.text('app/use.ts'), "import 'lib/a';");
  });

  it('updates a moved file that is ignored', async () => {
    const p = project({ '.gitignore': 'local.ts', 'local.ts': "import './a';", 'a.ts': '' });
    await p.move('local.ts', 'd/local.ts');
    assert.equal(p.text('d/local.ts'), "import '../a';");
  });

  it('does not ask the model to fix what a language server has fixed', async () => {
    const p = project({ 'util.py': '', 'a.py': 'import util', 'b.py': 'import util' });
    const finish = async () => {
      p.put('a.py', 'import tools');
      return [{ real: p.path('a.py'), before: Buffer.from('import util') }];
    };
    p.editor.watchFollowUps = () => ({ finish, dispose() {} });
    const { text } = await p.move('util.py', 'tools.py');
    assert.match(text, /paths:\nb\.py: .*\nUpdated imports:\nEdited a\.py/);
  });

  it('follows a move between workspace folders', async () => {
    const p = project(
      { 'x/a.ts': "import './b';", 'x/b.ts': "import './a';", 'y/c.ts': "import '../x/a';" },
      { roots: ['x', 'y'] },
    );
    await p.move('x/a.ts', 'y/a.ts');
    assert.deepEqual(['y/a.ts', 'x/b.ts', 'y/c.ts'].map(p.text), [
      "import '../x/b';",
      "import '../y/a';",
      "import './a';",
    ]);
  });

  const pair = {
    'a.ts': "import './b'; // a\n",
    'b.ts': "import './a'; // b\n",
    'use.ts': "import './a';\nimport './b';\n",
  };
  const batches = [
    [['a.ts x/a.ts', 'b.ts y/b.ts'], 'x/a', 'y/b', '../y/b'],
    [['a.ts c.ts', 'c.ts x/d.ts'], 'x/d', 'b', '../b'],
    [['b.ts c.ts', 'a.ts b.ts'], 'b', 'c', './c'],
    [['a.ts t.ts', 'b.ts a.ts', 't.ts b.ts'], 'b', 'a', './a'],
    [['a.ts x/a.ts', 'x y', 'b.ts y/b.ts'], 'y/a', 'y/b', './b'],
  ] as const;
  for (const [moves, a, b, fromAToB] of batches) {
    it(`asks once for ${moves.join(', ')}, and takes it back`, async () => {
      const p = project(pair);
      const before = p.tree();
      p.permission = 'ask';
      await p.step(...calls(...moves));
      assert.equal(p.text('use.ts'), `import './${a}';\nimport './${b}';\n`);
      assert.equal(p.text(`${a}.ts`), `import '${fromAToB}'; // a\n`);
      assert.equal(p.asked.length, 1);
      const { files } = p.asked[0]!.question as EditQuestion;
      assert.equal(files.filter(({ movedFrom }) => movedFrom).length, moves.length);
      assert.ok(files.some(({ diff }) => diff.includes(`+import './${a}';`)));
      const after = p.tree();
      await p.undo();
      assert.deepEqual(p.tree(), before);
      await p.redo();
      assert.deepEqual(p.tree(), after);
      await p.reject();
      assert.deepEqual(p.tree(), before);
    });
  }

  it('leaves out a move that cannot be made', async () => {
    const p = project(pair);
    const results = await p.step(...calls('a.ts c.ts', 'b.ts c.ts', 'a.ts d.ts'));
    assert.match(results[1]!.text, /already exists/);
    assert.match(results[2]!.text, /does not exist/);
    assert.equal(p.text('use.ts'), "import './c';\nimport './b';\n");
  });

  it('changes nothing if a part is denied, or a move fails after the question', async () => {
    const p = project(pair);
    const before = p.tree();
    p.permission = 'ask';
    p.answer = () => ({ allow: true, except: ['use.ts'] });
    await p.step(...calls('a.ts c.ts', 'b.ts d.ts'));
    assert.deepEqual(p.tree(), before);
    p.answer = () => (p.editor.buffers.set(p.path('b.ts'), 'typed'), { allow: true });
    const results = await p.step(...calls('a.ts c.ts', 'b.ts d.ts'));
    for (const { text } of results) assert.match(text, /unsaved changes.*Nothing was moved/);
    assert.deepEqual([p.tree(), await p.pending()], [before, []]);
  });

  it('keeps what the user wrote while deciding, and names an import that they changed', async () => {
    const p = project(pair);
    p.permission = 'ask';
    p.answer = () => {
      p.put('use.ts', `${pair['use.ts']}\nmine;\n`);
      p.put('b.ts', "import { mine } from './a';\n");
      return { allow: true };
    };
    assert.match((await p.move('a.ts', 'c.ts')).text, /Check these.*\nb\.ts: /);
    assert.equal(p.text('use.ts'), "import './c';\nimport './b';\n\nmine;\n");
  });

  it('asks about configuration that a chain of moves makes', async () => {
    const p = project({ 'd/settings.json': '{}' });
    await p.step(...calls('d e', 'e .claude'));
    assert.match((p.asked[0]!.question as EditQuestion).warning!, /\.claude\/settings\.json/);
  });
});
