import assert from 'node:assert/strict';
import { rmSync, symlinkSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { readSpelling } from '../../src/files/naming/spelling';
import { resolveAll } from '../../src/files/reader';
import { findPaths } from '../../src/files/file-list';
import { workspacesFor } from '../support/read-tools';

describe('a written path', () => {
  const open = workspacesFor();

  it('leads to the same file however it is spelled, also to a new one', async () => {
    const { reader, path } = open({ 'app/(my shop)/[id]/a.ts': '' });
    for (const file of ['a.ts', 'new.ts']) {
      const name = `app/(my shop)/[id]/${file}`;
      const { href, pathname } = pathToFileURL(path(name));
      for (const spelling of [
        ...[`./${name}`, ` ${name}\n`, `"${name}"`, `\`${name}\``, path(name), encodeURI(name)],
        ...[href, `vscode-remote://ssh-remote+box${pathname}`, `vscode://file${pathname}`],
        ...[`\${workspaceFolder}/${name}`, `\${workspaceFolder:project}/${name}`, `$PWD/${name}`],
        name.replaceAll('/', '\\'),
        name.replace(/[ ()[\]]/g, '\\$&'),
      ]) {
        assert.equal((await reader.resolve(spelling)).shown, name, spelling);
      }
    }
  });

  it("knows the home folder, and other systems' drives", () => {
    const read = (path: string, isWindows = false) =>
      readSpelling(path, { roots: [], home: '/home/$&', isWindows });
    for (const home of ['~', '$HOME', '${HOME}', '${userHome}', '%USERPROFILE%']) {
      assert.equal(read(`${home}/x`), '/home/$&/x');
      assert.equal(read(`${home}\\x`), '/home/$&/x');
    }
    for (const path of ['/mnt/c/p', '/c/p', '/c:/p', 'file:///c%3A/p', '\\\\?\\c:\\p', 'c:\\p']) {
      assert.equal(read(path, true), 'c:/p', path);
    }
    assert.equal(read('C:\\p\\a.ts'), '/mnt/c/p/a.ts');
    assert.equal(read('\\\\wsl.localhost\\Ubuntu\\home\\a'), '/home/a');
  });

  it('is refused, with the cause, where it would make a junk name', async () => {
    const { reader } = open({ 'src/a.ts': '' });
    for (const [path, cause] of Object.entries({
      '~/x.txt': /~\/x.txt is outside the workspace/,
      '~/../src/a.ts': /outside the workspace/,
      '%USERPROFILE%\\x.txt': /outside the workspace/,
      'Z:\\work\\src\\a.ts': /outside the workspace.*"src\/a.ts"/,
      '~bob/x.txt': /home folder/,
      '$TMPDIR/x': /variable/,
      '%TEMP%\\x': /variable/,
      '${out}/x': /variable/,
      'https://example.com/a.md': /is a URL. Use fetch_url/,
      's3://bucket/a': /not a file in the workspace/,
      'src/a.ts:12': /line number/,
      'src/a.ts#L3-L9': /line number/,
      'src/*.ts': /wildcard/,
      '<project>/a.ts': /placeholder/,
      'src\new.ts': /U\+000A/,
      'b\u200b.ts': /U\+200B/,
      '@src/a.ts': /Leave out the @/,
      'SRC/b.ts': /Did you mean src\? Only letter case/,
    })) {
      await assert.rejects(reader.resolve(path), cause, path);
    }
  });

  it('may make the odd names that frameworks use', async () => {
    const { reader } = open({ 'modal/a': '' });
    const names = ['$id/route.tsx', '$.tsx', '@modal/b', '[[...slug]]/+page', '~$a.doc', '%5Fa/b'];
    for (const name of [...names, '(.)photo/a', '{{name}}/a', '👩‍💻.md']) {
      assert.equal((await reader.resolve(name)).shown, name);
    }
  });

  it('takes a real name letter for letter, however odd', async function () {
    if (process.platform === 'win32') this.skip();
    const piece = fc.constantFrom(...'a ~\\"\n*\u00a0', '$HOME', '%20', 'C:', '.ts:1', 'e\u0301');
    const { reader, put, path } = open();
    const property = fc.asyncProperty(fc.string({ unit: piece, minLength: 1 }), async (name) => {
      put(`${name}/${name}`, '');
      assert.equal((await reader.resolve(`${name}/${name}`)).path, path(`${name}/${name}`));
    });
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });

  it('takes the one name that looks like it, so that no twin is made', async () => {
    for (const [asked, real] of Object.entries({
      'my notes': 'my\u00a0notes',
      'at 9.41 AM': 'at 9.41\u202fAM',
      "Bob's - 1": 'Bob’s – 1',
      '资料(1)': '资料（1）',
      config: '\u0441onfig\u200b',
      'a\u00a0b': 'a b',
      한글: '한글'.normalize('NFD'),
    })) {
      const { reader, path } = open({ [`${real}/${real}`]: '' });
      assert.equal((await reader.resolve(`${asked}/${asked}`)).real, path(`${real}/${real}`));
      assert.equal((await reader.resolve(`${asked}/x/new`)).real, path(`${real}/x/new`));
    }
  });

  it('names the characters where several look like it', async () => {
    const { reader } = open({ 'a\u00a0b': '', 'a\u202fb': '' });
    await assert.rejects(reader.resolve('a b'), /U\+00A0 where you wrote U\+0020.*U\+202F where/);
    assert.equal((await reader.resolve('a b', { exact: true })).shown, 'a b');
  });

  it('reaches no secret and nothing outside by a look-alike', async () => {
    const { reader, path } = open({ 'app/.env': '', 'other/a': '' }, { roots: ['app'] });
    symlinkSync(path('other'), path('app/way\u00a0out'));
    await assert.rejects(reader.resolve('.\u0435nv'), /withheld/);
    await assert.rejects(reader.resolve('way out/a'), /link to outside/);
  });

  it('is refused once its workspace folder is gone, while the other folders work on', async () => {
    const { reader, path, call } = open({ 'api/a': '', 'web/b': '' }, { roots: ['api', 'web'] });
    const api = await reader.resolve('api');
    rmSync(api.real, { recursive: true });
    const gone = /workspace folder .*api no longer exists/;
    await assert.rejects(reader.resolve('api/new/b'), gone);
    await assert.rejects(reader.resolve(path('api/a'), { exact: true }), gone);
    await assert.rejects(reader.files(api, call().signal)[Symbol.asyncIterator]().next(), gone);
    assert.deepEqual(await resolveAll(reader), [await reader.resolve('web')]);
    rmSync(path('web'), { recursive: true });
    await assert.rejects(resolveAll(reader), gone);
  });
});

describe('the paths offered for a mention', () => {
  const open = workspacesFor();

  it('are the best of all files and folders, or the open files before any typing', async () => {
    const many = Array.from({ length: 1100 }, (_, n) => [`lib/cart-${n}.ts`, '']);
    const { reader, path } = open({
      ...Object.fromEntries(many),
      'src/cart/my\u00a0list.ts': '',
      'node_modules/cart/a.js': '',
    });
    const find = async (query: string) => {
      const found = await findPaths(reader, query, {
        limit: 1,
        open: new Set([path('lib/cart-7.ts')]),
      });
      return found.map(({ place, kind }) => `${kind} ${place.shown}`).join();
    };
    assert.equal(await find('cart-1099'), 'file lib/cart-1099.ts');
    assert.equal(await find('src\\cart\\'), 'folder src/cart');
    assert.equal(await find('my list'), 'file src/cart/my\u00a0list.ts');
    assert.equal(await find('scrtmy'), 'file src/cart/my\u00a0list.ts');
    assert.equal(await find('node_modules'), '');
    assert.equal(await find(''), 'file lib/cart-7.ts');
  });
});
