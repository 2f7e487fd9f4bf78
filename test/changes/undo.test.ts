import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import fc from 'fast-check';
import { merge } from '../../src/changes/merge';
import { listRuns } from '../../src/changes/review/run-status';
import { decode, encode } from '../../src/files/encoding';
import { linesWithEnds, toLf } from '../../src/files/lines';
import { hex, outcomes, useProjects } from '../support/editing';

describe('A three-way merge', () => {
  const merged = (base: string, current: string, wanted: string) =>
    merge(base, current, wanted, () => ['CONFLICT\n']);
  const cases: [title: string, base: string, current: string, wanted: string, result: string][] = [
    ['joins changes to neighbouring lines', 'a\nb\n', 'A\nb\n', 'a\nB\n', 'A\nB\n'],
    ['lets a line be appended to an unended one', 'a', 'a\nmine', 'A', 'A\nmine'],
    ['follows a conversion of line ends', 'a\nb\n', 'a\r\nb\r\n', 'a\nB\nC\n', 'a\r\nB\r\nC\r\n'],
    [
      'makes a change that both made only once',
      'a\nc\n',
      'a\nb\nc\nd\n',
      'a\nb\nc\n',
      'a\nb\nc\nd\n',
    ],
    ['finds a conflict within a line', 'a b\n', 'A b\n', 'a B\n', 'CONFLICT\n'],
    ['finds a conflict between insertions', 'a\n', 'x\na\n', 'y\na\n', 'CONFLICT\na\n'],
    [
      'does not insert again what is there already',
      'a\nc\n',
      'a\nb\nC\n',
      'a\nb\nc\n',
      'a\nCONFLICT\n',
    ],
    ['does not double a line pasted back beside it', 'A\n', 'a\nA\n', 'a\n', 'CONFLICT\n'],
    ['sees through a formatter', 'f("a",b)\n', "f( 'a', b, );\n", 'g()\n', 'g()\n'],
    ['counts a comma in a string as work', 'f("a, b")\n', 'f("a b")\n', 'g()\n', 'CONFLICT\n'],
    ['counts a comma in a sentence as work', 'Eat, Bo\n', 'Eat Bo\n', 'Hi\n', 'CONFLICT\n'],
    ['counts a space within a word as work', 'rm a b\n', 'rm ab\n', 'ls\n', 'CONFLICT\n'],
    ['counts indentation as work', 'a\nb\n', 'a\n  b\n', 'a\nB\n', 'a\nCONFLICT\n'],
  ];
  for (const [title, base, current, wanted, result] of cases) {
    it(title, () => assert.equal(merged(base, current, wanted), result));
  }

  it('keeps the ends of a file whose middle is reordered past all comparing', () => {
    const lines = Array.from({ length: 3000 }, (_, n) => `${n}\n`);
    const file = (first: string, middle: string[]) => `${first}\n${middle.join('')}end\n`;
    const result = merged(file('a', lines), file('mine', lines), file('a', lines.toReversed()));
    assert.equal(result, file('mine', lines.toReversed()));
  });
});

describe('Undo', () => {
  const project = useProjects();

  it('keeps what the user did before, between and after, and redo brings the rest back', async () => {
    const p = project({ f: 'mine\na\nb\nc\n' });
    await p.edit('f', 'a', 'A');
    p.put('f', 'mine\nA\nbetween\nc\n');
    await p.edit('f', 'c', 'C');
    p.put('f', 'mine\nA\nbetween\nC\nafter\n');
    assert.deepEqual(outcomes(await p.undo()), ['restored']);
    assert.equal(p.text('f'), 'mine\na\nbetween\nc\nafter\n');
    p.put('f', `later\n${p.text('f')}`);
    await p.redo();
    assert.equal(p.text('f'), 'later\nmine\nA\nbetween\nC\nafter\n');
  });

  it('leaves a value alone that the run only passed through', async () => {
    for (const between of ['', 'mine\n']) {
      const p = project({ f: 'flag = false\n-\n' });
      await p.edit('f', 'false', 'true');
      p.put('f', p.text('f') + between);
      await p.edit('f', 'true', 'false');
      p.put('f', `flag = true\n-\n${between}`);
      await p.undo();
      assert.equal(p.text('f'), `flag = true\n-\n${between}`);
    }
  });

  it('is redone to the state just before it, without what had been rejected', async () => {
    const p = project({ f: 'a\n', g: 'a\n' });
    for (const name of 'fg') await p.edit(name, 'a', 'b');
    await p.reject({ real: p.path('f') });
    assert.deepEqual(outcomes(await p.undo()), ['unchanged', 'restored']);
    await p.redo();
    assert.deepEqual([...'fg'].map(p.text), ['a\n', 'b\n']);
  });

  it('writes nothing if one file conflicts, and then says how much of it is undone', async () => {
    const p = project({ f: 'a\n', g: 'a\n' });
    for (const name of 'fg') await p.edit(name, 'a', 'b');
    p.put('f', 'mine\n');
    const { isBlocked, hasRest } = await p.undo();
    assert.deepEqual(
      [isBlocked, hasRest, p.text('g'), (await p.status())?.state],
      [true, true, 'b\n', 'applied'],
    );
    await p.undo('run-1', true);
    const { state, undoneCount, count, canUndo, canRedo } = (await p.status())!;
    assert.deepEqual(
      [state, undoneCount, count, canUndo, canRedo],
      ['partly undone', 1, 2, true, true],
    );
    assert.deepEqual([...'fg'].map(p.text), ['mine\n', 'a\n']);
  });

  it('is not used up on another branch', async () => {
    const p = project({ f: 'a\n', '.git/HEAD': 'ref: refs/heads/feature\n' });
    await p.edit('f', 'a', 'b');
    const checkOut = (branch: string, text: string) => {
      p.put('.git/HEAD', `ref: refs/heads/${branch}\n`);
      p.put('f', text);
    };
    checkOut('main', 'a\n');
    assert.deepEqual((await p.undo()).warnings, [
      'The changes were made on feature, and you are on main.',
    ]);
    await p.undo('run-1', true);
    checkOut('feature', 'b\n');
    assert.equal((await p.status())?.state, 'applied');
    assert.deepEqual([outcomes(await p.undo()), p.text('f')], [['restored'], 'a\n']);
  });

  it('takes back an older run from under a newer one', async () => {
    const p = project({ f: 'a\nb\n' });
    await p.edit('f', 'a', 'A');
    p.run = 'run-2';
    await p.edit('f', 'b', 'B');
    await p.undo('run-1');
    assert.equal(p.text('f'), 'a\nB\n');
    const runs = await p.reopen(async (folders) =>
      (['undo', 'redo'] as const).map((way) => listRuns(folders, way).map(({ run }) => run)),
    );
    assert.deepEqual(runs, [['run-2'], ['run-1']]);
  });

  it('leaves a conflict alone, and succeeds once that is settled', async () => {
    const p = project({ f: 'x=1\n' });
    await p.edit('f', '1', '2');
    p.put('f', 'x=3\n');
    assert.deepEqual([outcomes(await p.undo()), p.text('f')], [['conflict'], 'x=3\n']);
    p.put('f', 'x=2\n');
    assert.deepEqual([outcomes(await p.undo()), p.text('f')], [['restored'], 'x=1\n']);
  });

  it('works in an unsaved buffer and does not save it', async () => {
    const p = project({ f: 'a\r\nb\n' });
    await p.edit('f', 'b', 'B');
    p.editor.buffers.set(p.path('f'), 'typed\r\na\r\nB\r\n');
    assert.deepEqual(outcomes(await p.undo()), ['unsaved']);
    assert.equal(p.editor.unsavedText(p.path('f')), 'typed\r\na\r\nb\r\n');
    assert.equal(p.text('f'), 'a\r\nB\n');
  });

  it('removes only the files and folders that it made and that are unchanged', async () => {
    const p = project({ 'nested/.git/HEAD': 'ref', gone: 'a' });
    for (const name of ['new/deep/a', 'new/deep/b', 'out/c', 'nested/d'])
      await p.write(name, 'x\n');
    await p.edit('gone', 'a', 'b');
    p.put('out/results.csv', 'data');
    p.put('nested/d', 'x\nmine\n');
    fs.rmSync(p.path('gone'));
    assert.deepEqual(outcomes(await p.undo('run-1', true)), [
      'deleted',
      'deleted',
      'deleted',
      'conflict',
      'conflict',
    ]);
    assert.deepEqual(fs.readdirSync(p.path('.')).sort(), ['nested', 'out']);
    assert.deepEqual(['out/results.csv', 'nested/d', 'nested/.git/HEAD'].map(p.text), [
      'data',
      'x\nmine\n',
      'ref',
    ]);
    p.put('out/c', 'mine');
    assert.deepEqual(outcomes(await p.redo('run-1', true)), ['restored', 'restored', 'conflict']);
    assert.deepEqual(['new/deep/a', 'out/c'].map(p.text), ['x\n', 'mine']);
  });

  it('reports each file when the second of three cannot be written', async () => {
    const p = project({ a: '1', b: '1', c: '1' });
    for (const name of 'abc') await p.edit(name, '1', '2');
    fs.chmodSync(p.path('b'), 0o444);
    assert.deepEqual(outcomes(await p.undo('run-1', true)), [
      'restored',
      'restored',
      'b is read-only.',
    ]);
    fs.chmodSync(p.path('b'), 0o644);
    assert.deepEqual(outcomes(await p.undo()), ['restored']);
    await p.redo();
    assert.deepEqual([...'abc'].map(p.text), ['2', '2', '2']);
  });

  it('claims no success for a change that did not arrive', async () => {
    const p = project({ f: 'a\n' });
    await p.edit('f', 'a', 'b');
    p.editor.buffers.set(p.path('f'), 'b\ntyped');
    p.editor.editUnsaved = async () => false;
    assert.match(outcomes(await p.undo()).join(), /^f changed in the meantime/);
    assert.equal((await p.status())?.state, 'applied');
  });

  it('restores the old bytes although the encoding is now guessed otherwise', async () => {
    const p = project({ f: hex('63 61 66 E9') });
    p.editor.encoding = 'windows1252';
    await p.edit('f', 'é', 'e');
    p.editor.encoding = 'utf8';
    await p.undo();
    assert.deepEqual(p.bytes('f'), hex('63 61 66 E9'));
  });

  it('spares every edit of the user, and redo reverses it, in any encoding and line end', async function () {
    this.timeout(180_000);
    const samples = {
      utf8: '😀',
      utf8bom: 'é',
      utf16le: '中',
      utf16be: '😀',
      windows1252: 'é',
      gbk: '中',
      shiftjis: '表',
    };
    const action = fc.record({
      by: fc.constantFrom('agent', 'agent', 'user', 'typing'),
      does: fc.constantFrom('change', 'insert', 'delete'),
      at: fc.nat(),
    });
    const ends = fc.constantFrom(['\n'], ['\r\n'], ['\r\n', '\n', '\n']);
    const seen = new Set<string>();
    const property = fc.asyncProperty(
      fc.constantFrom(...Object.entries(samples)),
      ends,
      fc.boolean(),
      fc.array(action, { minLength: 2, maxLength: 7 }),
      async ([encoding, sample], eols, ended, actions) => {
        const p = project();
        p.editor.encoding = encoding;
        const named = (name: string) => `<${name} ${sample}>`;
        const rows = Array.from(
          { length: 12 },
          (_, n) => named(`o${n}`) + (n < 11 || ended ? eols[n % eols.length] : ''),
        );
        const original = encode(rows.join(''), encoding);
        p.put('f', original);
        const buffer = () => p.editor.unsavedText(p.path('f'));
        const text = async () => buffer() ?? decode(p.bytes('f'), encoding);
        const names = async (): Promise<string[]> => (await text()).match(/<.*?>/g) ?? [];
        const deletedByUser = new Set<string>();

        for (const [n, { by, does, at }] of actions.entries()) {
          const lines = linesWithEnds(await text());
          const line = lines[at % lines.length]!;
          const [old, fresh] = [line.trimEnd(), named(`${by}${n}`)];
          const eol = line.slice(old.length) || eols[0];
          const next = { change: line.replace(old, fresh), insert: fresh + eol + line, delete: '' }[
            does
          ];
          if (by === 'agent') {
            await p.edit('f', toLf(line), toLf(next));
            continue;
          }
          if (does !== 'insert') deletedByUser.add(old);
          const edited = lines.with(at % lines.length, next).join('');
          if (by === 'user' && buffer() === undefined) p.put('f', encode(edited, encoding));
          else p.editor.buffers.set(p.path('f'), toLf(edited).replaceAll('\n', eols[0]));
        }

        const state = () => [p.bytes('f'), buffer()];
        const [before, namesBefore] = [state(), await names()];
        const [outcome = 'nothing'] = outcomes(await p.undo());
        seen.add(outcome);
        assert.ok(!outcome.includes(' '), outcome);
        if (actions.every(({ by }) => by === 'agent')) assert.deepEqual(p.bytes('f'), original);
        if (outcome === 'conflict') return assert.deepEqual(state(), before);
        const namesAfter = await names();
        for (const name of namesBefore)
          assert.equal(namesAfter.includes(name), !name.startsWith('<agent'), name);
        for (const name of deletedByUser) assert.ok(!namesAfter.includes(name), name);
        assert.equal(new Set(namesAfter).size, namesAfter.length);
        await p.redo();
        assert.deepEqual(state(), before);
      },
    );
    await fc.assert(property, { seed: 4, numRuns: Number(process.env.LOUPE_RUNS ?? 50) });
    for (const outcome of ['restored', 'unsaved', 'conflict'])
      assert.ok(seen.has(outcome), outcome);
  });
});

describe('Pending changes', () => {
  const project = useProjects();
  const pending = (p: ReturnType<typeof project>) => p.pending();

  it('hold the changes of the agent and none of the user', async () => {
    const p = project({ f: 'a\nb\nc\n' });
    await p.edit('f', 'a', 'A');
    p.put('f', 'A\nbetween\nc\n');
    await p.edit('f', 'c', 'C');
    p.editor.buffers.set(p.path('f'), 'typed\nA\nbetween\nC\n');
    const [file] = await pending(p);
    assert.equal(file?.baseline, 'typed\na\nbetween\nc\n');
    assert.deepEqual(
      file.hunks.map(({ newStart }) => newStart),
      [1, 3],
    );
  });

  it('are kept and rejected hunk by hunk, and the run can still be undone', async () => {
    const p = project({ f: 'x\r\nb\nx' });
    await p.edit('f', 'x', 'y\nz', true);
    const real = p.path('f');
    await p.keep({ real, hunk: (await pending(p))[0]!.hunks[0] });
    const { hunks } = (await pending(p))[0]!;
    assert.equal(hunks.length, 1);
    assert.deepEqual(outcomes(await p.reject({ real, hunk: { ...hunks[0]!, newStart: 0 } })), []);
    await p.reject({ real, hunk: hunks[0] });
    assert.deepEqual([p.text('f'), await pending(p)], ['y\r\nz\r\nb\nx', []]);
    await p.undo();
    assert.deepEqual([p.text('f'), await pending(p)], ['x\r\nb\nx', []]);
  });

  it('are not rejected where the user has typed in them, even after further edits', async () => {
    const p = project({ f: 'a\nb\nc\n' });
    await p.edit('f', 'a', 'A');
    p.put('f', 'A, mine\nb\nc\n');
    await p.edit('f', 'c', 'C');
    assert.deepEqual(outcomes(await p.reject()), ['restored', 'conflict']);
    assert.equal(p.text('f'), 'A, mine\nb\nc\n');
  });

  it('include new files, which a rejection deletes and keeping does not', async () => {
    const p = project();
    for (const name of ['kept', 'empty', 'sub/full'])
      await p.write(name, name === 'empty' ? '' : 'x');
    await p.keep({ real: p.path('kept') });
    assert.deepEqual(outcomes(await p.reject()), ['deleted', 'deleted']);
    assert.deepEqual(fs.readdirSync(p.path('.')), ['kept']);
  });

  it('go with an undo and return with a redo', async () => {
    const p = project({ f: 'a\n' });
    await p.edit('f', 'a', 'b');
    await p.undo();
    assert.deepEqual(await pending(p), []);
    await p.redo();
    assert.equal((await pending(p))[0]?.baseline, 'a\n');
  });
});
