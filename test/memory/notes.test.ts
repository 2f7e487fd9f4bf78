import assert from 'node:assert/strict';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { Notes } from '../../src/memory/notes';

describe('Notes', () => {
  let folder: string;
  let notes: Notes;
  beforeEach(async () => {
    folder = await mkdtemp(join(tmpdir(), 'loupe-notes-'));
    notes = new Notes(join(folder, 'notes.md'));
  });
  afterEach(() => rm(folder, { recursive: true }));

  it('opens format 1.', async () => {
    const listed = await new Notes('test/fixtures/notes-1.md').list();
    assert.deepEqual(listed, ['Run the tests with pnpm, not npm.', '日志用中文。']);
  });

  it('starts empty, creates its folder, and saves a note once.', async () => {
    notes = new Notes(join(folder, 'new', 'notes.md'));
    assert.deepEqual(await notes.list(), []);
    await notes.add('Use\n  tabs. ');
    await notes.add('Use tabs.');
    await notes.ensureFile();
    assert.match(await readFile(notes.file, 'utf8'), /^<!-- loupe-notes 1.*-->\n\n- Use tabs.\n$/);
  });

  for (const [how, saved] of Object.entries({
    'a BOM and CRLF': '\ufeff<!-- loupe-notes 1 -->\r\n\r\n- one two\r\n- three\r\n',
    'no marker and no final newline': '- one two\n- three',
    'other bullets and an empty one': '* one two\n-\n  2. three\n',
    'plain lines under a heading': '# Mine\n\none two\n\nthree\n',
    'a wrapped line and a comment': '- one\n  two\n<!--\n- off\n-->\n- three\n',
  })) {
    it(`reads and extends a file saved with ${how}.`, async () => {
      await writeFile(notes.file, saved);
      await notes.add('four');
      assert.deepEqual(await notes.list(), ['one two', 'three', 'four']);
      assert.ok((await readFile(notes.file, 'utf8')).startsWith(saved));
    });
  }

  for (const [what, saved, cause] of [
    ['a newer format', Buffer.from('<!-- loupe-notes 2 -->\n- a\n'), /format 2.*Update Loupe/],
    ['UTF-16', Buffer.from('\ufeff- a\n', 'utf16le'), /Save it as UTF-8/],
    ['too much text', Buffer.from('- a\n'.repeat(9000)), /Delete some notes/],
  ] as const) {
    it(`names the cause and leaves the file alone when it holds ${what}.`, async () => {
      await writeFile(notes.file, saved);
      await assert.rejects(notes.list(), cause);
      await assert.rejects(notes.add('b'), cause);
      assert.deepEqual(await readFile(notes.file), saved);
    });
  }

  it('gives back any note as it was added, even one that looks like Markdown.', () => {
    const word = fc.constantFrom('-', '#', '1.', '<!--', '-->', '<!-- loupe-notes 9', 'é', '😀');
    const note = fc.array(word, { minLength: 1, maxLength: 4 }).map((words) => words.join(' '));
    return fc.assert(
      fc.asyncProperty(fc.uniqueArray(note, { maxLength: 4 }), async (added) => {
        await rm(notes.file, { force: true });
        for (const one of added) await notes.add(one);
        assert.deepEqual(await notes.list(), added);
      }),
      { seed: 1, numRuns: 50 },
    );
  });

  it('refuses a note that is empty, too long, or one too many.', async () => {
    await assert.rejects(notes.add(' \n'), /empty/);
    await assert.rejects(notes.add('x'.repeat(301)), /300 characters/);
    for (const letter of 'abcdefghijklm') await notes.add(letter.repeat(300));
    await assert.rejects(notes.add('n'.repeat(300)), /full.*delete some/);
    assert.equal((await notes.list()).length, 13);
  });

  it('keeps every note when several windows add at once.', async () => {
    const added = [...'abcdefghijklmnop'];
    await Promise.all(added.map((note) => new Notes(notes.file).add(note)));
    assert.deepEqual((await notes.list()).sort(), added);
  });
});
