import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { Archive } from '../../src/changes/journal/archive';
import { getJournalFolder, Journals } from '../../src/changes/journals';
import { listPending } from '../../src/changes/review/pending';
import { listRuns } from '../../src/changes/review/run-status';
import { createReader } from '../../src/files/reader';
import { copyOldJournal, outcomes, useProjects } from '../support/editing';
import { noLanguageServers } from '../support/fake-editor';

describe('The journal', () => {
  const project = useProjects();
  type Project = ReturnType<typeof project>;
  const fileOf = (p: Project) => join(getJournalFolder(p.storage, p.path('.')), 'journal');
  const shown = async (p: Project) => (await p.pending()).map(({ place }) => place.shown).sort();

  it('drops the oldest runs for room, but never refuses an edit or forgets the review', async () => {
    const p = project({}, { quotaBytes: 4_000 });
    for (const name of 'abcd') {
      p.run = name;
      await p.write(name, randomBytes(900).toString('hex'));
      if (name !== 'a') await p.keep({ real: p.path(name) });
    }
    const states = await Promise.all([...'abcd'].map(async (run) => (await p.status(run))?.state));
    assert.deepEqual(
      [states, await shown(p)],
      [['expired', 'expired', 'applied', 'applied'], ['a']],
    );
    await p.reject();
    await p.undo('c');
    assert.deepEqual(Object.keys(p.tree()), ['b', 'd']);
  });

  it('keeps only the ends of many edits to one file, and the copy that commands need', async () => {
    const p = project(
      { f: `0\n${randomBytes(2_000).toString('hex')}`, other: 'only copy' },
      { quotaBytes: 40_000 },
    );
    const before = p.tree();
    await p.command('true');
    for (let n = 0; n < 20; n++) await p.edit('f', `${n}\n`, `${n + 1}\n`);
    assert.ok(fs.statSync(fileOf(p)).size < 25_000);
    await p.command('rm other');
    await p.undo();
    assert.deepEqual(p.tree(), before);
  });

  it('is shared by two windows that write at once', async () => {
    const p = project({ a: '1', b: '1' });
    const editing = p.edit('a', '1', '2');
    p.journals = new Journals(p.storage);
    await Promise.all([editing, p.edit('b', '1', '2')]);
    assert.deepEqual(await shown(p), ['a', 'b']);
  });

  it('follows its folder into a workspace of several, and takes back a move between them', async () => {
    const p = project({ 'app/f': '1', 'lib/g': '1' }, { roots: ['app', 'lib'] });
    await p.edit('app/f', '1', '2');
    const reader = createReader({
      roots: [{ name: 'app', path: p.path('app') }],
      editor: p.editor,
      language: noLanguageServers,
      secretFiles: [],
      ripgrep: async () => undefined,
    });
    const alone = await new Journals(p.storage).open({ reader, editor: p.editor }, listPending);
    assert.deepEqual([alone[0]?.place.shown, await shown(p)], ['f', ['app/f']]);
    await p.move('app/f', 'lib/sub/f');
    await p.undo();
    assert.deepEqual(
      [Object.keys(p.tree()), p.text('app/f')],
      [['app', 'app/f', 'lib', 'lib/g'], '1'],
    );
  });

  it('names the cause and the cure when its disk is full, and writes nothing', async () => {
    const p = project({ f: 'a' });
    await p.edit('f', 'a', 'b');
    const { append } = Archive.prototype;
    Archive.prototype.append = () => Promise.reject(Object.assign(new Error(), { code: 'ENOSPC' }));
    await assert
      .rejects(p.undo(), /is full .* Free some space/)
      .finally(() => (Archive.prototype.append = append));
    assert.deepEqual([p.text('f'), outcomes(await p.undo())], ['b', ['restored']]);
  });

  it('takes a write that was cut short from what the disk shows, and mends a torn hard link', async () => {
    for (const [found, text, state] of [
      ['new words', 'new words', 'applied'],
      ['old text', 'old text', undefined],
      ['new text', 'old text', undefined],
    ]) {
      const p = project({ f: 'old text' });
      fs.linkSync(p.path('f'), p.path('twin'));
      await p.edit('f', 'old text', 'new words');
      fs.truncateSync(fileOf(p), fs.statSync(fileOf(p)).size - 5);
      p.put('f', found!);
      assert.deepEqual([(await p.status())?.state, p.text('twin')], [state, text]);
    }
  });

  it('never restores from a damaged copy', async () => {
    const p = project({ f: 'a' });
    await p.edit('f', 'a', 'b');
    const bytes = fs.readFileSync(fileOf(p));
    bytes[bytes.indexOf(']]}') + 4]! ^= 0xff;
    fs.writeFileSync(fileOf(p), bytes);
    assert.match(outcomes(await p.undo()).join(), /missing or damaged/);
    assert.equal(p.text('f'), 'b');
  });

  it('opens format 2, and refuses a newer one by name', async () => {
    const p = project({ 'a.txt': 'new\nmine\n' });
    fs.cpSync(join(__dirname, '../fixtures/journal-2/journal'), fileOf(p));
    assert.deepEqual(await shown(p), ['a.txt']);
    await p.undo();
    assert.equal(p.text('a.txt'), 'old\nmine\n');
    fs.writeFileSync(
      fileOf(p),
      fs.readFileSync(fileOf(p), 'latin1').replace('"format":3', '"format":4'),
      'latin1',
    );
    await assert.rejects(p.undo(), /format 4, from a newer Loupe/);
  });

  // Release 0.2.0 wrote those of format 2. All hold the same runs, and end at `project`.
  for (const name of ['format-2', 'format-2-trimmed', 'format-3', 'format-3-trimmed']) {
    it(`opens ${name} whole, with its kept hunk, Undo, rejection and command`, async () => {
      const p = project();
      const fixtures = join(__dirname, '../fixtures/journals');
      fs.cpSync(join(fixtures, 'project'), p.path('.'), { recursive: true });
      fs.cpSync(join(fixtures, name), fileOf(p));
      assert.deepEqual(
        (await p.pending()).map(({ summary: { path, added, movedFrom } }) => [
          path,
          added,
          movedFrom,
        ]),
        [
          ['a', 1, undefined],
          ['gone', 0, undefined],
          ['lib/new', 0, 'old'],
        ],
      );
      for (const { run } of await p.reopen(async (folders) => listRuns(folders, 'redo')))
        await p.redo(run);
      assert.deepEqual(['undone', 'rejected'].map(p.text), ['U\n', 'R\n']);
      for (const run of ['run-4', 'run-3', 'run-2', 'run-1']) await p.undo(run);
      assert.deepEqual(
        Object.fromEntries(Object.keys(p.tree()).map((path) => [path, p.text(path)])),
        {
          a: 'a\n-\n-\n-\nb\n',
          gone: 'only copy\n',
          old: 'moved\n',
          rejected: 'r\n',
          undone: 'u\n',
        },
      );
      assert.deepEqual(await shown(p), []);
    });
  }

  it('takes over format 1 once, with its review, typing, undo and redo', async () => {
    const p = project({}, { listOldFolders: () => [join(p.storage, 'conversations')] });
    copyOldJournal(p.path('.'), p.storage);
    assert.deepEqual(await shown(p), ['a.txt', 'lib/new.txt', 'wide.txt']);
    assert.equal((await p.pending())[0]?.origins[0]?.conversation, 'old-chat');
    await p.redo('run-2');
    await p.undo('run-1');
    assert.deepEqual(['undone.txt', 'kept.txt'].map(p.text), ['new\n', 'old\n']);
    assert.deepEqual(outcomes(await p.reject({ real: p.path('a.txt') })), ['restored', 'conflict']);
    assert.equal(p.text('a.txt'), 'ONE mine\r\ntwo\r\nthree\r\nfour\r\nfive\r\n');
    await p.undo('run-3', true);
    assert.deepEqual(
      [p.bytes('wide.txt'), fs.existsSync(p.path('lib'))],
      [Buffer.from('\ufeff中 1\n', 'utf16le'), false],
    );
    await p.keep();
    assert.deepEqual(await shown(p), []);
  });
});
