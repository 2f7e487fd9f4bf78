import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { createReader } from '../../src/files/reader';
import { noLanguageServers } from '../support/fake-editor';
import { workspacesFor } from '../support/read-tools';

describe('the reader', () => {
  const open = workspacesFor();

  it('refuses what is outside, also when only a name prefix or a link hides that', async () => {
    const { reader, path } = open({ 'app/a': '', 'app-old/b': '' }, { roots: ['app'] });
    symlinkSync(path('app-old'), path('app/out'));
    symlinkSync(path('app-old/new'), path('app/dangling'));
    for (const name of ['..', '../app-old/b', path('app-old/b'), 'out/b', 'out/x/y', 'dangling']) {
      await assert.rejects(reader.resolve(name), /outside the workspace/, name);
    }
    assert.equal((await reader.resolve('..a/new')).real, path('app/..a/new'));
  });

  it('answers an invented absolute path with the one inside that ends alike, unless secret', async () => {
    const { reader, path } = open(
      { 'app/src/a.ts': '', 'app/a.ts': '', 'app/.env': '' },
      { roots: ['app'] },
    );
    const resolving = (name: string) => reader.resolve(path(`home/user/${name}`));
    await assert.rejects(resolving('src/a.ts'), /outside the workspace.*{"path": "src\/a.ts"}/);
    await assert.rejects(resolving('b.ts'), /outside the workspace. Find the file with search/);
    await assert.rejects(resolving('.env'), /outside the workspace. Find the file with search/);
  });

  it('resolves a dangling link to its target, and refuses one that loops', async () => {
    const { reader, path } = open();
    symlinkSync('new.txt', path('dangling'));
    symlinkSync('loop', path('loop'));
    assert.equal((await reader.resolve('dangling')).real, path('new.txt'));
    await assert.rejects(reader.resolve('loop'), /leads back to itself/);
  });

  it('gives one place for both spellings of a root that was opened through a link', async () => {
    const { reader, path } = open({ 'real/a': '' }, { roots: ['link'] });
    symlinkSync(path('real'), path('link'));
    const place = { real: path('real/a'), path: path('link/a'), shown: 'a' };
    assert.deepEqual(await reader.resolve('a'), place);
    assert.deepEqual(await reader.resolve(path('real/a')), place);
  });

  it('knows every root, and refuses a path that could be in either', async () => {
    const files = { 'api/index.ts': '', 'web/index.ts': '', 'web/only.ts': '' };
    const { reader, path } = open(files, { roots: ['api', 'web'] });
    assert.equal((await reader.resolve('web/index.ts')).real, path('web/index.ts'));
    assert.equal((await reader.resolve('only.ts')).shown, 'web/only.ts');
    await assert.rejects(reader.resolve('index.ts'), /api\/index.ts or web\/index.ts/);
    await assert.rejects(reader.resolve('new.ts'), /ambiguous/);
  });

  it('tells apart two roots of one name', async () => {
    const { editor, path } = open({ 'a/src/x': '', 'b/src/x': '' });
    const roots = ['a/src', 'b/src'].map((name) => ({ name: 'src', path: path(name) }));
    const ripgrep = async () => undefined;
    const reader = createReader({
      roots,
      editor,
      language: noLanguageServers,
      secretFiles: [],
      ripgrep,
    });
    assert.equal((await reader.resolve('src-2/x')).real, path('b/src/x'));
  });

  it('withholds secrets by either name and in any case, but not their templates', async () => {
    const { reader, path } = open({ '.env': 'KEY=1', plain: '' });
    symlinkSync('.env', path('innocent'));
    symlinkSync('plain', path('.env.local'));
    for (const name of [
      '.env',
      'a/.ENV.prod',
      'innocent',
      '.env.local',
      'a\nb/x.PEM',
      '.ssh/any',
    ]) {
      await assert.rejects(reader.resolve(name), /loupe\.secretFiles/, name);
    }
    for (const name of ['.env.example', 'a/.env.local.sample', 'id_rsa.pub', 'src/env.ts']) {
      assert.equal((await reader.resolve(name)).shown, name);
    }
  });

  it("follows the user's own globs for folders and anchored paths", async () => {
    const { reader } = open({}, { secretFiles: ['vault/', 'config/*.json', '!config/app.json'] });
    for (const name of ['a/vault/b/c', 'config/db.json'])
      await assert.rejects(reader.resolve(name));
    for (const name of ['config/app.json', 'a/config/db.json']) await reader.resolve(name);
  });
});
