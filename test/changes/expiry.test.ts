import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { Changes } from '../../src/changes/changes';
import { expireCopies } from '../../src/changes/journal/expire';
import { getJournalFolder, Journals } from '../../src/changes/journals';
import { copyOldJournal, useProjects } from '../support/editing';
import { eventually } from '../support/session';
import { toolContext } from '../support/fake-editor';

describe("The workspace's copy", () => {
  const project = useProjects();
  type Project = ReturnType<typeof project>;
  const files = { f: 'old', other: randomBytes(50_000) };
  const fileOf = (p: Project) => join(getJournalFolder(p.storage, p.path('.')), 'journal');
  const sizeOf = (p: Project) => fs.statSync(fileOf(p), { throwIfNoEntry: false })?.size;
  const observe = (p: Project, work: () => unknown = () => {}) =>
    p.context.workspace(toolContext()).observe(async () => work());
  const inOtherWindow = (p: Project) => new Changes(new Journals(p.storage), () => p.files);
  function age(p: Project, days: number) {
    const then = new Date(Date.now() - days * 86_400_000);
    fs.utimesSync(fileOf(p), then, then);
  }
  async function assertCovers(p: Project) {
    p.run = 'later';
    await observe(p, () => fs.rmSync(p.path('other')));
    await p.undo('later', true);
    assert.deepEqual(p.bytes('other'), files.other);
  }

  it('goes whole after 30 days unused, when any workspace is opened', async () => {
    const p = project(files);
    await observe(p);
    age(p, 29);
    await expireCopies(p.storage);
    assert.ok(sizeOf(p)! > 50_000);
    age(p, 31);
    const elsewhere = project();
    await new Changes(new Journals(p.storage), () => elsewhere.files).status();
    await eventually(() => assert.equal(sizeOf(p), undefined));
    await assertCovers(p);
  });

  it('goes without the runs and the review', async () => {
    const p = project(files);
    await observe(p, () => p.put('f', 'new'));
    age(p, 31);
    await expireCopies(p.storage);
    assert.ok(sizeOf(p)! < 5_000);
    assert.equal((await p.pending()).length, 1);
    await p.undo('run-1', true);
    assert.equal(p.text('f'), 'old');
    await assertCovers(p);
  });

  it('is cleared with the runs and the review, and made again by the next command', async () => {
    const p = project(files);
    await observe(p, () => p.put('f', 'new'));
    await inOtherWindow(p).clear();
    assert.deepEqual([sizeOf(p), await p.pending(), p.text('f')], [undefined, [], 'new']);
    await assertCovers(p);
  });

  it('is not cleared while a command runs in any window', async () => {
    const p = project(files);
    await observe(p, () => assert.rejects(inOtherWindow(p).clear(), /command is running/));
    assert.ok(sizeOf(p)! > 50_000);
  });

  it('does not bring back journals of format 1 when it is cleared', async () => {
    const p = project({}, { listOldFolders: () => [join(p.storage, 'conversations')] });
    copyOldJournal(p.path('.'), p.storage);
    await new Changes(p.journals, () => p.files).clear();
    assert.deepEqual(await p.pending(), []);
  });
});
