import assert from 'node:assert/strict';
import { renameSync } from 'node:fs';
import { followMoves } from '../../src/workspace/moves';
import { keep, pendingChanges, reject } from '../../src/workspace/pending';
import { outcomes, useProjects } from '../support/editing';

const guard = (name: string) => `  if (!${name}) {\n    return null;\n  }\n`;
const getter = (name: string, more = '') =>
  `function ${name}(id) {\n${guard('id')}  const row = find('${name}');\n  log(row);\n${more}  return row;\n}\n\n`;

describe("Review beside the user's own work", () => {
  const project = useProjects();
  type Project = ReturnType<typeof project>;
  const pending = (p: Project) => pendingChanges(p.journal, p.files);
  const rejectAll = async (p: Project) => outcomes(await reject(p.journal, p.files, {}));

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
    await keep(p.journal, p.files, { real: p.path('f'), hunk: (await pending(p))[0]!.hunks[1] });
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

  it('returns when a rejection in an unsaved buffer is discarded', async () => {
    const p = project({ f: 'a\nb\n' });
    await p.edit('f', 'a', 'A');
    p.editor.buffers.set(p.path('f'), 'A\nb\ntyped\n');
    assert.deepEqual([await rejectAll(p), await pending(p)], [['unsaved'], []]);
    p.editor.buffers.clear();
    assert.deepEqual([await rejectAll(p), p.text('f')], [['restored'], 'a\nb\n']);
  });

  it('follows a moved folder, and no file whose name only starts like it', async () => {
    const p = project({ 'src/f': 'a\n', src2: 'a\n' });
    for (const name of ['src/f', 'src2']) await p.edit(name, 'a', 'b');
    const move = { from: p.path('src'), to: p.path('lib') };
    renameSync(move.from, move.to);
    await followMoves(p.journal, p.files.reader, [move]);
    assert.deepEqual(
      (await pending(p)).map(({ place }) => place.shown),
      ['lib/f', 'src2'],
    );
    await p.undo();
    assert.deepEqual(['lib/f', 'src2'].map(p.text), ['a\n', 'a\n']);
  });
});
