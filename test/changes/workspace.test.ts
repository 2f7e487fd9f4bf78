import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { applyPatch } from 'diff';
import fc from 'fast-check';
import { diffFile } from '../../src/changes/file-diff';
import { Denied } from '../../src/kernel/tool';
import { useProjects } from '../support/editing';
import { toolContext } from '../support/fake-editor';

const onPosix = process.platform === 'win32' ? it.skip : it;

describe('The workspace that tools see', () => {
  const project = useProjects();

  it('shows the exact diff and the whole texts before it writes', async () => {
    const p = project({ f: 'a\nb\n' });
    p.permission = 'ask';
    p.answer = () => ({ allow: p.text('f') === 'a\nb\n' });
    await p.edit('f', 'b', 'c');
    const files = [{ path: 'f', diff: '@@ -1,2 +1,2 @@\n a\n-b\n+c', added: 1, removed: 1 }];
    const previews = [{ path: 'f', before: 'a\nb\n', after: 'a\nc\n' }];
    assert.deepEqual(p.asked, [{ question: { kind: 'edit', files }, previews }]);
  });

  it('shows diffs that another library applies to the same result', () => {
    const text = fc.string({
      unit: fc.constantFrom('a\n', 'b\n', 'c\n', 'd', '\n'),
      maxLength: 30,
      size: 'max',
    });
    const applies = fc.property(text, text, text, text, (a, shared, b, end) => {
      const [before, after] = [a + shared + end, b + shared];
      fc.pre(before !== after);
      assert.equal(applyPatch(before, `${diffFile('f', before, after).diff}\n`), after);
    });
    fc.assert(applies, { seed: 1, numRuns: 500 });
  });

  it('passes on the reason for a denial, and stops asking after "always"', async () => {
    const p = project({ f: 'a' });
    p.permission = 'ask';
    p.answer = () => ({ allow: false, reason: 'Use z.' });
    await assert.rejects(
      p.edit('f', 'a', 'b'),
      (e) => e instanceof Denied && /Use z\./.test(e.message),
    );
    p.answer = () => ({ allow: true, always: true });
    await p.edit('f', 'a', 'z');
    await p.edit('f', 'z', 'zz');
    assert.deepEqual([p.asked.length, p.text('f')], [2, 'zz']);
  });

  it('denies writes when read-only, also if that begins while it asks', async () => {
    const p = project({ f: 'a' });
    p.permission = 'ask';
    p.answer = () => ((p.permission = 'read-only'), { allow: true });
    await assert.rejects(p.edit('f', 'a', 'b'), Denied);
    await assert.rejects(p.edit('f', 'a', 'b'), Denied);
    assert.deepEqual([p.asked.length, p.text('f')], [1, 'a']);
  });

  it('refuses everything once the call is aborted', async () => {
    const p = project();
    const controller = new AbortController();
    const workspace = p.context.workspace(toolContext({ signal: controller.signal }));
    const place = await workspace.resolve('f');
    p.permission = 'ask';
    p.answer = () => (controller.abort(), { allow: true });
    await assert.rejects(workspace.write([{ place, before: undefined, after: 'x' }]), /abort/);
    await assert.rejects(async () => workspace.read(place), /abort/);
    await assert.rejects(async () => workspace.language.problems(place), /abort/);
    assert.equal(fs.existsSync(p.path('f')), false);
  });

  it('always asks about configuration, however it is spelled, but not about scripts', async () => {
    const p = project();
    p.answer = () => ({ allow: false });
    const paths = [
      '.git/hooks/pre-commit',
      'sub/.GIT/config',
      '.husky/x',
      '.VSCode/tasks.json',
      '.devcontainer/x',
      'a.Code-Workspace',
      '.loupe/agents/a.md',
      'sub/agents.MD',
      'AGENTS.md.',
      '.agents/skills/a/run.sh',
      '.claude/skills/a/run.sh',
      'x/skill.md',
      '.mcp.json',
      '.cursor/mcp.json',
    ];
    for (const path of paths) await assert.rejects(p.write(path, 'x'), Denied, path);
    for (const path of ['build.sh', '.gitignore', 'src/vscode/mcp.ts']) await p.write(path, 'x');
    assert.equal(p.asked.length, paths.length);
  });

  it('always asks about a new remote schema, but not an old or a local one, or one in code', async () => {
    const url = 'https://schemas.example/a.json';
    const p = project({ 'old.json': `{ "$schema": "${url}", "a": 1 }` });
    p.answer = () => ({ allow: false });
    const remote = [
      `{ "$schema": "${url}" }`,
      `{ oops "$schema" /* why */ :\r\n"${url}"`,
      '{ "\\u0024schema": "HTTP\\u003a\\/\\/schemas.example" }',
      '{ "$schema": "//schemas.example/a.json" }',
      `{ "items": { "$ref": "${url}" } }`,
      `# yaml-language-server: $schema=${url}\na: 1`,
      `#:schema ${url}\na = 1`,
      `<a xsi:schemaLocation="urn:a\n  ${url}"/>`,
    ];
    for (const text of remote) await assert.rejects(p.write('new', text), Denied, text);
    await assert.rejects(p.edit('old.json', 'a.json', 'a.json?secret'), Denied);
    assert.match(JSON.stringify(p.asked.at(-1)), /old\.json names a new remote schema/);

    await p.edit('old.json', '1', '2');
    await p.write('local.json', `{ "$schema": "./a.json", "$ref": "#/a", "homepage": "${url}" }`);
    await p.write('a.ts', `const config = { $schema: '${url}' };`);
    assert.equal(p.asked.length, remote.length + 1);
  });

  onPosix('asks about configuration on either end of a link', async () => {
    const p = project({ '.vscode/tasks.json': 'a', 'docs/rules.md': 'a' });
    fs.symlinkSync('.vscode', p.path('plain'));
    fs.symlinkSync('docs/rules.md', p.path('AGENTS.md'));
    p.answer = () => ({ allow: false });
    await assert.rejects(p.edit('plain/tasks.json', 'a', 'b'), Denied);
    await assert.rejects(p.edit('docs/rules.md', 'a', 'b'), Denied);
  });

  it('does not write a file that was saved, typed in or created while the user decided', async () => {
    const p = project({ saved: 'a', typed: 'a' });
    p.permission = 'ask';
    p.answer = () => (p.put('saved', 'a, mine'), { allow: true });
    await assert.rejects(p.edit('saved', 'a', 'b'), /changed in the meantime/);
    p.answer = () => (p.editor.buffers.set(p.path('typed'), 'a, mine'), { allow: true });
    await assert.rejects(p.edit('typed', 'a', 'b'), /changed in the meantime/);
    p.answer = () => (p.put('new', 'mine'), { allow: true });
    await assert.rejects(p.write('new', 'b'), /changed in the meantime/);
    assert.deepEqual(['saved', 'typed', 'new'].map(p.text), ['a, mine', 'a', 'mine']);
    assert.equal(await p.status(), undefined);
  });

  onPosix('does not follow a folder that became a link while the user decided', async () => {
    const [p, elsewhere] = [project(), project()];
    p.permission = 'ask';
    p.answer = () => (fs.symlinkSync(elsewhere.path('.'), p.path('sub')), { allow: true });
    await assert.rejects(p.write('sub/f', 'x'), /outside the workspace/);
    assert.deepEqual(fs.readdirSync(elsewhere.path('.')), []);
  });

  onPosix('keeps modes and links, respects read-only and leaves no litter', async () => {
    const p = project({ script: 'a', target: 'a', first: 'a long text', locked: 'a' });
    fs.chmodSync(p.path('script'), 0o775);
    fs.chmodSync(p.path('locked'), 0o444);
    fs.symlinkSync('target', p.path('link'));
    fs.linkSync(p.path('first'), p.path('second'));
    await p.edit('script', 'a', 'b');
    await p.edit('link', 'a', 'b');
    await p.edit('first', 'a long text', 'b');
    await assert.rejects(p.edit('locked', 'a', 'b'), /read-only/);
    assert.equal(fs.statSync(p.path('script')).mode & 0o777, 0o775);
    assert.equal(fs.readlinkSync(p.path('link')), 'target');
    assert.deepEqual(['target', 'second', 'locked'].map(p.text), ['b', 'b', 'a']);
    assert.equal(fs.readdirSync(p.path('.')).length, 6);
  });

  it('refuses to grow a file past the limit', async () => {
    await assert.rejects(project().write('f', 'x'.repeat(2 ** 24 + 1)), /over 16 MB/);
  });

  it('takes back the first file when the second cannot be written', async () => {
    const p = project({ a: 'a', b: 'b' });
    p.editor.buffers.set(p.path('b'), 'typed');
    p.editor.editUnsaved = async () => false;
    const workspace = p.context.workspace(toolContext());
    const changes = ['a', 'b'].map(async (name) => {
      const place = await workspace.resolve(name);
      return {
        place,
        before: await workspace.read(place),
        after: 'x',
        rename: { from: 'a', to: 'x' },
      };
    });
    await assert.rejects(workspace.write(await Promise.all(changes)), /b changed/);
    assert.equal(p.text('a'), 'a');
  });
});
