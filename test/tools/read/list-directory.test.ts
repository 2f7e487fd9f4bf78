import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync } from 'node:fs';
import { listDirectoryTool } from '../../../src/tools/read/list-directory';
import { workspacesFor } from '../../support/read-tools';

describe('list_directory', () => {
  const open = workspacesFor(listDirectoryTool);

  it('lists to a depth, and marks what is ignored or secret without entering it', async () => {
    const { run } = open({
      '.git/HEAD': '',
      '.gitignore': 'dist',
      '.env': '',
      'dist/a': '',
      'src/资料/한글.md': '',
    });
    assert.equal(
      await run({ path: '.', depth: 2 }),
      '.env (secret, withheld)\n.gitignore\ndist/ (ignored)\nsrc/\nsrc/资料/',
    );
    assert.equal(await run({ path: 'dist' }), 'dist/a');
  });

  it('takes a call without a path for the workspace', async () => {
    assert.equal(await open({ 'src/a': '' }).run({ depth: 1 }), 'src/');
  });

  it('follows links that stay inside, and says why it leaves the others', async () => {
    const { run, path } = open(
      { 'app/lib/a': '', 'app/src/b': '', 'other/c': '' },
      { roots: ['app'] },
    );
    const links = { gone: 'nothing', in: '../lib', out: '../../other', self: '.' };
    for (const [name, target] of Object.entries(links))
      symlinkSync(target, path(`app/src/${name}`));
    assert.deepEqual((await run({ path: 'src', depth: 9 })).split('\n'), [
      'src/b',
      'src/gone (broken link)',
      'src/in/ (link)',
      'src/in/a',
      'src/out (link: it leads through a link to outside the workspace, so it is not followed.)',
      'src/self/ (link to a folder above)',
    ]);
  });

  it('lists every root', async () => {
    const { run } = open({ 'api/index.ts': '', 'web/index.ts': '' }, { roots: ['api', 'web'] });
    assert.equal(await run({ path: '.' }), 'api/index.ts\nweb/index.ts');
  });

  it('pages a long listing without losing an entry', async () => {
    const names = Array.from({ length: 30 }, (_, index) => `file-${index + 10}`);
    const { run } = open(Object.fromEntries(names.map((name) => [name, ''])), {
      maxResultChars: 450,
    });
    const first = (await run({ path: '.' })).split('\n');
    const offset = /offset=(\d+)/.exec(first.pop()!)![1];
    assert.deepEqual([...first, ...(await run({ path: '.', offset })).split('\n')], names);
  });

  it('says so when the path is empty, a file or missing', async () => {
    const { run, path } = open({ a: '' });
    mkdirSync(path('empty'));
    assert.equal(await run({ path: 'empty' }), 'empty is empty.');
    await assert.rejects(run({ path: 'a' }), /Use read_file/);
    await assert.rejects(run({ path: 'b' }), /does not exist/);
  });
});
