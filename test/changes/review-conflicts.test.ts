import assert from 'node:assert/strict';
import { chmodSync, existsSync, renameSync, rmSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { findMissing, followMoves, listMissing } from '../../src/changes/review/moves';
import { listRuns } from '../../src/changes/review/run-status';
import { outcomes, useProjects } from '../support/editing';

const guard = (name: string) => `  if (!${name}) {\n    return null;\n  }\n`;
const getter = (name: string, more = '') =>
  `function ${name}(id) {\n${guard('id')}  const row = find('${name}');\n  log(row);\n${more}  return row;\n}\n\n`;

describe("Review beside the user's own work", () => {
  const project = useProjects();
  type Project = ReturnType<typeof project>;
  const pending = (p: Project) => p.pending();
  const rejectAll = async (p: Project) => outcomes(await p.reject());
  const move = async (p: Project, from: string, to: string) => {
    renameSync(p.path(from), p.path(to));
    await p.reopen(([folder]) =>
      followMoves(folder!, p.files.reader, [{ from: p.path(from), to: p.path(to) }]),
    );
  };

  for (const [action, takeBack] of [
    ['Reject', rejectAll],
    ['Undo', (p: Project) => p.undo()],
  ] as const) {
    it(`leaves a line in its own function among similar ones, on ${action}`, async () => {
      const p = project({ f: getter('user') + getter('order') + getter('item') });
      await p.edit('f', 'function user', `${getter('cart')}function user`);
      await p.edit('f', getter('item'), '');
      const mine = getter('user', '  delete row.password;\n');
      p.put('f', getter('cart') + mine + getter('order'));
      assert.equal((await pending(p))[0]!.hunks.length, 2);
      await takeBack(p);
      assert.equal(p.text('f'), mine + getter('order') + getter('item'));
    });
  }

  it('rejects a new file as one hunk, and keeps what the user typed after it', async () => {
    const p = project();
    await p.write('f', 'import a;\n\nuse(a);\n');
    p.put('f', 'import a;\n\nuse(a);\n// mine');
    assert.equal((await pending(p))[0]!.hunks.length, 1);
    assert.deepEqual([await rejectAll(p), p.text('f')], [['restored'], '// mine']);
  });

  it('rejects no piece of a place where the user has written', async () => {
    const p = project({ f: `start\n${guard('id')}  const row = find();\nend\n` });
    await p.edit('f', guard('id'), '');
    const mine = `start\n  const row = findOne();\n${guard('row')}end\n`;
    p.put('f', mine);
    assert.deepEqual([await rejectAll(p), p.text('f')], [['conflict'], mine]);
  });

  it('rejects a hunk once the user has taken their typing out of it', async () => {
    const p = project({ f: 'a\nb\nc\n' });
    await p.edit('f', 'a\nb\nc', 'A\nb\nC');
    p.put('f', 'A // hm\nb\nC\n');
    await p.keep({ real: p.path('f'), hunk: (await pending(p))[0]!.hunks[1] });
    p.put('f', 'A\nb\nC\n');
    assert.deepEqual([await rejectAll(p), p.text('f')], [['restored'], 'a\nb\nC\n']);
  });

  it('learns nothing from a refused Reject on another branch', async () => {
    const p = project({ f: 'a\nb\nc\n' });
    await p.edit('f', 'a\nb\nc\n', 'A\nb\n');
    p.put('f', 'theirs\nb\nc\n');
    assert.deepEqual(await rejectAll(p), ['conflict']);
    p.put('f', 'A\nb\n');
    assert.deepEqual([await rejectAll(p), p.text('f')], [['restored'], 'a\nb\nc\n']);
  });

  it('takes a rejected line that the user writes again for their own', async () => {
    const p = project({ f: 'a\n' });
    await p.edit('f', 'a\n', 'a\nb\nc\n');
    p.editor.buffers.set(p.path('f'), 'typed\na\nb\nc\n');
    assert.deepEqual(await rejectAll(p), ['unsaved']);
    p.editor.buffers.set(p.path('f'), 'typed\na\nb\n');
    assert.deepEqual(await pending(p), []);
  });

  it('rejects the other places of a repeated replacement, beside one with typing', async () => {
    const p = project({ f: 'x\na\nx\n' });
    await p.edit('f', 'x', 'y', true);
    p.put('f', 'y // mine\na\ny\n');
    assert.deepEqual(
      [await rejectAll(p), p.text('f')],
      [['restored', 'conflict'], 'y // mine\na\nx\n'],
    );
  });

  it('restores no line into another function after the user has swapped two', async () => {
    const [order, item] = [getter('order'), getter('item')];
    const quiet = item.replace('  log(row);\n', '');
    const p = project({ f: order + item });
    await p.edit('f', item, quiet);
    const mine = quiet + getter('order', '  mine();\n');
    p.put('f', mine);
    assert.deepEqual([outcomes(await p.undo()), p.text('f')], [['conflict'], mine]);
  });

  it("does not delete a new file that has taken the place of the user's", async () => {
    const p = project({ config: 'mine\n' });
    await p.write('draft', 'new\n');
    await move(p, 'draft', 'config');
    assert.deepEqual(outcomes(await p.undo()), ['You moved it, so it is not deleted.']);
    assert.equal((await pending(p))[0]?.place.shown, 'config');
    assert.equal(p.text('config'), 'new\n');
  });

  for (const isEdited of [true, false]) {
    it(`keeps ${isEdited ? 'an edited' : 'an untouched'} file that takes the name of a new one`, async () => {
      const p = project({ util: 'one\ntwo\n' });
      await p.write('helpers', 'one\ntwo\n');
      if (isEdited) await p.edit('util', 'one\n', '// moved\none\n');
      await move(p, 'util', 'helpers');
      await rejectAll(p);
      assert.equal(p.text('helpers'), 'one\ntwo\n');
      await p.undo();
      assert.equal(p.text('helpers'), 'one\ntwo\n');
    });
  }

  it('rejects a function that holds a line which the user typed in another', async () => {
    const p = project({ f: 'top\nmiddle\nend\n' });
    await p.edit('f', 'top\n', 'top\nfunction a() {\n  one();\n}\n');
    await p.edit('f', 'end\n', 'function b() {\n  return;\n}\nend\n');
    p.put('f', p.text('f').replace('one();\n', 'one();\n  return;\n'));
    const hunk = (await pending(p))[0]!.hunks[1];
    assert.deepEqual(outcomes(await p.reject({ real: p.path('f'), hunk })), ['restored']);
    assert.equal(p.text('f'), 'top\nfunction a() {\n  one();\n  return;\n}\nmiddle\nend\n');
  });

  it('brings back all that Reject All took, under review again', async () => {
    const p = project({ f: 'a\n', gone: 'old\n' });
    await p.edit('f', 'a', 'b');
    await p.write('sub/new', 'x\n');
    await p.delete('gone');
    const tree = p.tree();
    await rejectAll(p);
    assert.deepEqual(Object.keys(p.tree()), ['f', 'gone']);
    await p.redo(await p.reopen(async (folders) => listRuns(folders, 'redo').at(-1)!.run));
    assert.deepEqual([p.tree(), (await pending(p)).length], [tree, 3]);
  });

  it('finds a file that was moved in a terminal, also onto another edited one', async () => {
    const p = project({ a: 'a1\n', b: 'b1\n', c: 'c1\n' });
    for (const name of 'abc') await p.edit(name, '1', '2');
    renameSync(p.path('a'), p.path('moved'));
    renameSync(p.path('b'), p.path('c'));
    await p.reopen(async ([folder]) =>
      findMissing(folder!, p.files.reader, await listMissing(folder!)),
    );
    assert.deepEqual((await pending(p)).map(({ place }) => place.shown).sort(), ['c', 'moved']);
    await p.undo();
    assert.deepEqual(['moved', 'c'].map(p.text), ['a1\n', 'b1\n']);
  });

  it('finds a file that was replaced before it was moved, but takes no old twin for it', async () => {
    const p = project({ a: 'a1\n', b: 'b1\n', twin: 'b2\n' });
    await setTimeout(50);
    for (const name of 'ab') await p.edit(name, '1', '2');
    await setTimeout(50);
    p.put('moved', p.text('a'));
    for (const name of 'ab') rmSync(p.path(name));
    await p.reopen(async ([folder]) =>
      findMissing(folder!, p.files.reader, await listMissing(folder!)),
    );
    await p.undo('run-1', true);
    assert.deepEqual(['moved', 'twin'].map(p.text), ['a1\n', 'b2\n']);
  });

  for (const action of ['reject', 'undo'] as const) {
    it(`keeps a file that the user has moved back, on ${action}`, async () => {
      const p = project({ a: 'mine\n' });
      await p.move('a', 'b');
      await p.edit('b', 'mine', 'theirs');
      await move(p, 'b', 'a');
      assert.deepEqual((await pending(p))[0]?.summary, { path: 'a', added: 1, removed: 1 });
      assert.deepEqual([outcomes(await p[action]()), p.text('a')], [['restored'], 'mine\n']);
    });

    it(`brings back a deleted file whose name the user gave to a new one, on ${action}`, async () => {
      const p = project({ a: 'mine\n' });
      await p.delete('a');
      await p.write('b', 'theirs\n');
      await move(p, 'b', 'a');
      assert.deepEqual([outcomes(await p[action]()), p.text('a')], [['restored'], 'mine\n']);
    });
  }

  it('asks about a deleted file whose name the user gave to an edited one', async () => {
    const p = project({ a: 'only copy\n', b: '1\n' });
    await p.delete('a');
    await p.edit('b', '1', '2');
    await move(p, 'b', 'a');
    assert.deepEqual(outcomes(await p.undo()), ['Undo does not cover it.']);
  });

  it("does not reject the user's change of mode", async function () {
    if (process.platform === 'win32') this.skip();
    const p = project({ f: '1\n' });
    await p.edit('f', '1', '2');
    chmodSync(p.path('f'), 0o750);
    assert.equal((await pending(p))[0]?.summary.note, undefined);
    await p.reject();
    assert.deepEqual(p.tree(), { f: '750 1\n' });
  });

  it('reviews the file that has a name, and not the one that had it', async () => {
    const p = project({ v1: 'head\nold\ntail\n', v2: 'head\nimport x\nold\ntail\n' });
    await p.edit('v1', 'head\n', 'head\nimport x\n');
    await p.edit('v2', 'tail', 'TAIL');
    await move(p, 'v2', 'v1');
    await rejectAll(p);
    assert.equal(p.text('v1'), 'head\nimport x\nold\ntail\n');
  });

  it('follows a later edit of a file that the agent created and the user kept', async () => {
    const p = project();
    await p.write('n', '1\n2\n');
    await p.keep();
    p.run = 'run-2';
    await p.edit('n', '2', 'wrong');
    await move(p, 'n', 'm');
    assert.equal((await pending(p))[0]?.place.shown, 'm');
    await p.undo('run-2');
    await p.undo('run-1');
    assert.equal(p.text('m'), '1\n2\n');
  });

  it('says that it left a new file which the user moved, and never copies it', async () => {
    const p = project({ 'd/old': 'a\n' });
    await p.edit('d/old', 'a', 'b');
    await p.write('d/new', 'new\n');
    await move(p, 'd', 'e');
    assert.deepEqual(outcomes(await p.undo('run-1', true)), [
      'restored',
      'You moved it, so it is not deleted.',
    ]);
    assert.deepEqual(outcomes(await p.redo()), ['restored']);
    assert.deepEqual([p.text('e/new'), existsSync(p.path('d'))], ['new\n', false]);
  });

  it('goes on in a file that comes back from where it could not be followed', async () => {
    const p = project({ f: 'mine\n' });
    await p.edit('f', 'mine', 'theirs');
    await move(p, 'f', '.env');
    await move(p, '.env', 'f');
    assert.equal((await pending(p)).length, 1);
    await p.undo();
    assert.equal(p.text('f'), 'mine\n');
  });

  it('follows a moved folder, and no file whose name only starts like it', async () => {
    const p = project({ 'src/f': 'a\n', src2: 'a\n' });
    for (const name of ['src/f', 'src2']) await p.edit(name, 'a', 'b');
    await move(p, 'src', 'lib');
    assert.deepEqual((await pending(p)).map(({ place }) => place.shown).sort(), ['lib/f', 'src2']);
    await p.undo();
    assert.deepEqual(['lib/f', 'src2'].map(p.text), ['a\n', 'a\n']);
  });
});
